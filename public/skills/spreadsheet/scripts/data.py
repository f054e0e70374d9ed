"""Opens the table that a command asks about, and selects its rows."""

import argparse
import gc
import operator
import re
import warnings
from bisect import bisect_left, bisect_right
from collections.abc import Callable
from decimal import Decimal, getcontext
from pathlib import Path
from typing import Any

from shared import (
    Column,
    InputError,
    Table,
    Value,
    count,
    doubts,
    find_table,
    fold,
    read_column,
    read_date,
    read_number,
    read_rows,
    some,
)
from workbook import EXACT, NO_RESULT, Sheet, Workbook

_CONDITION = re.compile(r"(.+?)\s*(!=|<>|>=|<=|==|=|>|<|~)\s*(.*)", re.DOTALL)
_COMPARE: dict[str, Callable[[Any, Any], bool]] = {
    "=": operator.eq,
    "==": operator.eq,
    "!=": operator.ne,
    "<>": operator.ne,
    ">": operator.gt,
    ">=": operator.ge,
    "<": operator.lt,
    "<=": operator.le,
    "~": operator.contains,
}
_PREVIEW_ROWS = 200


def add_source_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, help="the .xlsx or CSV file")
    parser.add_argument("--sheet", help="the sheet's name, if the workbook has several")
    parser.add_argument("--header-row", type=int, help="row number of the header, or 0 for none")
    parser.add_argument("--dates", choices=["dmy", "mdy"], help="whether 01/02/2026 is day or month first")
    parser.add_argument("--decimal", choices=["point", "comma"], help="the decimal mark in 1.234 or 1,234")
    parser.add_argument(
        "--delimiter", choices=["comma", "semicolon", "tab", "pipe"], help="a CSV's separator"
    )
    parser.add_argument("--encoding", help="a CSV's encoding if not UTF-8, such as cp1252 or gb18030")


def _split(condition: str) -> tuple[str, str, str]:
    match = _CONDITION.fullmatch(condition.strip())
    if not match:
        raise InputError(f'"{condition}" is not a condition. Write it like "Region=North" or "Units>=5".')
    return match[1].strip("\"'"), match[2], match[3].strip("\"'")


def condition_columns(conditions: list[str]) -> list[str]:
    return [_split(condition)[0] for condition in conditions]


def _has_columns(sheet: Sheet, names: list[str], header_row: int | None) -> bool:
    try:
        table = find_table(sheet.rows, header_row)
        for name in names:
            table.index(name)
    except InputError:
        return False
    return True


class Data:
    """`needed` names the columns that choose a sheet. With None, the first table will do."""

    def __init__(self, args: argparse.Namespace, needed: list[str] | None) -> None:
        # Millions of small objects, none in a cycle: collecting them only costs time.
        gc.disable()
        getcontext().prec = 100
        warnings.filterwarnings("ignore", module="openpyxl")
        self._args = args
        self._columns: dict[int, Column] = {}
        self.name: str = args.file.name
        self.sheet_names: list[str] = []
        if args.file.suffix.lower() in (".xls", ".xlsb", ".ods", ".numbers"):
            raise InputError(f"{self.name} is in another format. Save it as an Excel workbook (.xlsx).")
        if args.file.suffix.lower() in (".xlsx", ".xlsm", ".xltx"):
            self.table = self._open_sheet(Workbook(args.file), needed)
        else:
            self.table = find_table(read_rows(args.file, args.encoding, args.delimiter), args.header_row)

    def _choose_sheet(self, book: Workbook, needed: list[str] | None) -> str:
        if wanted := self._args.sheet:
            for name in book.names:
                if name.strip().casefold() == wanted.strip().casefold():
                    return name
            raise InputError(f'there is no sheet "{wanted}". Use one of: {some(book.names, 20)}.')
        visible = [name for name in book.names if name not in book.hidden]
        if len(visible) == 1:
            return visible[0]
        previews = {name: book.read(name, _PREVIEW_ROWS) for name in visible}
        filled = [name for name in visible if previews[name].rows]
        fitting = [
            name for name in filled if _has_columns(previews[name], needed or [], self._args.header_row)
        ]
        if not filled:
            raise InputError(f"{self.name} is empty. Give a workbook with a table.")
        if needed is None:  # A sheet of notes has one column.
            fitting.sort(key=lambda name: len(previews[name].rows[0][1]) == 1)
        if len(fitting) == 1 or len(filled) == 1 or needed is None:
            return (fitting or filled)[0]
        cause = "several sheets fit" if fitting else f"no sheet has the columns {some(needed, 6)}"
        raise InputError(f"{cause}. Add --sheet with one of: {some(fitting or filled, 20)}.")

    def _open_sheet(self, book: Workbook, needed: list[str] | None) -> Table:
        name = self._choose_sheet(book, needed)
        self.name += f', sheet "{name}"'
        self.sheet_names = [f"{name} (hidden)" if name in book.hidden else name for name in book.names]
        sheet = book.read(name)
        lines = [line for line, _ in sheet.rows]
        for column, top, bottom in sheet.merged:
            block = [cells for _, cells in sheet.rows[bisect_left(lines, top) : bisect_right(lines, bottom)]]
            # A merged label belongs to every row beside it. A merged number counts once.
            if block and column < len(block[0]) and read_number(block[0][column])[:2] == (None, None):
                for cells in block[1:]:
                    cells[column] = block[0][column]
        table = find_table(sheet.rows, self._args.header_row)
        if hidden := len(sheet.hidden_lines.intersection(table.lines)):
            table.warnings.append(f"the figures include {count(hidden, 'hidden or filtered row')}")
        return table

    def column(self, name: str) -> Column:
        index = self.table.index(name)
        if index not in self._columns:
            column = read_column(self.table, index, self._args.decimal, self._args.dates)
            name, cells, lines = column.name, column.cells, self.table.lines
            if column.kind != "number":
                column.cells = [
                    cell.replace(EXACT, "") if cell[:1] in "-0123456789" else cell for cell in cells
                ]
            if NO_RESULT in cells:
                column.doubt = (
                    f"{name} has formulas with no saved result "
                    f"(first in row {lines[cells.index(NO_RESULT)]}); "
                    "open the workbook in a spreadsheet program and save it"
                )
            self._columns[index] = column
        return self._columns[index]

    def settled(self, name: str) -> Column:
        """A column to compute with."""
        column = self.column(name)
        if column.doubt:
            raise InputError(f"{column.doubt}.")
        return column

    def select(self, conditions: list[str]) -> list[int]:
        chosen = list(range(len(self.table.rows)))
        for condition in conditions:
            name, sign, wanted = _split(condition)
            column = self.settled(name)
            test = self._test(column, sign, wanted)
            passes = {cell for cell in set(column.cells) if test(column.meanings.get(cell, cell))}
            chosen = [index for index in chosen if column.cells[index] in passes]
            if not passes and column.kind == "text":
                self.table.warnings.append(
                    f"{column.name} holds {some(list(dict.fromkeys(column.cells)), 8)}"
                )
        return chosen

    def _test(self, column: Column, sign: str, wanted: str) -> Callable[[Value], bool]:
        compare, is_negation = _COMPARE[sign], sign in ("!=", "<>")
        is_order = not is_negation and sign[0] in "<>"
        if sign != "~" and wanted and column.kind == "date":
            period = re.fullmatch(r"\d{4}(?:-\d\d)?", wanted)
            day = wanted if period else _one_reading(read_date(wanted), self._args.dates)
            if not day:
                raise InputError(f'"{wanted}" is not a clear date. Write 2026-01-31, 2026-01 or 2026.')
            dates = set(column.meanings.values()) - {""}
            return lambda value: compare(str(value)[: len(day)], day) if value in dates else is_negation
        if sign != "~" and wanted and (column.kind == "number" or (column.kind == "id" and is_order)):
            number = _one_reading(read_number(wanted), self._args.decimal)
            if number is None:
                raise InputError(
                    f'"{wanted}" is not a clear number. Write it like 1234.50, or add --decimal.'
                )

            def test(value: Value) -> bool:
                amount = Decimal(value) if isinstance(value, str) and value.isdecimal() else value
                return compare(amount, number) if isinstance(amount, Decimal) else is_negation

            return test
        if is_order:
            raise InputError(f'{column.name} cannot be compared with {sign} "{wanted}". Use =, != or ~.')
        return lambda value: compare(fold(str(value)), fold(wanted))

    def print_notes(self) -> None:
        if self.table.skipped:
            print(f"Left out {', '.join(self.table.skipped)}.")
        notes = self.table.warnings + [doubt for column in self._columns.values() for doubt in doubts(column)]
        for note in notes[:8]:
            print(f"Check: {note.replace(EXACT, '')}.")
        if len(notes) > 8:
            print(f"Check: {len(notes) - 8} more columns have such problems.")


def _one_reading(readings: tuple[Any, Any, str], style: str | None) -> Any:
    first, second, _ = readings
    if first is None or second is None or first == second:
        return second if first is None else first
    return {"dmy": first, "point": first, "mdy": second, "comma": second}.get(style or "")
