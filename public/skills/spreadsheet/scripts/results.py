"""Prints a result table and saves it as a workbook."""

from collections.abc import Sequence
from datetime import date, datetime
from decimal import Decimal
from pathlib import Path

from openpyxl import Workbook
from openpyxl.cell import WriteOnlyCell
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE
from openpyxl.chart import BarChart, Reference
from openpyxl.styles import Font
from openpyxl.utils import get_column_letter
from shared import InputError, format_number, shorten

Cell = Decimal | str | date | datetime
_PRINTED_ROWS, _PRINTED_COLUMNS = 15, 10
_CHARTED_ROWS = 24


def output_path(source: Path, given: Path | None, ending: str) -> Path:
    path = given or Path(f"{source.stem}-{ending}.xlsx")
    if path.suffix.lower() != ".xlsx":
        raise InputError(f"the result is a workbook, so --output must end in .xlsx, not {path.name}.")
    if path.resolve() == source.resolve():
        raise InputError(f"the result would overwrite {source.name}. Give --output another name.")
    return path


def print_row(row: Sequence[Cell]) -> None:
    cells = [format_number(cell) if isinstance(cell, Decimal) else shorten(str(cell)) for cell in row]
    if len(cells) > _PRINTED_COLUMNS:
        cells = [*cells[: _PRINTED_COLUMNS - 1], "…", cells[-1]]
    print(" | ".join(cells))


def print_table(header: list[str], rows: Sequence[Sequence[Cell]]) -> None:
    for row in [header, *rows[:_PRINTED_ROWS]]:
        print_row(row)
    if len(rows) > _PRINTED_ROWS:
        print(f"… and {len(rows) - _PRINTED_ROWS:,} more rows in the file")


def save(
    path: Path, header: list[str], rows: Sequence[Sequence[Cell]], chart: tuple[str, int, int] | None
) -> None:
    """`chart` is a title, and how many rows and columns of figures to draw."""
    book = Workbook(write_only=True)
    sheet = book.create_sheet("Result")
    sheet.freeze_panes = "A2"
    for index, name in enumerate(header):
        longest = max(len(str(row[index])) for row in [header, *rows[:100]])
        sheet.column_dimensions[get_column_letter(index + 1)].width = min(50, max(longest, len(name), 9) + 3)

    def text_cell(text: str, font: Font | None = None) -> object:
        cell = WriteOnlyCell(sheet, ILLEGAL_CHARACTERS_RE.sub(" ", text))
        cell.data_type = "s"  # openpyxl would store text that starts with = as a formula.
        if font:
            cell.font = font
        return cell

    def stored(value: Cell) -> object:
        if not isinstance(value, str):
            return value
        is_special = value.startswith(("=", "#")) or not value.isprintable()
        return text_cell(value) if is_special else value or None

    sheet.append([text_cell(name, Font(bold=True)) for name in header])
    for row in rows:
        sheet.append(list(map(stored, row)))
    if chart:
        title, height, width = chart
        last = min(height, _CHARTED_ROWS) + 1
        bars = BarChart()
        bars.title = ILLEGAL_CHARACTERS_RE.sub(" ", title)
        bars.add_data(Reference(sheet, 2, 1, width + 1, last), titles_from_data=True)
        bars.set_categories(Reference(sheet, 1, 2, 1, last))
        bars.x_axis.delete = bars.y_axis.delete = False
        sheet.add_chart(bars, f"{get_column_letter(len(header) + 2)}2")
    book.save(path)
