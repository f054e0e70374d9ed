"""Tables are read by csv-clean's modules, so both skills understand a file in the same way."""

import sys
from importlib.util import find_spec
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[2] / "csv-clean" / "scripts"))
if not find_spec("columns"):
    sys.exit("Error: this skill needs the csv-clean skill's folder beside its own. Install both together.")

from chart import bar_chart  # noqa: E402
from columns import Column, Value, format_number, read_column  # noqa: E402
from problems import InputError, count, run, shorten, some  # noqa: E402
from summary import BLANK, describe, doubts, group_labels  # noqa: E402
from table import Row, Table, find_table, read_rows  # noqa: E402
from values import fold, read_date, read_number  # noqa: E402

__all__ = [
    "BLANK", "Column", "InputError", "Row", "Table", "Value", "bar_chart", "count", "describe", "doubts",
    "find_table", "fold", "format_number", "group_labels", "read_column", "read_date", "read_number",
    "read_rows", "run", "shorten", "some",
]  # fmt: skip
