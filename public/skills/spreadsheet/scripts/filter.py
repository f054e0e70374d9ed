# /// script
# requires-python = ">=3.11"
# dependencies = ["openpyxl==3.1.5"]
# ///
"""Keep the rows that match, sort them, and save them as a workbook."""

import argparse
from datetime import date, datetime
from pathlib import Path

from data import Data, add_source_arguments, condition_columns
from results import Cell, output_path, print_table, save
from shared import Column, InputError, run


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add_source_arguments(parser)
    parser.add_argument("--where", action="append", default=[], help='a condition, such as "Units>=5"')
    parser.add_argument("--sort", help="column to sort by: largest or latest first, text from A to Z")
    parser.add_argument("--reverse", action="store_true", help="sort the other way round")
    parser.add_argument("--top", type=int, help="keep only this many rows")
    parser.add_argument("--output", "-o", type=Path, help="the result (default: NAME-rows.xlsx)")
    return parser.parse_args()


def sort_rows(column: Column, chosen: list[int], reverse: bool) -> list[int]:
    """Blank and unreadable cells come last."""
    is_typed = column.kind in ("number", "date")
    keys = [column.meanings.get(cell, "") if is_typed else cell.casefold() for cell in column.cells]
    if column.kind == "id":
        keys = [key and str(key).rjust(40) for key in keys]
    known = [index for index in chosen if keys[index] != ""]
    known.sort(key=keys.__getitem__, reverse=is_typed != reverse)
    return known + [index for index in chosen if keys[index] == ""]


def as_date(text: str) -> Cell:
    try:
        moment = date.fromisoformat(text) if len(text) == 10 else datetime.fromisoformat(text)
    except ValueError:
        return text
    return text if getattr(moment, "tzinfo", None) else moment  # A workbook cannot hold a time zone.


def typed_cells(column: Column, chosen: list[int]) -> list[Cell]:
    values = column.values()
    return [as_date(str(values[index])) if column.kind == "date" else values[index] for index in chosen]


def main() -> None:
    args = parse_arguments()
    if args.top is not None and args.top < 1:
        raise InputError("--top must be 1 or more.")
    output = output_path(args.file, args.output, "rows")
    data = Data(args, [*condition_columns(args.where), *filter(None, [args.sort])])
    chosen = data.select(args.where)
    heading = f"{data.name}: {len(chosen):,} of {len(data.table.rows):,} rows match"
    if args.sort:
        chosen = sort_rows(data.settled(args.sort), chosen, args.reverse)
    chosen = chosen[: args.top]
    print(heading)
    if chosen:
        columns = [data.column(name) for name in data.table.names]
        header = [column.title for column in columns]
        rows = list(zip(*(typed_cells(column, chosen) for column in columns), strict=True))
        save(output, header, rows, None)
        print_table(header, rows)
    data.print_notes()
    if chosen:
        print(f"Wrote {output}.")


if __name__ == "__main__":
    run(main)
