"""Decides what a column holds. A column is converted only when its own values leave no doubt."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Literal

from problems import count, shorten, some
from table import Table
from values import fold, is_date, is_number, read_date, read_number

Value = Decimal | str
Reader = Callable[[str], tuple[Value | None, Value | None, str]]

_MISSING = {"", "-", "--", "–", "—", "n/a", "na", "#n/a", "nan", "null", "none", "无"}
_ID_VALUE = re.compile(r"'?0[0-9]+|[0-9]{16,}|\+[0-9 ]{9,}")
_ID_NAME = re.compile(
    r"(?i:(?:^|[\W_])(?:id|zip|postcode|zipcode|code|sku|isbn|ean|phone|tel|fax|year|version)$)"
    r"|(?i:(?:order|invoice|account|phone|serial|part|customer|employee)[\W_]*(?:no\.?|number|#)$)"
    r"|[a-z]I[dD]$|(?:编号|单号|工号|学号|序号|账号|证号|编码|邮编|电话|手机号?|年份)$"
)
_DATE_NAME = re.compile(r"(?i)(?<!to )(?<![a-z])(?:date|day)$|^date\b|日期")
_DAY_COUNT = re.compile(r"[2-5][0-9]{4}(?:\..+)?")
_SAMPLE_SIZE = 500


@dataclass
class Column:
    name: str
    cells: Sequence[str]
    kind: Literal["text", "id", "number", "date"] = "text"
    #: What each cell that could be read means: a Decimal, an ISO date, or "" for a missing value.
    meanings: dict[str, Value] = field(default_factory=dict)
    unit: str = ""
    #: Why a column of numbers or dates was left as text.
    doubt: str = ""
    #: The cells of a number or date column that are neither missing nor readable.
    strays: str = ""
    has_short_years: bool = False

    @property
    def title(self) -> str:
        return f"{self.name} ({self.unit})" if self.unit and self.unit not in self.name else self.name

    def values(self) -> list[Value]:
        return list(map(self.meanings.get, self.cells, self.cells))


def read_column(table: Table, index: int, decimal: str | None, dates: str | None) -> Column:
    name, cells, lines = table.names[index], [row[index] for row in table.rows], table.lines
    column = Column(name, cells, unit=table.units[index])
    distinct = dict.fromkeys(cells)
    present = [cell for cell in distinct if cell.lower() not in _MISSING]
    sample = present[:: len(present) // _SAMPLE_SIZE + 1]
    if not present:
        return column
    if _ID_NAME.search(name) or 2 * sum(bool(_ID_VALUE.fullmatch(cell)) for cell in sample) > len(sample):
        column.kind = "id"
    elif 2 * sum(map(is_date, sample)) >= len(sample):
        _convert(column, present, lines, read_date, "dates", ("dmy", "mdy"), dates)
    elif 2 * sum(map(is_number, sample)) >= len(sample):
        if any(map(_ID_VALUE.fullmatch, present)):
            column.kind = "id"
        elif _DATE_NAME.search(name) and all(map(_DAY_COUNT.fullmatch, sample)):
            column.doubt = (
                f'{name} looks like a spreadsheet\'s day numbers ("{sample[0]}"); '
                "format the column as dates there and save it again"
            )
        else:
            _convert(column, present, lines, read_number, "decimal", ("point", "comma"), decimal)
    if column.kind in ("number", "date"):
        column.meanings.update(dict.fromkeys(distinct.keys() - present, ""))
        if len(column.meanings) < len(distinct):
            strays = [
                f'line {line} "{shorten(cell, 20)}"'
                for line, cell in zip(lines, cells, strict=True)
                if cell not in column.meanings
            ]
            column.strays = f"{name} has {count(len(strays), 'value')} that cannot be read: {some(strays)}"
    return column


def _convert(
    column: Column,
    present: list[str],
    lines: Sequence[int],
    read: Reader,
    option: str,
    styles: tuple[str, str],
    chosen: str | None,
) -> None:
    meanings: dict[str, Value] = {}
    two_ways: dict[str, tuple[Value, Value]] = {}
    proven: set[str] = set()
    extras: set[str] = set()
    for cell in present:
        first, second, extra = read(cell)
        if first is not None and second is not None and first != second:
            two_ways[cell] = first, second
        elif first is not None:
            meanings[cell] = first
            if second is None:
                proven.add(styles[0])
        elif second is not None:
            meanings[cell] = second
            proven.add(styles[1])
        else:
            continue
        extras.add(extra)

    if two_ways:
        style = chosen or (proven.pop() if len(proven) == 1 else None)
        if not style:
            cell, (first, second) = next(iter(two_ways.items()))
            column.doubt = (
                f'{column.name} is ambiguous: "{cell}" on line {lines[column.cells.index(cell)]} is '
                f"{first} with --{option} {styles[0]} or {second} with --{option} {styles[1]}"
            )
            return
        meanings.update((cell, readings[styles.index(style)]) for cell, readings in two_ways.items())

    if read is read_date:
        column.kind, column.has_short_years = "date", any(len(year) == 2 for year in extras)
    else:
        # A bare number among prices is a price; among percentages it may be 0.5 or 50.
        units = sorted(extras if "%" in extras else extras - {""})
        if len(units) > 1:
            column.doubt = f"{column.name} mixes units ({some([unit or 'none' for unit in units])})"
            return
        column.kind, column.unit = "number", "".join(units) or column.unit
    column.meanings = meanings


def usual_spellings(cells: Sequence[str]) -> dict[str, str]:
    """Maps each cell to the commonest spelling among those that `fold` makes equal."""
    usual: dict[str, str] = {}
    return {cell: usual.setdefault(fold(cell), cell) for cell, _ in Counter(cells).most_common()}


def format_number(value: Decimal) -> str:
    return f"{value:,f}"
