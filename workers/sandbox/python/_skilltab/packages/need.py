"""How much a missing module is wanted, judged by the code that imports it.

Scripts guard an import to print advice and exit, so their guarded imports are installed. Libraries guard one
to see what is there, and installing all that openpyxl looks for would bring NumPy, Pillow and lxml with it.
"""

import dis
import os
import re
from types import FrameType
from typing import Literal

from .declared import read_text

Need = Literal["installed", "catalogued", "known", "likely", "required"]

LIBRARIES = ("/usr/lib/", "/lib/", "<frozen ")
MACHINERY = ("<frozen importlib", "/lib/python314.zip/importlib/", "/lib/python314.zip/_skilltab/")
ADVICE = r"\b(pip3? install|uv add|poetry add|conda install)\b"
IMPORT_ERRORS = {"ImportError", "ModuleNotFoundError"}
# A library looks for these when it loads, and needs them only once a script uses this part of it.
HINTS = {"PIL": r"openpyxl\.drawing\.image"}


def _has_handler(frame: FrameType) -> bool:
    """True inside a `try` or `with`. The handler of an `except` block only passes the error on."""
    code, at = frame.f_code, frame.f_lasti
    entries = dis.Bytecode(code).exception_entries  # pyright: ignore[reportAttributeAccessIssue]
    for _ in entries:
        at = next((entry.target for entry in entries if entry.start <= at < entry.end), None)
        if at is None or dis.opname[code.co_code[at]] == "PUSH_EXC_INFO":
            return at is not None
    return False


def _says(frame: FrameType | None, typed_source: str, pattern: str) -> bool:
    path = frame.f_code.co_filename if frame else ""
    source = read_text(path) if os.path.isfile(path) else typed_source
    return re.search(pattern, source) is not None


def _is_own(module: str, skill_dir: str | None) -> bool:
    """True if the skill has a module of this name, which the script has not put on its path yet."""
    tree = os.walk(skill_dir) if skill_dir else []
    return any(module in folders or f"{module}.py" in files for _, folders, files in tree)


def _is_probe(frame: FrameType | None) -> bool:
    """True under `importlib.util.find_spec` and its kin, which expect None for a missing module."""
    while frame and frame.f_code.co_filename.startswith(MACHINERY):
        if frame.f_code.co_name == "_find_and_load":
            return False
        frame = frame.f_back
    return True


def need_of(module: str, frame: FrameType | None, typed_source: str, skill_dir: str | None) -> Need:
    probing = _is_probe(frame)
    libraries: list[FrameType] = []
    while frame and frame.f_code.co_filename.startswith(LIBRARIES):
        if not frame.f_code.co_filename.startswith(MACHINERY):
            libraries.append(frame)
        frame = frame.f_back
    if module == "tzdata":
        return "catalogued"
    if libraries and libraries[0].f_globals["__name__"] == "runpy":
        probing, libraries, frame = False, [], None

    if libraries and (probing or any(map(_has_handler, libraries))):
        caller = libraries[0]
        is_idle = (
            caller.f_code.co_name == "import_optional_dependency" and caller.f_locals.get("errors") != "raise"
        )
        if not is_idle and all(each.f_code.co_name != "<module>" for each in libraries):
            return "catalogued" if probing else "known"
        name = re.escape(module)
        mention = rf"""\b(import|from) {name}\b|["']{name}["'-]|{HINTS.get(module, "$^x")}"""
        return "catalogued" if _says(frame, typed_source, mention) else "installed"

    is_guarded = (
        not libraries and frame and _has_handler(frame) and IMPORT_ERRORS & set(frame.f_code.co_names)
    )
    is_optional = probing or is_guarded
    if (is_optional and not _says(frame, typed_source, ADVICE)) or _is_own(module, skill_dir):
        return "known"
    return "likely" if is_optional else "required"
