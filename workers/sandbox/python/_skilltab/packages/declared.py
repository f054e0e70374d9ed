"""The requirements that a script declares: inline (PEP 723), or in a file beside or above it."""

import os
import re
from typing import NamedTuple

INLINE = r"(?m)^# /// script$\s(?P<content>(^#(| .*)$\s)+)^# ///$"
INCLUDE = r"(?:-([rc])|--(r)equirement|--(c)onstraint)[\s=]*(.+)"
# A name, with no URL or path after it.
FROM_INDEX = r"[A-Za-z0-9][\w.-]*(?<!\.whl)(?<!\.gz)(?<!\.zip)\s*(\[[^]]*\])?\s*([<>=!~(;][^@]*)?"


class Declared(NamedTuple):
    requirements: list[str]
    # True if they are all for this script, not for a whole folder of scripts.
    together: bool


def is_from_index(requirement: str) -> bool:
    return re.fullmatch(FROM_INDEX, requirement) is not None


def read_text(path: str) -> str:
    with open(path, "rb") as file:
        data = file.read()
    # `pip freeze > requirements.txt` in PowerShell writes UTF-16.
    encoding = "utf-16" if data[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig"
    return data.decode(encoding, "replace").replace("\r\n", "\n")


def read_requirements(path: str, above: tuple[str, ...] = ()) -> tuple[list[str], list[str]]:
    """A requirements file's requirements and constraints. Options that choose an index are dropped."""
    requirements: list[str] = []
    constraints: list[str] = []
    path = os.path.abspath(path)
    for raw in [] if path in above else read_text(path).replace("\\\n", " ").splitlines():
        line = re.split(r"(?:^|\s)#|\s--hash", raw)[0].strip()
        if include := re.fullmatch(INCLUDE, line):
            inner, bounds = read_requirements(os.path.join(os.path.dirname(path), include[4]), (*above, path))
            (constraints if "c" in include.groups()[:3] else requirements).extend(inner)
            constraints += bounds
        elif line and (not line.startswith("-") or line.startswith(("-e", "--editable"))):
            requirements.append(line)
    return requirements, constraints


def _from_toml(text: str, table: str | None) -> list[str]:
    import tomllib

    data = tomllib.loads(text)
    return [str(line) for line in (data.get(table, {}) if table else data).get("dependencies", [])]


def _find(source: str, folders: list[str]) -> Declared:
    if block := re.search(INLINE, source):
        return Declared(_from_toml(re.sub(r"(?m)^# ?", "", block["content"]), None), True)
    for folder in folders:
        if os.path.isfile(path := f"{folder}/requirements.txt"):
            return Declared(read_requirements(path)[0], False)
        if os.path.isfile(path := f"{folder}/pyproject.toml"):
            return Declared(_from_toml(read_text(path), "project"), False)
    return Declared([], False)


def declared_by(
    script: str | None, skill_dir: str | None, extra: list[str], typed_source: str = ""
) -> Declared:
    """Raises `OSError` or `ValueError` for a declaration that cannot be read."""
    folders = [] if script or not skill_dir else [skill_dir, f"{skill_dir}/scripts"]
    folder = os.path.dirname(script or "/")
    while folder != "/":
        folders.append(folder)
        folder = "/" if os.path.isfile(f"{folder}/SKILL.md") else os.path.dirname(folder)
    requirements, together = _find(
        read_text(script) if script and os.path.isfile(script) else typed_source, folders
    )
    for line in extra:
        requirements += read_requirements(line[3:])[0] if line.startswith("-r ") else [line]
    usable = [line for line in map(str.strip, requirements) if is_from_index(line)]
    return Declared(usable, together or bool(extra))
