"""Writes the given package's bytecode to /tmp. Runs in a worker of the page's own, and imports none of it."""

import importlib.util
import marshal
import os
import warnings

from .finder import given_site

# A package never changes, so its bytecode need not be checked against its source.
UNCHECKED_HEADER = importlib.util.MAGIC_NUMBER + (1).to_bytes(4, "little") + bytes(8)


def compile_file(path: str, root: str) -> None:
    with open(path, "rb") as file:
        source = file.read()
    try:
        code = compile(source, path, "exec", dont_inherit=True)
    except (SyntaxError, ValueError, RecursionError):
        return
    target = "/tmp" + importlib.util.cache_from_source(path).removeprefix(root)
    os.makedirs(os.path.dirname(target), exist_ok=True)
    with open(target, "wb") as file:
        file.write(UNCHECKED_HEADER + marshal.dumps(code))


def main() -> None:
    warnings.simplefilter("ignore")
    root = given_site().path
    for folder, folders, files in os.walk(root):
        folders[:] = [name for name in folders if name != "tests"]
        for name in files:
            if name.endswith(".py"):
                compile_file(f"{folder}/{name}", root)


if __name__ == "__main__":
    main()
