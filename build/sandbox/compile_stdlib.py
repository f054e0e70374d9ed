"""Compiles Python sources into a zip of bytecode. Runs in Pyodide, so the bytecode is that of its version."""

import importlib.util
import marshal
import zipfile
from collections.abc import Iterable
from pathlib import Path

STDLIB = "/lib/python314.zip"
UNCHECKED_HEADER = importlib.util.MAGIC_NUMBER + (1).to_bytes(4, "little") + bytes(8)


def add(target: str, files: Iterable[tuple[str, bytes]]) -> None:
    with zipfile.ZipFile(target, "a", zipfile.ZIP_DEFLATED, compresslevel=9) as archive:
        for name, data in files:
            if name.endswith(".py"):
                code = compile(data, f"{STDLIB}/{name}", "exec", dont_inherit=True)
                name, data = f"{name}c", UNCHECKED_HEADER + marshal.dumps(code)
            archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED, 9)


def add_stdlib(target: str) -> None:
    with zipfile.ZipFile(STDLIB) as source:
        add(target, ((name, source.read(name)) for name in source.namelist()))


def add_folder(target: str, root: str) -> None:
    paths = sorted(Path(root).rglob("*.py"))
    add(target, ((str(path.relative_to(root)), path.read_bytes()) for path in paths))
