"""Profile a CSV file, write a clean copy and draw a bar chart."""

import argparse
import csv
import re
from collections import defaultdict
from decimal import Decimal, getcontext
from pathlib import Path

from chart import MOST_BARS, bar_chart
from columns import Column, read_column, usual_spellings
from problems import InputError, count, run, shorten, some
from summary import describe, doubts, group_labels
from table import Table, find_table, read_rows

#: Text that a spreadsheet would run. A lone dash and a plain signed number are harmless.
_FORMULA = re.compile(r"(?!-+$|-[0-9.,]+$)[-=+@＝＋－＠]")
_MONEY_NAME = re.compile(r"(?i)amount|revenue|sales|total|cost|金额|收入|销售额")
_MOST_WARNINGS = 8


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path, help="the CSV or TSV file to clean")
    parser.add_argument("--dedupe", action="store_true", help="remove rows that repeat an earlier row")
    parser.add_argument("--unify-case", action="store_true", help="respell text that differs only in case")
    parser.add_argument("--chart-by", help="column whose values name the chart's bars")
    parser.add_argument("--chart-value", help="number column that each bar adds up")
    parser.add_argument("--dates", choices=["dmy", "mdy"], help="whether 01/02/2026 is day or month first")
    parser.add_argument("--decimal", choices=["point", "comma"], help="the decimal mark in 1.234 or 1,234")
    parser.add_argument("--header-row", type=int, help="line number of the header, or 0 for none")
    parser.add_argument("--delimiter", choices=["comma", "semicolon", "tab", "pipe"], help="cell separator")
    parser.add_argument("--encoding", help="the file's encoding if not UTF-8, such as cp1252 or gb18030")
    parser.add_argument("--output", "-o", type=Path, help="the clean CSV file (default: NAME-clean.csv)")
    return parser.parse_args()


def clean_cells(column: Column) -> list[str]:
    return [f"{value:f}" if isinstance(value, Decimal) else value for value in column.values()]


def handle_case(columns: list[Column], unify: bool, changes: list[str], warnings: list[str]) -> None:
    for column in columns:
        spellings = usual_spellings(column.cells) if column.kind == "text" else {}
        odd = [f"{cell}/{usual}" for cell, usual in spellings.items() if cell != usual]
        if odd and unify:
            column.cells = [spellings[cell] for cell in column.cells]
            changes.append(f"unified case in {column.name} ({some(odd)})")
        elif odd:
            warnings.append(
                f"{column.name} differs only in case or form ({some(odd)}); --unify-case merges them"
            )


def handle_repeats(
    columns: list[Column], lines: list[int], remove: bool, changes: list[str], warnings: list[str]
) -> None:
    first: dict[tuple[object, ...], int] = {}
    rows = zip(*(column.values() for column in columns), strict=True)
    repeats = [lines[index] for index, row in enumerate(rows) if first.setdefault(row, index) != index]
    if not repeats:
        return
    found = f"{count(len(repeats), 'duplicate row')} (line {some(repeats)})"
    if remove:
        changes.append(f"removed {found}")
        for column in columns:
            column.cells = [column.cells[index] for index in first.values()]
    else:
        warnings.append(f"{found} kept and counted; --dedupe removes them")


def draw(table: Table, columns: list[Column], by_name: str | None, value_name: str | None) -> tuple[str, str]:
    """The chart's title and its SVG."""
    if value_name:
        value = columns[table.index(value_name)]
        if value.kind != "number":
            raise InputError(
                f"{value.doubt or value.name + ' is not a number column'}; it cannot be charted."
            )
    else:
        numbers = [column for column in columns if column.kind == "number" and column.unit != "%"]
        value = max(numbers[::-1], key=lambda c: bool(c.unit or _MONEY_NAME.search(c.name)), default=None)

    def suitability(column: Column) -> tuple[bool, ...]:
        is_text = column.kind == "text" and not column.doubt
        few = is_text and 1 < len(set(column.cells)) <= MOST_BARS
        return few and len(set(column.cells)) < len(column.cells), few, column.kind == "date", is_text

    by = columns[table.index(by_name)] if by_name else max(columns, key=suitability)
    if by is value:
        value = None
    totals: dict[str, Decimal] = defaultdict(Decimal)
    amounts = value.values() if value else [Decimal(1)] * len(by.cells)
    for label, amount in zip(group_labels(by), amounts, strict=True):
        if isinstance(amount, Decimal):
            totals[label] += amount
    bars = sorted(totals.items(), key=lambda bar: bar[0] if by.kind == "date" else -bar[1])
    title = f"{'Sum of ' + value.title if value else 'Rows'} by {by.name}"
    return title, bar_chart(title, bars)


def write_csv(path: Path, columns: list[Column]) -> int:
    """Returns how many cells had to be kept from running as formulas."""
    guarded = 0
    texts = [[column.title, *clean_cells(column)] for column in columns]
    for cells in texts:
        for index, cell in enumerate(cells):
            if _FORMULA.match(cell):
                cells[index] = "'" + cell
                guarded += 1
    # Excel needs the byte-order mark to read the file as UTF-8.
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file).writerows(zip(*texts, strict=True))
    return guarded


def main() -> None:
    args = parse_arguments()
    getcontext().prec = 100
    table = find_table(read_rows(args.file, args.encoding, args.delimiter), args.header_row)
    output = args.output or Path(f"{args.file.stem}-clean.csv")
    chart_path = output.with_name(f"{output.stem.removesuffix('-clean')}-chart.svg")
    if args.file.resolve() in (output.resolve(), chart_path.resolve()):
        raise InputError(f"the result would overwrite {args.file.name}. Give --output another name.")

    columns = [read_column(table, index, args.decimal, args.dates) for index in range(len(table.names))]
    changes = [f"left out {', '.join(table.skipped)}"] if table.skipped else []
    warnings = table.warnings + [doubt for column in columns for doubt in doubts(column)]
    handle_case(columns, args.unify_case, changes, warnings)
    handle_repeats(columns, table.lines, args.dedupe, changes, warnings)
    if rewritten := [c.name for c in columns if c.meanings and clean_cells(c) != list(c.cells)]:
        changes.append(f"standardized numbers and dates in {some(rewritten, 6)}")
    title, svg = draw(table, columns, args.chart_by, args.chart_value)
    if guarded := write_csv(output, columns):
        changes.append(f"put ' before {count(guarded, 'cell')} that a spreadsheet would run as a formula")
    chart_path.write_text(svg, "utf-8")

    print(f"{args.file.name}: {count(len(columns[0].cells), 'row')}, {count(len(columns), 'column')}")
    print(*describe(columns), sep="\n")
    if changes:
        print(f"Changed: {'; '.join(changes)}.")
    for warning in warnings[:_MOST_WARNINGS]:
        print(f"Check: {warning}.")
    if rest := warnings[_MOST_WARNINGS:]:
        print(f"Check: {len(rest)} more, in {some([warning.split()[0] for warning in rest], 20)}.")
    print(f"Wrote {output} and {chart_path} ({shorten(title, 80)}).")


if __name__ == "__main__":
    run(main)
