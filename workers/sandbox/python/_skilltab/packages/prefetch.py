"""Fetches what a script imports, in the versions that it declares, without running it."""

import ast
import os
import sys

from .declared import read_text
from .finder import PackageFinder


def main(script: str, *lines: str) -> None:
    """`lines` are the numbers of the lines that import a package."""
    tree = ast.parse(read_text(script))
    tried = [part for node in ast.walk(tree) if isinstance(node, ast.Try) for part in node.body]
    guarded = {inner for part in tried for inner in ast.walk(part)}
    finder = PackageFinder(script, os.environ.get("SKILL_DIR"))
    reasons: list[str] = []
    for node in ast.walk(tree):
        if not isinstance(node, ast.Import | ast.ImportFrom) or str(node.lineno) not in lines:
            continue
        names = (
            [node.module or ""] if isinstance(node, ast.ImportFrom) else [each.name for each in node.names]
        )
        for module in {name.partition(".")[0] for name in names} - sys.stdlib_module_names:
            reasons.append(finder.fetch("known" if node in guarded else "required", module=module))
    sys.exit(" ".join(dict.fromkeys(filter(None, reasons))) or 0)
