"""The `pip` command. It installs only from the configured index, for the length of the conversation."""

import argparse
import json
import re
import sys
from importlib.metadata import Distribution, distributions
from pathlib import Path

from .declared import is_from_index, read_requirements
from .site import PackageError, Site

VERSION = "25.3"
# What set-up steps upgrade out of habit. Nothing is built here.
BUILT_IN = {"pip", "wheel"}
IGNORED_FLAGS = """--user --system --break-system-packages --no-cache-dir --no-cache
--disable-pip-version-check
--no-input --no-color --no-warn-script-location --force-reinstall --ignore-installed --prefer-binary --pre
--no-build-isolation --require-hashes -v --verbose -y --yes"""
IGNORED_OPTIONS = (
    "--only-binary --progress-bar --root-user-action --timeout --retries --python -p --trusted-host"
)
ELSEWHERE = "-i --index-url --extra-index-url -f --find-links -t --target --prefix"


def normalize(name: str) -> str:
    return re.sub(r"[-_.]+", "-", re.split(r"[^\w.-]", name)[0]).lower()


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="pip", description=__doc__)
    parser.add_argument("command", choices=["install", "uninstall", "list", "freeze", "show"])
    parser.add_argument("packages", nargs="*")
    parser.add_argument(
        "-V", "--version", action="version", version=f"pip {VERSION} from Skilltab (python 3.14)"
    )
    parser.add_argument("-r", "--requirement", action="append", default=[])
    parser.add_argument("-c", "--constraint", action="append", default=[])
    parser.add_argument("-e", "--editable", action="append", default=[], help=argparse.SUPPRESS)
    parser.add_argument("-U", "--upgrade", action="store_true")
    parser.add_argument("--no-deps", action="store_true")
    parser.add_argument("-q", "--quiet", action="count")
    parser.add_argument("--format", choices=["columns", "freeze", "json"], default="columns")
    parser.add_argument(*IGNORED_FLAGS.split(), action="count", dest="ignored", help=argparse.SUPPRESS)
    parser.add_argument(*IGNORED_OPTIONS.split(), dest="ignored_value", help=argparse.SUPPRESS)
    parser.add_argument(*ELSEWHERE.split(), dest="elsewhere", help=argparse.SUPPRESS)
    return parser


def installed(site: Site) -> dict[str, Distribution]:
    return dict(sorted((normalize(each.name), each) for each in distributions(path=[site.path])))


def write_scripts(distribution: Distribution) -> None:
    """In the principal's own home, so they run for nobody else."""
    for entry in distribution.entry_points.select(group="console_scripts"):
        if re.fullmatch(r"\w[\w.-]*", entry.name) and entry.attr:
            path = Path.home() / ".local/bin" / entry.name
            path.parent.mkdir(parents=True, exist_ok=True)
            call = f"from {entry.module} import {entry.attr.partition('.')[0]}\nsys.exit({entry.attr}())"
            # The script's own folder must not hide a module of the same name.
            path.write_text(f"#!/usr/bin/python3 -P\nimport sys\n{call}\n")
            path.chmod(0o755)


def requirements_of(given: argparse.Namespace) -> tuple[list[str], list[str]]:
    requirements = [*given.packages, *(f"-e {path}" for path in given.editable)]
    constraints = [line for path in given.constraint for line in read_requirements(path)[0]]
    for path in given.requirement:
        listed, bounds = read_requirements(path)
        requirements += listed
        constraints += bounds
    if not requirements and not given.requirement:
        raise PackageError(f"You must give at least one requirement to {given.command}.")
    if other := next((line for line in requirements if not is_from_index(line.strip())), None):
        raise PackageError(
            f"{other} cannot be installed: only packages from an index can, not paths or URLs."
        )
    return [line.strip() for line in requirements], constraints


def install(site: Site, given: argparse.Namespace) -> list[str]:
    requirements, constraints = requirements_of(given)
    if given.elsewhere:
        print(
            f"WARNING: Ignoring {given.elsewhere}: the index and the folder are set by the app.",
            file=sys.stderr,
        )
    added: list[str] = site.ask({
        "action": "install",
        "requirements": [line for line in requirements if normalize(line) not in BUILT_IN],
        "constraints": constraints,
        "upgrade": given.upgrade,
        "noDeps": given.no_deps,
    })  # fmt: skip
    for distribution in installed(site).values():
        write_scripts(distribution)
    lines = [
        f"Requirement already satisfied: {line}" for line in requirements if normalize(line) not in added
    ]
    names = " ".join(f"{name}-{site.versions[name]}" for name in sorted(added))
    return [*lines, f"Successfully installed {names}"] if added else lines


def uninstall(site: Site, given: argparse.Namespace) -> list[str]:
    removed: dict[str, str] = site.ask(
        {"action": "uninstall", "names": list(map(normalize, requirements_of(given)[0]))}
    )
    return [f"Successfully uninstalled {name}-{version}" for name, version in removed.items()]


def listing(site: Site, given: argparse.Namespace) -> list[str]:
    site.ask({"action": "list"})
    rows = [(each.name, each.version) for each in installed(site).values()]
    if given.format == "json":
        return [json.dumps([{"name": name, "version": version} for name, version in rows])]
    if "freeze" in (given.command, given.format):
        return [f"{name}=={version}" for name, version in rows]
    table = [("Package", "Version"), *rows]
    names, versions = (max(map(len, column)) for column in zip(*table, strict=True))
    table.insert(1, ("-" * names, "-" * versions))
    return [f"{name:{names}} {version}" for name, version in table]


def show(site: Site, given: argparse.Namespace) -> list[str]:
    site.ask({"action": "list"})
    present = installed(site)
    needs = {
        name: sorted(
            {normalize(line) for line in each.requires or [] if "extra" not in line} & present.keys()
        )
        for name, each in present.items()
    }
    found = [name for name in map(normalize, given.packages) if name in present]
    if not found:
        raise PackageError(f"Package(s) not found: {', '.join(given.packages)}")
    lines: list[str] = []
    for name in found:
        fields = ("Name", "Version", "Summary", "Home-page", "Author", "License")
        lines += [f"{field}: {present[name].metadata.get(field, '')}" for field in fields]
        users = ", ".join(user for user in present if name in needs[user])
        lines += [
            f"Location: {site.path}",
            f"Requires: {', '.join(needs[name])}",
            f"Required-by: {users}",
            "---",
        ]
    return lines[:-1]


def main(args: list[str] | None = None) -> int:
    given = make_parser().parse_intermixed_args(args)
    command = {"install": install, "uninstall": uninstall, "show": show}.get(given.command, listing)
    try:
        lines = command(Site(), given)
    except (PackageError, OSError) as error:
        print(f"ERROR: {error}", file=sys.stderr)
        return 1
    if lines and not (given.quiet and command is not listing):
        print(*lines, sep="\n")
    return 0
