from collections import Counter
from hashlib import sha256
from pathlib import Path
from typing import Any

# So that the change fits a small model's window.
MOST_CHARS = 2000


def marked(sign: str, lines: Counter[str]) -> list[str]:
    text = "\n".join(f"{sign} {line}" for line in lines)
    if len(text) > MOST_CHARS:
        text = f"{text[:MOST_CHARS]}… ({len(lines)} lines in all)"
    return [text] if text else []


def execute(params: dict[str, Any]) -> dict[str, Any]:
    saved = Path.home() / "pages" / f"{sha256(params['key'].encode()).hexdigest()}.txt"
    first = not saved.exists()
    # Lines that only moved are no change.
    new = Counter(filter(None, params["text"].splitlines()))
    old = new if first else Counter(filter(None, saved.read_text("utf-8").splitlines()))
    if params.get("remember"):
        saved.parent.mkdir(exist_ok=True)
        saved.write_text(params["text"], "utf-8")
    diff = "\n".join(marked("+", new - old) + marked("-", old - new))
    return {"first": first, "changed": bool(diff), "diff": diff}
