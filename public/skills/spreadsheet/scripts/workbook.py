"""Reads an .xlsx file's sheets as rows of text.

openpyxl reads the workbook's structure, styles and dates. The cells are read here: its own reader is
several times slower, and in one pass shows neither merged cells nor formulas that have no saved result.
"""

import re
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime
from functools import cache
from pathlib import Path
from xml.etree.ElementTree import Element, ParseError, TreeBuilder, XMLParser
from zipfile import BadZipFile

from openpyxl.cell.read_only import ReadOnlyCell
from openpyxl.reader.excel import ExcelReader
from openpyxl.styles.numbers import is_date_format, is_timedelta_format
from openpyxl.styles.stylesheet import apply_stylesheet
from openpyxl.utils import column_index_from_string, range_boundaries
from openpyxl.utils.datetime import from_excel
from openpyxl.utils.exceptions import InvalidFileException
from openpyxl.xml.constants import SHARED_STRINGS, SHEET_MAIN_NS
from shared import InputError, Row

#: Ends a stored fraction, so that 1.234 is not as ambiguous as the same text typed into a cell.
EXACT = "e+0"
NO_RESULT = "#NOT-CALCULATED"
_MOST_UNPACKED_BYTES = 500 * 1024 * 1024
_MOST_CELLS = 10_000_000
_ROW, _VALUE, _FORMULA, _TEXT, _RUN, _ITEM, _DATA, _MERGE = (
    f"{{{SHEET_MAIN_NS}}}{tag}" for tag in ("row", "v", "f", "t", "r", "si", "sheetData", "mergeCell")
)


@dataclass
class Sheet:
    rows: list[Row] = field(default_factory=list)
    hidden_lines: set[int] = field(default_factory=set)
    #: Cells merged downwards, as (column index, first line, last line).
    merged: list[tuple[int, int, int]] = field(default_factory=list)


def _text(item: Element) -> str:
    """Plain or rich text, without its phonetic guide."""
    text = item.findtext(_TEXT) or "".join(run.findtext(_TEXT, "") for run in item.findall(_RUN))
    return text.replace("_x000D_", "").strip()


def _number(stored: str) -> str:
    if stored.isdigit():
        return stored
    # Excel keeps 15 digits; what follows them is binary noise.
    text = f"{float(stored):.15g}"
    return text + EXACT if "." in text and "e" not in text else text


class Workbook:
    def __init__(self, path: Path) -> None:
        self._path = path
        with self._reading():
            self._reader = reader = ExcelReader(path, keep_links=False)
            if sum(part.file_size for part in reader.archive.infolist()) > _MOST_UNPACKED_BYTES:
                raise InputError(f"{path.name} unpacks to more than 500 MB. Split it into smaller files.")
            reader.read_manifest()
            reader.read_workbook()
            apply_stylesheet(reader.archive, reader.wb)
            sheets = [found for found in reader.parser.find_sheets() if "chartsheet" not in found[1].Type]
            self._parts = {str(sheet.name): link.target for sheet, link in sheets}
            self.names = list(self._parts)
            self.hidden = {str(sheet.name) for sheet, _ in sheets if sheet.state != "visible"}
            strings = reader.package.find(SHARED_STRINGS)
            items = self._stream(strings.PartName[1:], _ITEM, TreeBuilder()) if strings else ()
            self._strings = list(map(_text, items))
        self._styles = reader.wb.create_sheet()

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except (BadZipFile, InvalidFileException, zlib.error, ParseError, LookupError, ValueError, TypeError):
            raise InputError(
                f"{self._path.name} is damaged, has a password or is not an .xlsx file. "
                "Open it and save it as an Excel workbook (.xlsx) with no password."
            ) from None

    def _stream(self, part: str, tag: str, builder: TreeBuilder) -> Iterator[Element]:
        """Yields each finished element and drops it, with no Python call for the elements inside it."""
        holder = builder.start("holder", {})
        parser = XMLParser(target=builder)
        with self._reader.archive.open(part) as file:
            while True:
                chunk = file.read(1 << 16)
                parser.feed(chunk)
                parent = holder.find(f"*/{_DATA}" if tag == _ROW else "*")
                if parent is not None:
                    finished = parent[:-1] if chunk else parent[:]
                    del parent[: len(finished)]
                    yield from (element for element in finished if element.tag == tag)
                if not chunk:
                    break
        builder.end("holder")
        parser.close()

    def _date(self, stored: str) -> str:
        try:
            moment = from_excel(float(stored), self._reader.wb.epoch)
        except (OverflowError, ValueError):
            return "#VALUE!"
        return str(moment).removesuffix(" 00:00:00") if isinstance(moment, datetime) else str(moment)

    def _speller(self, style: str | None) -> Callable[[str], str]:
        layout = ReadOnlyCell(self._styles, 1, 1, None, style_id=int(style or 0)).number_format
        if is_date_format(layout) and not is_timedelta_format(layout):
            return cache(self._date)
        if re.fullmatch("00+", layout):
            return lambda stored: stored.zfill(len(layout)) if stored.isdigit() else _number(stored)
        if "%" in re.sub(r'"[^"]*"|\\.', "", layout):
            return lambda stored: _number(repr(float(stored) * 100)) + "%"
        return _number

    def _other(self, cell: Element, kind: str | None, stored: str | None) -> str:
        if kind == "inlineStr":
            return _text(cell[-1]) if len(cell) else ""
        if not stored:
            is_empty_text = kind == "str" and stored is not None
            return NO_RESULT if cell.find(_FORMULA) is not None and not is_empty_text else ""
        return ("FALSE", "TRUE")[int(stored)] if kind == "b" else stored.strip()

    def read(self, name: str, most_rows: int | None = None) -> Sheet:
        sheet, builder, strings = Sheet(), TreeBuilder(), self._strings
        speller, position = cache(self._speller), column_index_from_string
        line = size = 0
        with self._reading():
            for row in self._stream(self._parts[name], _ROW, builder):
                line = int(row.get("r") or line + 1)
                cells: list[str] = []
                column = 0
                for cell in row:
                    place, kind, stored = cell.get("r"), cell.get("t"), cell.findtext(_VALUE)
                    column = position(place.rstrip("0123456789")) if place else column + 1
                    if stored and kind == "s":
                        text = strings[int(stored)]
                    elif stored and (kind is None or kind == "n"):
                        text = speller(cell.get("s"))(stored)
                    else:
                        text = self._other(cell, kind, stored)
                    if text:
                        if column > len(cells) + 1:
                            cells += [""] * (column - len(cells) - 1)
                        cells.append(text)
                if cells:
                    sheet.rows.append((line, cells))
                    size += len(cells)
                    if row.get("hidden") in ("1", "true"):
                        sheet.hidden_lines.add(line)
                    if len(sheet.rows) == most_rows or size > _MOST_CELLS:
                        break
            else:
                for merge in builder.close().iter(_MERGE):
                    left, top, _, bottom = range_boundaries(merge.attrib["ref"])
                    if left and top and bottom and bottom > top:
                        sheet.merged.append((left - 1, top, bottom))
        width = max((len(cells) for _, cells in sheet.rows), default=0)
        if width * len(sheet.rows) > _MOST_CELLS or size > _MOST_CELLS:
            raise InputError(
                f'sheet "{name}" spans more than 10 million cells. Split it, or clear far cells.'
            )
        for _, cells in sheet.rows:
            cells += [""] * (width - len(cells))
        return sheet
