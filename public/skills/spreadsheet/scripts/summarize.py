# /// script
# requires-python = ">=3.11"
# dependencies = ["openpyxl==3.1.5"]
# ///
"""Total, average or count rows by group, or as a pivot table, and chart the result."""

import argparse
import statistics
from collections import defaultdict
from collections.abc import Callable
from decimal import ROUND_HALF_UP, Decimal
from pathlib import Path

from data import Data, add_source_arguments, condition_columns
from results import Cell, output_path, print_row, print_table, save
from shared import Column, InputError, bar_chart, count, group_labels, run, some

_MOST_ACROSS = 200


def mean(numbers: list[Decimal]) -> Decimal:
    exact = sum(numbers, Decimal()) / len(numbers)
    # Four decimals, or four digits of a figure too small for that.
    rounded = exact.quantize(Decimal(1).scaleb(min(-4, exact.adjusted() - 3)), ROUND_HALF_UP)
    return exact if exact == rounded else rounded


STATS: dict[str, Callable[[list[Decimal]], Decimal]] = {
    "sum": lambda numbers: sum(numbers, Decimal()),
    "mean": mean,
    "count": lambda numbers: Decimal(len(numbers)),
    "min": min,
    "max": max,
    "median": statistics.median,
}


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add_source_arguments(parser)
    parser.add_argument("--by", help="column to group by; without it, one overall figure")
    parser.add_argument("--value", help="number column to compute on; without it, rows are counted")
    parser.add_argument(
        "--stat", choices=["sum", "mean", "count", "min", "max", "median"], help="the figure (default: sum)"
    )
    parser.add_argument("--across", help="second column to group by, which makes a pivot table")
    parser.add_argument(
        "--period", choices=["day", "month", "quarter", "year"], default="month", help="how dates are grouped"
    )
    parser.add_argument("--where", action="append", default=[], help='a condition, such as "Units>=5"')
    parser.add_argument("--output", "-o", type=Path, help="the result (default: NAME-summary.xlsx)")
    return parser.parse_args()


def labels_of(column: Column, period: str) -> list[str]:
    labels = group_labels(column)
    if column.kind != "date" or period == "month":
        return labels

    def cut(day: str) -> str:
        quarter = f"{day[:4]}-Q{(int(day[5:7]) + 2) // 3}"
        return {"day": day[:10], "quarter": quarter, "year": day[:4]}[period]

    periods = {cell: cut(str(day)) for cell, day in column.meanings.items() if day}
    return list(map(periods.get, column.cells, labels))


def amounts_of(data: Data, name: str | None, stat: str) -> tuple[str, list[Decimal | str]]:
    """The figure's title, and each row's share in it: text where it has none."""
    if not name:
        if stat != "count":
            raise InputError(f"--stat {stat} needs --value with a number column.")
        return "Rows", [Decimal(1)] * len(data.table.rows)
    column = data.settled(name)
    if stat == "count":
        return f"Count of {column.name}", ["" if value == "" else Decimal(1) for value in column.values()]
    if column.kind != "number":
        raise InputError(
            f"{column.name} is not a number column: it holds {some(list(dict.fromkeys(column.cells)))}. "
            "Give --value another column, or add --stat count."
        )
    return f"{stat.capitalize()} of {column.title}", column.values()


def main() -> None:
    args = parse_arguments()
    if args.across and not args.by:
        args.by, args.across = args.across, None
    output = output_path(args.file, args.output, "summary")
    data = Data(args, [*filter(None, [args.by, args.value, args.across]), *condition_columns(args.where)])
    stat = args.stat or ("sum" if args.value else "count")
    title, amounts = amounts_of(data, args.value, stat)
    chosen = data.select(args.where)
    by = data.settled(args.by) if args.by else None
    down = labels_of(by, args.period) if by else [""] * len(amounts)
    across = labels_of(data.settled(args.across), args.period) if args.across else None

    # None stands for all rows or all columns.
    groups: dict[tuple[str | None, str | None], list[Decimal]] = defaultdict(list)
    for index in chosen:
        amount, group = amounts[index], groups[down[index], None]
        if isinstance(amount, Decimal):
            group.append(amount)
            groups[None, None].append(amount)
            if across:
                groups[down[index], across[index]].append(amount)
                groups[None, across[index]].append(amount)
    figures = {key: STATS[stat](numbers) for key, numbers in groups.items() if numbers or stat == "count"}
    names = sorted({name for _, name in groups if name is not None})
    if len(names) > _MOST_ACROSS:
        raise InputError(f"{args.across} has {len(names):,} values; --across takes 200. Swap it with --by.")

    def row(label: str | None) -> list[Cell]:
        return [
            "All" if label is None else label,
            *(figures.get((label, name), "") for name in [*names, None]),
        ]

    heading = f"{data.name}: {count(len(chosen), 'row')}" + (
        f" where {' and '.join(args.where)}" * bool(args.where)
    )
    if not by or not figures:
        print(heading)
        print_row([title, figures.get((None, None), "no values")])
        data.print_notes()
        return
    labels = sorted({label for label, _ in groups if label is not None})
    if by.kind == "text":
        labels.sort(key=lambda label: -figures.get((label, None), Decimal("-Infinity")))
    elif by.kind == "number":
        labels.sort(
            key=lambda label: Decimal(
                label if label.lstrip("-").replace(".", "", 1).isdecimal() else "Infinity"
            )
        )
    header, rows = [by.name, *names, "All" if names else title], list(map(row, labels))
    title += f" by {by.name}"
    save(output, header, [*rows, row(None)], (title, len(rows), len(names) or 1))
    bars = [(label, figures[label, None]) for label in labels if (label, None) in figures]
    output.with_suffix(".svg").write_text(bar_chart(title, bars), "utf-8")

    print(f"{heading}. {title}:")
    print_table(header, rows)
    print_row(row(None))
    data.print_notes()
    print(f"Wrote {output} and {output.with_suffix('.svg')}.")


if __name__ == "__main__":
    run(main)
