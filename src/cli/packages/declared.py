# pyright: reportMissingImports=false
"""Reads what skills' files declare, for `skilltab pack`, with the code that the sandbox uses."""

import json
import re
from collections.abc import Iterator
from pathlib import Path

from _skilltab.packages.declared import declared_by, is_from_index, read_text
from _skilltab.packages.need import HINTS

ROOT = Path("/pack")
__all__ = ["declared", "is_from_index"]


def needs_of(path: Path) -> Iterator[dict[str, object]]:
    script = str(path) if path.suffix == ".py" else None
    if script or path.name.lower() == "skill.md":
        for line in declared_by(script, str(path.parent), []).requirements:
            yield {"requirement": line, "optional": False}
    text = read_text(str(path))
    yield from ({"module": name, "optional": True} for name, hint in HINTS.items() if re.search(hint, text))


def declared(path: str) -> str:
    try:
        return json.dumps(list(needs_of(ROOT / path)))
    except (OSError, ValueError) as error:
        return json.dumps([{"unreadable": str(error).replace(f"{ROOT}/", ""), "optional": False}])
