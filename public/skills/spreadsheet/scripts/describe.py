# /// script
# requires-python = ">=3.11"
# dependencies = ["openpyxl==3.1.5"]
# ///
"""List a workbook's sheets, and one sheet's columns with their types and totals."""

import argparse

from data import Data, add_source_arguments
from shared import count, describe, run, some


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_source_arguments(parser)
    data = Data(parser.parse_args(), None)
    columns = [data.column(name) for name in data.table.names]
    print(f"{data.name}: {count(len(data.table.rows), 'row')}, {count(len(columns), 'column')}")
    print(*describe(columns), sep="\n")
    if len(data.sheet_names) > 1:
        print(f"Sheets, for --sheet: {some(data.sheet_names, 20)}")
    data.print_notes()


if __name__ == "__main__":
    run(main)
