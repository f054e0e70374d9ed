# pyright: reportMissingImports=false
"""Finds what the Python of some skills declares and imports. It parses their files and runs none."""

import ast
import json
import re
import shlex
import sys
import textwrap
import warnings
from collections.abc import Iterator
from pathlib import Path

from _skilltab.packages.declared import declared_by, is_from_index, read_text
from _skilltab.packages.need import HINTS

ROOT = Path("/pack")
CODE_BLOCK = r"(?ms)^[ \t]*```(?:python3?|py)\b[^\n]*\n(.*?)^[ \t]*```"
PIP_INSTALL = r"\bpip3? install ([^\n`#&|;]+)"
UV_WITH = r"\buv run\b[^\n`]*"
# Pyodide and the sandbox supply these.
BUILT_IN = {"js", "pyodide", "pyodide_js", "__main__", "pip"}


def imports_of(node: ast.AST, guarded: bool = False) -> Iterator[tuple[str, bool]]:
    """Each module, and whether the code may do without it."""
    if isinstance(node, ast.Import):
        yield from ((alias.name, guarded) for alias in node.names)
    elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
        yield node.module, guarded
    elif not (isinstance(node, ast.If) and "TYPE_CHECKING" in ast.unparse(node.test)):
        for child in ast.iter_child_nodes(node):
            yield from imports_of(child, guarded or isinstance(node, ast.Try | ast.If))


def third_party(source: str) -> Iterator[tuple[str, bool]]:
    try:
        found = list(imports_of(ast.parse(source)))
    except (SyntaxError, ValueError, RecursionError):
        return
    for module, guarded in found:
        top = module.partition(".")[0]
        if top not in sys.stdlib_module_names and top not in BUILT_IN:
            yield top, guarded
    yield from ((module, True) for module, pattern in HINTS.items() if re.search(pattern, source))


def installs(text: str) -> Iterator[str]:
    """The requirements on the command lines in a text."""
    for line in re.findall(UV_WITH, text):
        yield from re.findall(r"""--with[ =]["']?([^\s"']+)""", line)
    for line in re.findall(PIP_INSTALL, text):
        try:
            words = shlex.split(line)
        except ValueError:
            continue
        for before, word in zip(["", *words], words, strict=False):
            if not re.fullmatch(r"-[rceift]|--(.*-url|requirement|target|constraint|python)", before):
                yield word


def is_beside(module: str, path: Path) -> bool:
    return (path.parent / f"{module}.py").exists() or (path.parent / module / "__init__.py").exists()


def scan_file(path: Path) -> Iterator[dict[str, object]]:
    text = read_text(str(path))
    is_script = path.suffix == ".py"
    if is_script or path.name.lower() == "skill.md":
        declared = declared_by(str(path) if is_script else None, str(path.parent), []).requirements
        yield from ({"requirement": line, "optional": False} for line in declared)
    if not is_script:
        lines = [line for line in installs(text) if is_from_index(line) and line not in ("pip", "wheel")]
        yield from ({"requirement": line, "optional": True} for line in lines)
    for source in [text] if is_script else map(textwrap.dedent, re.findall(CODE_BLOCK, text)):
        for module, guarded in third_party(source):
            if not is_beside(module, path):
                yield {"module": module, "optional": guarded or not is_script}


def scan(paths: str) -> str:
    warnings.simplefilter("ignore")
    needs: list[dict[str, object]] = []
    for path in json.loads(paths):
        try:
            needs += [{**need, "path": path} for need in scan_file(ROOT / path)]
        except (OSError, ValueError) as error:
            needs.append({"unreadable": str(error).replace(f"{ROOT}/", ""), "optional": False, "path": path})
    return json.dumps(needs)
