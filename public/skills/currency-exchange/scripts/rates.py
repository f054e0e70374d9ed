"""Reads a rates file: a CSV list, the ECB's table with a column per currency, or JSON."""

import csv
import io
import json
import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal
from pathlib import Path
from typing import NamedTuple

from money import InputError, currency_code, readings

_MOST_BYTES = 20 * 1024 * 1024
_CODE = re.compile("[A-Z]{3}")
_NO_RATE = ("", "N/A", "-")
_HEADINGS = {
    "currency": ("currency", "code", "currencycode", "quote", "to", "币种", "货币"),
    "rate": ("rate", "exchangerate", "汇率"),
    "base": ("base", "basecurrency", "from", "基准货币"),
    "date": ("date", "日期"),
    "source": ("source", "来源"),
}
_DATE_FORMATS = "%Y-%m-%d|%Y/%m/%d|%Y.%m.%d|%Y年%m月%d日|%d %B %Y|%d %b %Y|%d-%b-%Y|%B %d, %Y|%b %d, %Y"
_DATE_FORMATS += "|%d.%m.%Y|%d/%m/%Y|%m/%d/%Y"


class Quote(NamedTuple):
    place: str
    currency: str
    rate: str
    base: str
    date: str
    source: str


@dataclass
class Rates:
    #: Units of each currency that one unit of the base buys.
    per_base: dict[str, Decimal]
    base: str
    date: str
    source: str


def _spell(rate: object) -> str:
    if isinstance(rate, Decimal):
        # In scientific notation, the point cannot be taken for a thousands mark.
        return f"{rate:e}"
    return "" if rate is None else str(rate)


def _json_quotes(text: str) -> list[Quote]:
    try:
        data = json.loads(text, parse_float=Decimal, parse_int=Decimal)
    except (ValueError, ArithmeticError, RecursionError) as error:
        raise InputError(f"the rates file is not valid JSON ({error}). Mend it or use CSV.") from None
    fields = {key.lower(): value for key, value in data.items()}
    if not isinstance(fields.get("rates"), dict):
        raise InputError('the JSON has no rates. Write {"base": "EUR", "date": "…", "rates": {"USD": 1.1}}.')
    base, date, source = (str(fields.get(key) or "") for key in ("base", "date", "source"))
    if fields.get("amount", 1) != 1:
        raise InputError('the JSON gives rates for an "amount" other than 1. Give rates for one unit.')
    return [
        Quote(f'"{code}"', code, _spell(rate), base, date, source) for code, rate in fields["rates"].items()
    ]


def _csv_quotes(text: str, delimiter: str) -> list[Quote] | None:
    """None when no row, split this way, is a header."""
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    rows = ([cell.strip() for cell in row] for row in reader)
    for header in rows:
        names = [re.sub(r"[\W_]", "", cell.lower()) for cell in header]
        at = {key: names.index(name) for key, known in _HEADINGS.items() for name in known if name in names}
        codes = {index: cell for index, cell in enumerate(header) if _CODE.fullmatch(cell)}
        is_list = "currency" in at and "rate" in at
        if is_list or ("date" in at and codes):
            break
    else:
        return None
    if is_list and {"unit", "units", "amount", "per"} & set(names):
        raise InputError("the rates file has a units column. Give each rate for one unit, and remove it.")
    quotes = []
    for row in rows:
        place = f"line {reader.line_num}"
        if sum(map(bool, row)) < 2 or row == header:
            continue
        if any(row[len(header) :]):
            raise InputError(f"{place} has more cells than the header. Put quotes around a rate like 1,25.")
        row += [""] * len(header)
        currency, rate, base, date, source = (row[at[key]] if key in at else "" for key in _HEADINGS)
        pairs = [(currency, rate)] if is_list else [(code, row[index]) for index, code in codes.items()]
        quotes += [Quote(place, code, value, base, date, source) for code, value in pairs]
    return quotes


def _read_quotes(path: Path) -> list[Quote]:
    if path.stat().st_size > _MOST_BYTES:
        raise InputError(f"{path.name} is larger than 20 MB. Keep only the days that you need.")
    try:
        text = path.read_text("utf-8-sig")
        if text.lstrip().startswith("{"):
            return _json_quotes(text)
        for delimiter in ",;\t|":
            if quotes := _csv_quotes(text, delimiter):
                return quotes
    except (UnicodeError, csv.Error):
        raise InputError(f"{path.name} is not a UTF-8 CSV or JSON file. Save it as CSV UTF-8.") from None
    raise InputError(f"{path.name} has no rates. It needs the columns date, base, currency and rate.")


def _iso_date(text: str) -> str | None:
    """None for a date that cannot be read, or can be read in two ways."""
    found = set()
    for layout in _DATE_FORMATS.split("|"):
        with suppress(ValueError):
            found.add(datetime.strptime(re.sub(r"[T ]\d\d?:.*", "", text), layout).date().isoformat())
        if found and layout.startswith("%Y"):
            break
    return found.pop() if len(found) == 1 else None


def _one_day(quotes: list[Quote], wanted: str | None) -> tuple[str, list[Quote]]:
    days = {written: _iso_date(written) for written in dict.fromkeys(quote.date for quote in quotes)}
    if len(days) == 1 and not wanted:
        return days[quotes[0].date] or quotes[0].date[:40], quotes
    if unclear := next((quote for quote in quotes if not days[quote.date]), None):
        raise InputError(f'the date "{unclear.date[:40]}" on {unclear.place} is unclear. Write YYYY-MM-DD.')
    known = sorted(filter(None, days.values()))
    limit = _iso_date(wanted) if wanted else known[-1]
    if not limit:
        raise InputError(f'--date "{wanted}" is unclear. Write YYYY-MM-DD.')
    day = max((day for day in known if day <= limit), default=None)
    if not day:
        raise InputError(f"there are no rates for {limit}: they start on {known[0]}. Give --rates a file.")
    return day, [quote for quote in quotes if days[quote.date] == day]


def _values(quotes: list[Quote]) -> dict[str, Decimal]:
    found = [readings(quote.rate) for quote in quotes]
    proven = {mark for options in found if len(options) == 1 for mark in options}
    values: dict[str, Decimal] = {}
    for quote, options in zip(quotes, found, strict=True):
        code, where = currency_code(quote.currency), f'the rate "{quote.rate[:40]}" on {quote.place}'
        if not _CODE.fullmatch(code):
            raise InputError(f'"{quote.currency[:40]}" on {quote.place} is not a three-letter currency code.')
        if len(set(options.values())) > 1:
            if len(proven) != 1:
                raise InputError(
                    f"{where} is ambiguous. Add a 0 to its decimals, or drop its thousands mark."
                )
            options = {mark: options[mark] for mark in proven}
        value = next(iter(options.values()), None)
        if value is None or value <= 0:
            raise InputError(f"{where} is not a positive number. Write it like 1.0850.")
        if values.setdefault(code, value) != value:
            raise InputError(f"{code} has two different rates, the second on {quote.place}. Keep one.")
    return values


def load_rates(path: Path, date: str | None, base: str | None) -> Rates:
    quotes = [quote for quote in _read_quotes(path) if quote.currency and quote.rate.upper() not in _NO_RATE]
    if not quotes:
        raise InputError(f"every rate in {path.name} is empty. Fill in the rate column.")
    day, quotes = _one_day(quotes, date)
    values = _values(quotes)
    bases = {currency_code(name) for name in (base, *(quote.base for quote in quotes)) if name}
    if len(bases) > 1:
        raise InputError(f"the rates have several bases ({', '.join(sorted(bases))}). Use one base currency.")
    is_ecb = path.name.startswith("eurofxref")
    chosen = bases.pop() if bases else next((code for code in values if values[code] == 1), None)
    chosen = chosen or ("EUR" if is_ecb else None)
    if not chosen:
        raise InputError(f"{path.name} names no base currency. If 1 EUR buys each rate, add --base EUR.")
    if values.setdefault(chosen, Decimal(1)) != 1:
        raise InputError(f"the base, {chosen}, has the rate {values[chosen]}, not 1. Check the base.")
    return Rates(values, chosen, day, " ".join(quotes[0].source.split())[:80])
