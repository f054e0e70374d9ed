"""Draws a horizontal bar chart as SVG."""

import re
import unicodedata
from decimal import Decimal
from html import escape

from columns import format_number

MOST_BARS = 24
_WIDTH, _TOP, _ROW, _MARGIN, _GAP = 720, 56, 28, 20, 8
#: A generous width for one Latin character at 13px: SVG cannot measure its own text.
_CHARACTER = 7.6
_NOT_IN_XML = re.compile("[\x00-\x1f\ufffe\uffff]")


def _width(text: str) -> float:
    return _CHARACTER * sum(2 if unicodedata.east_asian_width(letter) in "WF" else 1 for letter in text)


def _fit(text: str, room: float) -> str:
    text = _NOT_IN_XML.sub(" ", text[:200])
    while _width(text) > room:
        text = text[:-2] + "…"
    return text


def bar_chart(title: str, bars: list[tuple[str, Decimal]]) -> str:
    if len(bars) > MOST_BARS:
        title, bars = f"{title} (first {MOST_BARS} of {len(bars):,})", bars[:MOST_BARS]
    labels = [_fit(label, 220) for label, _ in bars]
    figures = [_fit(format_number(value), 200) for _, value in bars]
    left = _MARGIN + max(map(_width, labels)) + _GAP
    room = _WIDTH - _MARGIN - max(map(_width, figures)) - _GAP - left
    amounts = [float(value) for _, value in bars]
    low, high = min(0, *amounts), max(0, *amounts)
    scale = room / (high - low or 1)
    zero = left - low * scale
    height = _TOP + _ROW * len(bars) + _MARGIN
    heading = escape(_fit(title, 560))
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{_WIDTH}" height="{height}" '
        f'viewBox="0 0 {_WIDTH} {height}" role="img" font-family="sans-serif" font-size="13" fill="#1f2933">',
        f"<title>{heading}</title>",
        '<rect width="100%" height="100%" fill="#fff"/>',
        f'<text x="{_MARGIN}" y="34" font-size="16" font-weight="600">{heading}</text>',
    ]
    for index, (label, figure, amount) in enumerate(zip(labels, figures, amounts, strict=True)):
        y, end = _TOP + _ROW * index, zero + amount * scale
        parts += [
            f'<text x="{left - _GAP:.1f}" y="{y + 18}" text-anchor="end">{escape(label)}</text>',
            f'<rect x="{min(zero, end):.1f}" y="{y + 4}" width="{abs(end - zero):.1f}" height="20" '
            f'fill="{"#c2410c" if amount < 0 else "#2563eb"}"/>',
            f'<text x="{max(zero, end) + _GAP:.1f}" y="{y + 18}">{figure}</text>',
        ]
    parts.append(f'<path d="M{zero:.1f} {_TOP}V{height - _MARGIN}" stroke="#7b8794"/>')
    return "\n".join([*parts, "</svg>\n"])
