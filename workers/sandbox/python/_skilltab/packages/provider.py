# pyright: reportMissingImports=false
"""Tells resolvelib, pip's resolver, which wheels there are and what each needs."""

import functools
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, NamedTuple

import resolvelib
from packaging.requirements import InvalidRequirement, Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name

from .index import Project, read_project

MAX_ROUNDS = 2000
Wheel = dict[str, Any]
# A name with its extras. resolvelib takes `x[extra]` for a package of its own, which needs `x`.
Key = tuple[str, frozenset[str]]


class Unresolvable(Exception):
    """Its arguments are a code and a message."""


class Candidate(NamedTuple):
    key: Key
    wheel: Wheel


def name_of(requirement: Requirement) -> str:
    return canonicalize_name(requirement.name)


def applies(requirement: Requirement, extra: str = "") -> bool:
    return not requirement.marker or requirement.marker.evaluate({"extra": extra})


def parse(line: str) -> Requirement:
    try:
        return Requirement(line)
    except InvalidRequirement as error:
        reason = str(error).splitlines()[0]
        raise Unresolvable(
            "package-bad-requirement", f"{line!r} is not a valid requirement: {reason}."
        ) from error


class Provider(resolvelib.AbstractProvider):
    def __init__(self, problem: dict[str, Any], ask: Callable[[object], Any]) -> None:
        self.catalogue: dict[str, Wheel] = problem["catalogue"]
        self.constraints = [each for each in map(parse, problem["constraints"]) if applies(each)]
        self._problem = problem
        self._ask = ask

    @functools.cache  # noqa: B019
    def project(self, name: str) -> Project:
        return read_project(name, self._ask({"project": name}))

    def identify(self, requirement_or_candidate: Requirement | Candidate) -> Key:
        item = requirement_or_candidate
        return item.key if isinstance(item, Candidate) else (name_of(item), frozenset(item.extras))

    def get_preference(self, identifier: Key, information: Mapping[Key, Any], **_: object) -> Any:
        """The most constrained first."""
        operators = [each.operator for needed, _ in information[identifier] for each in needed.specifier]
        return ("==" not in operators, not identifier[1], not operators, identifier[0])

    def specifier_of(self, name: str, requirements: Iterable[Requirement]) -> SpecifierSet:
        bounds = [each.specifier for each in [*requirements, *self.constraints] if name_of(each) == name]
        return functools.reduce(SpecifierSet.__and__, bounds, SpecifierSet())

    def find_matches(
        self,
        identifier: Key,
        requirements: Mapping[Key, Iterator[Requirement]],
        incompatibilities: Mapping[Key, Iterator[Candidate]],
    ) -> Callable[[], Iterator[Candidate]]:
        name = identifier[0]
        needed = list(requirements[identifier])
        if linked := next((each for each in needed if each.url), None):
            raise Unresolvable(
                "package-not-from-index", f"{linked} cannot be installed: it is not from an index."
            )
        specifier = self.specifier_of(name, needed)
        refused = {each.wheel["version"] for each in incompatibilities[identifier]}
        # Lazy, so that the index, and the user, are asked only when nothing at hand will do.
        return lambda: (
            Candidate(identifier, wheel)
            for wheel in self._wheels(name, specifier)
            if wheel["version"] not in refused
        )

    def _wheels(self, name: str, specifier: SpecifierSet) -> Iterator[Wheel]:
        listed = [self.catalogue[name]] if name in self.catalogue else []
        at_hand = [
            wheel
            for wheel in [*self._problem["preferred"], *listed]
            if wheel["name"] == name
            and (not specifier or specifier.contains(wheel["version"], prereleases=True))
        ]
        # An upgrade of a catalogue's package stays with the catalogue, whose builds are made for the browser.
        if name not in self._problem.get("upgrade", []):
            yield from at_hand
        else:
            yield from (wheel for wheel in listed if wheel in at_hand)
        project = self.project(name)
        is_pinned = any(each.operator in ("==", "===") for each in specifier)
        versions = [each for each in project.wheels if is_pinned or each not in project.yanked]
        for version in sorted(specifier.filter(versions), reverse=True):
            wheel = project.wheels[version]
            if not wheel["sha256"]:
                message = (
                    f"{name} {version} was not installed: the index gives no SHA-256 hash to check it by."
                )
                raise Unresolvable("package-no-hash", message)
            yield wheel

    def is_satisfied_by(self, requirement: Requirement, candidate: Candidate) -> bool:
        specifier = requirement.specifier
        return not specifier or specifier.contains(candidate.wheel["version"], prereleases=True)

    def get_dependencies(self, candidate: Candidate) -> list[Requirement]:
        (name, extras), wheel = candidate
        if name in self._problem.get("alone", []):
            return []
        headers = re.split(r"\r?\n\r?\n", self._ask({"metadataOf": wheel}), maxsplit=1)[0]
        stated = [parse(line.strip()) for line in re.findall(r"(?mi)^Requires-Dist:(.+)", headers)]
        if extras:
            added = [each for each in stated if not applies(each) and any(applies(each, e) for e in extras)]
            return [Requirement(f"{name}=={wheel['version']}"), *added]
        needed = [each for each in stated if applies(each)]
        if "depends" not in wheel:
            return needed
        # Pyodide leaves out dependencies that its builds do without, and adds shared libraries.
        return [
            *(each for each in needed if name_of(each) in wheel["depends"]),
            *map(Requirement, wheel["depends"]),
        ]


def explain(provider: Provider, causes: list[Any]) -> Unresolvable:
    def told(cause: Any) -> str:
        needed, parent = cause
        text = f"{needed.name}{needed.specifier}"
        return f"{text} (needed by {parent.wheel['name']} {parent.wheel['version']})" if parent else text

    for cause in causes:
        name = name_of(cause.requirement)
        specifier = provider.specifier_of(name, [cause.requirement])
        listed = provider.catalogue.get(name)
        if listed and specifier.contains(listed["version"], prereleases=True):
            continue
        project = provider.project(name)
        if any(specifier.filter(project.wheels)):
            continue
        newest = listed["version"] if listed else max(project.wheels, default=None)
        other = f" Version {newest} can be installed." if newest else ""
        if not any(cause.requirement.specifier.filter(project.versions)):
            return Unresolvable("package-no-version", f"The index has no release of {told(cause)}.{other}")
        if any(specifier.filter(project.versions)):
            reason = "the index has neither a pure-Python wheel of it for Python 3.14 nor a WebAssembly one"
            advice = other or " Use another package, or run this step on your own machine."
            return Unresolvable(
                "package-no-browser-build", f"{told(cause)} has no browser build: {reason}.{advice}"
            )
    names = {name_of(cause.requirement) for cause in causes}
    wishes = [*map(told, causes), *(str(each) for each in provider.constraints if name_of(each) in names)]
    return Unresolvable(
        "package-conflict", f"These requirements conflict: {', '.join(dict.fromkeys(wishes))}."
    )


def loosen(
    provider: Provider, roots: list[Requirement], names: set[str], is_closed: bool = False
) -> list[str]:
    """Skills pin versions that nobody built for a browser. The catalogue's build stands in for those."""
    warnings: list[str] = []
    for each in [*roots, *provider.constraints]:
        name = name_of(each)
        listed = provider.catalogue.get(name)
        if name not in names or not listed or each.specifier.contains(listed["version"], prereleases=True):
            continue
        if not is_closed:
            project = provider.project(name)
            if not any(each.specifier.filter(project.versions)) or any(each.specifier.filter(project.wheels)):
                continue
        cause = "is not part of this site" if is_closed else "has no browser build"
        warnings.append(f"{name}{each.specifier} {cause}, so {listed['version']} is used.")
        each.specifier = SpecifierSet()
    return warnings


def solve(problem: dict[str, Any], ask: Callable[[object], Any]) -> dict[str, Any]:
    provider = Provider(problem, ask)
    roots = [each for each in map(parse, problem["requirements"]) if applies(each)]
    # With no index, the site's build is all there is.
    warnings = loosen(provider, roots, set(map(name_of, roots)), True) if problem.get("closed") else []
    while True:
        try:
            result = resolvelib.Resolver(provider, resolvelib.BaseReporter()).resolve(roots, MAX_ROUNDS)
        except resolvelib.ResolutionImpossible as error:
            loosened = loosen(provider, roots, {name_of(cause.requirement) for cause in error.causes})
            if not loosened:
                raise explain(provider, list(error.causes)) from error
            warnings += loosened
        except resolvelib.ResolutionTooDeep as error:
            message = "No versions that fit together were found in time. Pin some of them."
            raise Unresolvable("package-conflict", message) from error
        else:
            wheels = [each.wheel for each in result.mapping.values() if not each.key[1]]
            return {"wheels": wheels, "warnings": list(dict.fromkeys(warnings))}
