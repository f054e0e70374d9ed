"""Reads one cell as a number or a date, in each of the ways that it could be meant."""

import re
import unicodedata
from datetime import date
from decimal import Decimal

_CURRENCY = (
    r"(?:US|CA|AU|NZ|HK|[CARS])?\$|[€£¥₹₩₽₺₪฿元円]|zł|Kč|kr\.?"
    r"|USD|EUR|GBP|JPY|CNY|RMB|CHF|CAD|AUD|HKD|INR|SEK|NOK|DKK|PLN|BRL|MXN|KRW|SGD|NZD|ZAR"
)
_PLAIN = re.compile(r"-?(?:0|[1-9][0-9]*)(?:\.([0-9]+))?")
_NUMBER = re.compile(
    rf"(?P<sign>[-+]?) ?(?P<before>{_CURRENCY})? ?(?P<inner>[-(]?)"
    r"(?P<digits>[.,]?[0-9](?:[0-9., ']*[0-9])?)(?P<power>[eE][-+][0-9]{1,2})?"
    rf"(?P<close>[-)]?) ?(?P<after>{_CURRENCY}|%)?"
)
_POINT = re.compile(r"(?:[0-9]*|[1-9][0-9]{0,2}(?:[, '][0-9]{2,3})*[, '][0-9]{3})(?:\.[0-9]+)?")
_SWAP_MARKS = str.maketrans(".,", ",.")
_DROP_GROUPS = str.maketrans("", "", ", '")
_LONGEST_VALUE = 60
_UNIT = re.compile(
    rf"[(\[（](\D{{1,12}})[)\]）]|({_CURRENCY}|%|°[CF]|[kcm]?m|[km]?g|m?[lL]|[ths]|min|pcs|[件个])"
)
_NARROW = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}

_MONTHS = "january february march april may june july august september october november december"
_MONTH_NUMBERS = {
    spelling: number
    for number, name in enumerate(_MONTHS.split(), 1)
    for spelling in (name, name[:3], name[:4])
}
_TIME = re.compile(r"(?:,? |t)(\d{1,2}):(\d\d)(:\d\d(?:\.\d+)?)? ?([ap]m)? ?(z|utc|[-+]\d\d:?\d\d)?$")
_WEEKDAY = re.compile(r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? ")
_YEAR_FIRST = re.compile(r"(\d{4}) ?[-/.年] ?(\d{1,2}) ?[-/.月] ?(\d{1,2})[日号]?")
_YEAR_LAST = re.compile(r"(\d{1,2})([-/.])(\d{1,2})\2(\d{4}|\d\d)")
_DAY = r"(?P<day>\d{1,2})(?:st|nd|rd|th|\.)?"
_NAMED_MONTH = [
    re.compile(rf"{_DAY}[- ](?P<month>[a-z]+)\.?,?[- ](?P<year>\d{{4}}|\d\d)"),
    re.compile(rf"(?P<month>[a-z]+)\.? {_DAY},? (?P<year>\d{{4}})"),
]


def _with_point(digits: str) -> Decimal | None:
    return Decimal(digits.translate(_DROP_GROUPS)) if _POINT.fullmatch(digits) else None


def read_number(text: str) -> tuple[Decimal | None, Decimal | None, str]:
    """The value with a decimal point, the value with a decimal comma, and the unit."""
    if len(text) > _LONGEST_VALUE:
        return None, None, ""
    plain = _PLAIN.fullmatch(text)
    if plain and len(plain[1] or "") != 3:
        value = Decimal(text)
        return value, None if plain[1] else value, ""

    text = unicodedata.normalize("NFKC", text).replace("−", "-").replace("’", "'").removeprefix("'")
    if text.startswith("(") and text.endswith(")"):
        text = "-" + text[1:-1].strip()
    match = _NUMBER.fullmatch(text)
    if not match:
        return None, None, ""
    signs = match["sign"] + match["inner"] + match["close"]
    if signs not in ("", "+", "-", "()"):
        return None, None, ""
    digits = match["digits"]
    if match["power"]:
        # Scientific notation has no thousands marks, so it has one reading.
        value = _with_point(digits.replace(",", "."))
        readings = [None if value is None else value.scaleb(int(match["power"][1:]))] * 2
    else:
        readings = [_with_point(digits), _with_point(digits.translate(_SWAP_MARKS))]
    if signs in ("-", "()"):
        readings = [value and value.copy_negate() for value in readings]
    return readings[0], readings[1], match["before"] or match["after"] or ""


def _iso(year: str, month: str | int, day: str, time: str) -> str | None:
    full_year = int(year) if len(year) == 4 else int(year) + (2000 if int(year) < 69 else 1900)
    try:
        return date(full_year, int(month), int(day)).isoformat() + time
    except ValueError:
        return None


def read_date(text: str) -> tuple[str | None, str | None, str]:
    """The ISO date read day first, the same read month first, and the year as it was written."""
    if len(text) > _LONGEST_VALUE:
        return None, None, ""
    text = _WEEKDAY.sub("", unicodedata.normalize("NFKC", text).lower())
    time = ""
    if clock := _TIME.search(text):
        hour = int(clock[1])
        if hour > (12 if clock[4] else 23) or int(clock[2]) > 59:
            return None, None, ""
        if clock[4]:
            hour = hour % 12 + (12 if clock[4] == "pm" else 0)
        zone = "Z" if clock[5] in ("z", "utc") else clock[5] or ""
        time = f" {hour:02}:{clock[2]}{clock[3] or ':00'}{zone}"
        text = text[: clock.start()]

    if match := _YEAR_FIRST.fullmatch(text):
        value = _iso(match[1], match[2], match[3], time)
        return value, value, match[1]
    if match := _YEAR_LAST.fullmatch(text):
        first, mark, second, year = match.groups()
        if mark == "." and len(year) == 2 and len(text) < 8:  # 1.2.10 is a version.
            return None, None, ""
        return _iso(year, second, first, time), _iso(year, first, second, time), year
    for pattern in _NAMED_MONTH:
        if (match := pattern.fullmatch(text)) and match["month"] in _MONTH_NUMBERS:
            value = _iso(match["year"], _MONTH_NUMBERS[match["month"]], match["day"], time)
            return value, value, match["year"]
    return None, None, ""


def read_unit(text: str) -> str:
    """The unit that a cell such as "kg" or "(per day)" names, if that is all it holds."""
    match = _UNIT.fullmatch(text)
    return (match[1] or match[2]) if match else ""


def fold(text: str) -> str:
    """The same for texts that differ only in case, in width, or in how an accent is stored."""
    return (
        text.lower() if text.isascii() else unicodedata.normalize("NFC", text.translate(_NARROW).casefold())
    )


def is_number(text: str) -> bool:
    return read_number(text)[:2] != (None, None)


def is_date(text: str) -> bool:
    return read_date(text)[:2] != (None, None)
