import logging
from html.parser import HTMLParser
from typing import Any

from web import open_url

HIDDEN = {"script", "style", "template", "noscript", "svg"}
INLINE = {"a", "abbr", "b", "code", "em", "i", "mark", "small", "span", "strong", "sub", "sup", "time", "u"}
CELLS = {"td", "th"}


class VisibleText(HTMLParser):
    """A line for each block, so that a change in the markup alone is no change."""

    def __init__(self) -> None:
        super().__init__()
        self.pieces: list[str] = []
        self.hidden = 0

    def handle_starttag(self, tag: str, attrs: Any) -> None:
        self.hidden += tag in HIDDEN
        self.part(tag)

    def handle_endtag(self, tag: str) -> None:
        self.hidden = max(self.hidden - (tag in HIDDEN), 0)
        self.part(tag)

    def handle_data(self, data: str) -> None:
        if not self.hidden:
            self.pieces.append(data.replace("\n", " "))

    def part(self, tag: str) -> None:
        if tag not in INLINE:
            self.pieces.append(" " if tag in CELLS else "\n")


def execute(params: dict[str, Any]) -> str:
    with open_url(params["url"]) as response:
        text = response.read().decode(response.headers.get_content_charset("utf-8"), "replace")
        kind = response.headers.get_content_type()
    logging.info("Fetched %d characters of %s", len(text), kind)
    if "html" not in kind:
        return text
    parser = VisibleText()
    parser.feed(text)
    parser.close()
    lines = (" ".join(line.split()) for line in "".join(parser.pieces).split("\n"))
    return "\n".join(filter(None, lines))
