"""Currency names, minor units and written amounts."""

import re
import unicodedata
from decimal import ROUND_HALF_UP, Decimal

#: ISO 4217 minor units, for the currencies that do not have two.
_MINOR_UNITS = {
    0: "BIF CLP DJF GNF ISK JPY KMF KRW PYG RWF UGX UYI VND VUV XAF XOF XPF",
    3: "BHD IQD JOD KWD LYD OMR TND",
    4: "CLF UYW",
    # Metals, drawing rights and crypto-currencies have no minor unit in the standard.
    8: "XAG XAU XDR XPD XPT BTC ETH",
}
_NAMES = {
    "USD": "$ us$ dollar usdollar 美元 美金",
    "EUR": "€ euro 欧元",
    "GBP": "£ pound britishpound sterling 英镑",
    "JPY": "yen japaneseyen 円 日元",
    "CNY": "rmb yuan chineseyuan renminbi 人民币 元",
    "HKD": "hk$ hongkongdollar 港币 港元",
    "KRW": "₩ won 韩元",
    "INR": "₹ indianrupee 印度卢比",
    "CHF": "swissfranc 瑞士法郎",
    "CAD": "canadiandollar 加元",
    "AUD": "australiandollar 澳元",
    "SGD": "singaporedollar 新加坡元",
    "THB": "฿ baht 泰铢",
}
_CODES = {name: code for code, names in _NAMES.items() for name in names.split()}
_WITH_POINT = re.compile(
    r"[-+]?(?=.*[0-9])(?:[0-9]*|[1-9][0-9]{0,2}(?:[, '][0-9]{2,3})*[, '][0-9]{3})(?:\.[0-9]+)?"
)
_SCIENTIFIC = re.compile(r"-?[0-9](?:[.,][0-9]+)?[eE][-+]?[01]?[0-9]")
_MOST_DIGITS = 40


class InputError(Exception):
    """The message names the cause and the fix."""


def currency_code(text: str) -> str:
    name = "".join(unicodedata.normalize("NFKC", text).lower().split()).rstrip(".")
    return _CODES.get(name) or _CODES.get(name.removesuffix("s")) or name.upper()


def minor_units(code: str) -> int:
    return next((places for places, codes in _MINOR_UNITS.items() if code in codes.split()), 2)


def round_money(amount: Decimal, code: str) -> Decimal:
    # Adding zero turns -0.00 into 0.00.
    return amount.quantize(Decimal(1).scaleb(-minor_units(code)), ROUND_HALF_UP) + 0


def readings(text: str) -> dict[str, Decimal]:
    """What a number means with a decimal point and with a decimal comma, where it is valid."""
    text = unicodedata.normalize("NFKC", text).strip().replace("−", "-").replace("’", "'")
    if len(text) <= _MOST_DIGITS and _SCIENTIFIC.fullmatch(text):
        return dict.fromkeys(".,", Decimal(text.replace(",", ".")))
    spellings = {".": text, ",": text.translate(str.maketrans(".,", ",."))}
    return {
        mark: Decimal(re.sub("[, ']", "", spelling))
        for mark, spelling in spellings.items()
        if len(spelling) <= _MOST_DIGITS and _WITH_POINT.fullmatch(spelling)
    }


def read_amount(text: str, code: str) -> Decimal:
    found = readings(text.strip("$€£¥₹₩"))
    if not found:
        raise InputError(f'"{text[:50]}" is not an amount. Write up to 40 digits, such as 1234.50.')
    if "." in text and "." in found and minor_units(code) >= 3:
        return found["."]
    low, high = sorted([min(found.values()), max(found.values())], key=abs)
    if low != high:
        raise InputError(f'"{text}" is ambiguous. Write {high} for thousands, or {low}0 for a fraction.')
    return low
