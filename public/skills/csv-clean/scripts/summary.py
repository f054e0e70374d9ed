"""Describes a column in one line, and turns one into labels to group by."""

from collections import Counter
from decimal import Decimal

from columns import Column, format_number, usual_spellings
from problems import shorten

BLANK = "(blank)"
_MOST_COLUMNS = 20


def _describe(column: Column) -> str:
    values = column.values()
    if column.kind == "number":
        numbers = [value for value in values if isinstance(value, Decimal)]
        facts = [f"min {format_number(min(numbers))}", f"max {format_number(max(numbers))}"]
        if column.unit != "%":
            facts.insert(0, f"sum {format_number(sum(numbers, Decimal()))}")
    elif column.kind == "date":
        dates = [str(value) for value in column.meanings.values() if value]
        facts = [f"{min(dates)} to {max(dates)}"]
    else:
        counts = Counter(filter(None, column.cells))
        facts = [f"{len(counts):,} distinct"]
        if column.kind == "text" and counts:
            facts.append(" / ".join(shorten(cell, 20) for cell, _ in counts.most_common(3)))
    if blank := values.count(""):
        facts.append(f"{blank:,} blank")
    return f"- {shorten(column.title, 40)}: {column.kind}, {', '.join(facts)}"


def describe(columns: list[Column]) -> list[str]:
    lines = [_describe(column) for column in columns[:_MOST_COLUMNS]]
    if len(columns) > _MOST_COLUMNS:
        lines.append(f"- and {len(columns) - _MOST_COLUMNS} more columns")
    return lines


def doubts(column: Column) -> list[str]:
    found = []
    if column.doubt:
        found.append(f"{column.doubt}. It is left as written")
    if column.strays:
        found.append(f"{column.strays}. They are kept, but not counted")
    if column.has_short_years:
        found.append(f"{column.name} has two-digit years, read as 1969 to 2068")
    return found


def group_labels(column: Column) -> list[str]:
    """Dates group by month, and text without regard to case."""
    if column.kind == "date":
        labels = {cell: str(value)[:7] for cell, value in column.meanings.items()}
    elif column.kind == "number":
        labels = {
            cell: f"{value.normalize():f}" if isinstance(value, Decimal) else value
            for cell, value in column.meanings.items()
        }
    else:
        labels = usual_spellings(column.cells) if column.kind == "text" else {}
    return [labels.get(cell, cell) or BLANK for cell in column.cells]
