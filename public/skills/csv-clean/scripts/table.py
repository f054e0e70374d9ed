"""Finds the table in a file as people save it: its separator, its header and its data rows."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice, zip_longest
from pathlib import Path
from statistics import median_high

from problems import InputError, count, shorten, some
from values import fold, is_date, is_number, read_number, read_unit

#: A row's line in the file, and its trimmed cells.
Row = tuple[int, list[str]]

DELIMITERS = {"tab": "\t", "semicolon": ";", "pipe": "|", "comma": ","}
_MOST_BYTES = 50 * 1024 * 1024
_ROWS_TO_INSPECT = 200
_TOTAL = re.compile(r"(?i)\b(?:sub-?)?totals?\b|^(?:sum|summe|gesamt)$|合计|总计|小计|汇总")
_BARE_TOTAL = re.compile(r"(?i)(?:totals?|sum|summe|gesamt|合计|总计|汇总)[:：]?")
_SUBTOTAL = re.compile(r"(?i)sub-?total|grand total|小计")
_NOTE = re.compile(r"(?i)[#*`]|(?:source|notes?|generated|exported|printed)\b|备注|注[:：]|数据来源")
_YEAR = re.compile(r"(?:19|20)\d\d")


@dataclass
class Table:
    names: list[str]
    #: From a row below the header; empty for a column that has none there.
    units: list[str]
    rows: list[list[str]]
    lines: list[int]
    #: What was left out, in words.
    skipped: list[str]
    warnings: list[str]

    def index(self, name: str) -> int:
        for key in (str, lambda text: re.sub(r"[\s_]+", "", fold(text))):
            keys = [key(known) for known in self.names]
            if keys.count(key(name)) == 1:
                return keys.index(key(name))
        raise InputError(f'there is no column "{shorten(name)}". Use one of: {some(self.names, 30)}.')


def read_rows(path: Path, encoding: str | None, delimiter: str | None) -> list[Row]:
    if path.suffix.lower() in (".xlsx", ".xlsm", ".xls", ".ods", ".numbers", ".json", ".pdf"):
        raise InputError(f"{path.name} is not a CSV file. Save it as CSV UTF-8.")
    if path.stat().st_size > _MOST_BYTES:
        raise InputError(f"{path.name} is larger than 50 MB. Split it into smaller files.")
    try:
        text = path.read_text(encoding or "utf-8-sig")
    except LookupError:
        raise InputError(f'"{encoding}" is not an encoding. Try cp1252, gb18030 or utf-16.') from None
    except UnicodeError:
        text = "\0"
    if "\0" in text:
        raise InputError(
            f"{path.name} is not {encoding or 'UTF-8'} text. Save it as CSV UTF-8, "
            "or add --encoding with cp1252 (Western), gb18030 (Chinese) or utf-16."
        )
    csv.field_size_limit(_MOST_BYTES)
    mark = DELIMITERS.get(delimiter or "")
    if declared := re.match(r'"?sep=([^\w"\n])"?\n', text):
        mark, text = mark or declared[1], text[declared.end() - 1 :]
    mark = mark or max(DELIMITERS.values(), key=lambda candidate: _regularity(text[:100_000], candidate))
    return list(_split(text, mark))


def _regularity(text: str, mark: str) -> int:
    rows = islice(csv.reader(io.StringIO(text), delimiter=mark, skipinitialspace=True), _ROWS_TO_INSPECT)
    widths = Counter(len(row) for row in rows if row)
    split = max((times for width, times in widths.items() if width > 1), default=0)
    # A stray semicolon or pipe in a one-column file is text. A stray comma is reported later.
    if split and 2 * split >= widths[1]:
        return split
    return 0 if mark == "," else -1


def _split(text: str, mark: str) -> Iterator[Row]:
    # Strict, or an unclosed quote would swallow the rows after it.
    reader = csv.reader(io.StringIO(text), delimiter=mark, skipinitialspace=True, strict=True)
    line = 1
    try:
        for cells in reader:
            yield line, list(map(str.strip, cells))
            line = reader.line_num + 1
    except csv.Error:
        raise InputError(
            f'line {line} has a quote (") that is never closed, or text after a closing quote. '
            'Mend that line; write "" for a quote inside quotes.'
        ) from None


def _extent(cells: list[str]) -> int:
    return max((index + 1 for index, cell in enumerate(cells) if cell), default=0)


def _filled(cells: list[str]) -> int:
    return len(cells) - cells.count("")


def _looks_like_data(cells: list[str]) -> bool:
    return any((is_number(cell) and not _YEAR.fullmatch(cell)) or is_date(cell) for cell in cells)


def _find_header(rows: list[Row]) -> int:
    top = [cells for _, cells in rows[:_ROWS_TO_INSPECT]]
    usual_extent, usual_filled = median_high(map(_extent, top)), median_high(map(_filled, top))
    for index, (cells, below) in enumerate(zip(top, [*top[1:], []], strict=True)):
        has_unnamed_index = not cells[0] and _extent(cells) == usual_extent == 2
        if 2 * _filled(cells) <= usual_filled and not has_unnamed_index:
            continue
        if _looks_like_data(cells):
            if _extent(cells) >= usual_extent:
                break
        elif _extent(cells) >= min(_extent(below), usual_extent) or _looks_like_data(below):
            return index
    line, cells = next((row for row in rows if _extent(row[1]) >= usual_extent), rows[0])
    raise InputError(
        f"found no header: line {line} ({some(cells)}) looks like data. "
        "Add --header-row with the header's line number, or 0 if there is none."
    )


def _adds_up(cells: list[str], above: list[Row]) -> bool:
    for index, cell in enumerate(cells):
        if not is_number(cell):
            continue
        parts = [read_number(row[index])[:2] for _, row in above if index < len(row)]
        for style in (0, 1):
            total = read_number(cell)[:2][style]
            if total and total == sum(part[style] or 0 for part in parts):
                return True
    return False


def _total_lines(body: list[Row]) -> tuple[list[int], list[int]]:
    """The rows that add up others, and those that only might: a company may be called Total."""
    sure: list[int] = []
    unsure: list[int] = []
    block_start, usual_filled = 0, _filled(body[0][1]) if body else 0
    for index, (line, cells) in enumerate(body):
        is_last, is_sparse = index == len(body) - 1, _filled(cells) < usual_filled
        could_hide_label = is_last or is_sparse
        if not _TOTAL.search(" ".join(cells) if could_hide_label else next(filter(None, cells))):
            if is_last and is_sparse and index > 2 and _adds_up(cells, body[block_start:index]):
                unsure.append(line)
            continue
        words = [cell for cell in cells if cell and not is_number(cell) and cell[0] not in "=#"]
        label = next(filter(_TOTAL.search, words), "")
        is_bare, is_alone = _BARE_TOTAL.fullmatch(label), words == [label]
        if not is_bare and not is_alone:
            continue
        is_plain = is_alone and ((is_bare and could_hide_label) or _SUBTOTAL.search(label))
        (sure if is_plain or _adds_up(cells, body[block_start:index]) else unsure).append(line)
        block_start = index + 1
    return sure, unsure


def _footer_lines(body: list[Row]) -> list[int]:
    """Lone cells at the end that are set apart by an empty line or read as a note."""
    start = len(body)
    while start > 1 and _filled(body[start - 1][1]) == 1:
        start -= 1
    for index in range(start, len(body)):
        line, cells = body[index]
        text = "".join(cells)
        if _NOTE.match(text) or (line > body[index - 1][0] + 1 and not _looks_like_data([text])):
            return [line for line, _ in body[index:]]
    return []


def _is_units_row(body: list[Row]) -> bool:
    """True if the first row only names the units of the numbers below it."""
    if len(body) < 2:
        return False
    pairs = [(cell, below) for cell, below in zip_longest(body[0][1], body[1][1], fillvalue="") if cell]
    return all(read_unit(cell) for cell, _ in pairs) and any(is_number(below) for _, below in pairs)


def _unique_names(cells: list[str]) -> list[str]:
    names: dict[str, None] = {}
    for position, cell in enumerate(cells, 1):
        name = " ".join(cell.split()) or f"Column {position}"
        while name in names:
            name += f" {position}"
        names[name] = None
    return list(names)


def find_table(all_rows: list[Row], header_row: int | None) -> Table:
    rows = [row for row in all_rows if any(row[1])]
    if not rows:
        raise InputError("the file is empty. Give a table with a header and at least one row.")
    if header_row == 0:
        header, titles, body = [""] * max(len(cells) for _, cells in rows), [], rows
    else:
        lines = [line for line, _ in rows]
        if header_row is not None and header_row not in lines:
            raise InputError(f"line {header_row} is empty or missing. Give --header-row the header's line.")
        start = _find_header(rows) if header_row is None else lines.index(header_row)
        header, titles, body = rows[start][1], lines[:start], rows[start + 1 :]

    units_line, units = body.pop(0) if header_row != 0 and _is_units_row(body) else (0, [])
    footers = _footer_lines(body) if _filled(header) > 1 else []
    body = body[: len(body) - len(footers)]
    table = Table([], [], [], [], [], [])
    width = len(header)
    totals, unsure_totals = _total_lines(body)
    left_out = {"title": titles, "repeated header": [], "total": totals, "footer": footers}
    if units:
        left_out["units"] = [units_line]
    total_lines = set(totals)
    short: list[int] = []
    for line, cells in body:
        if len(cells) != width:
            if any(cells[width:]):
                raise InputError(
                    f"line {line} has {_extent(cells)} cells but the header has {width}. "
                    "Put quotes around any value that holds the separator, or add --delimiter."
                )
            if len(cells) < _extent(header):
                short.append(line)
            cells = (cells + [""] * width)[:width]
        if cells == header:
            left_out["repeated header"].append(line)
        elif line not in total_lines:
            table.rows.append(cells)
            table.lines.append(line)
    if not table.rows:
        raise InputError("the table has a header but no data rows. Check that the whole file was saved.")

    used = [index for index in range(width) if header[index] or any(row[index] for row in table.rows)]
    if len(used) < width:
        table.rows = [[row[index] for index in used] for row in table.rows]
    table.names = _unique_names([header[index] for index in used])
    table.units = [read_unit(units[index]) if index < len(units) else "" for index in used]
    table.skipped = [
        f"{count(len(lines), what + ' row')} (line {some(lines)})"
        for what, lines in left_out.items()
        if lines
    ]
    if empty := len(all_rows) - len(rows):
        table.skipped.append(count(empty, "empty row"))
    if unsure_totals:
        table.warnings.append(f"line {some(unsure_totals)} may be a total of other rows, but counts as data")
    if short:
        table.warnings.append(f"line {some(short)} has fewer cells than the header")
    return table
