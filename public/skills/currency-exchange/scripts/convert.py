"""Convert money between currencies with dated reference rates."""

import argparse
import io
import sys
from decimal import Context, getcontext
from pathlib import Path

from money import InputError, currency_code, read_amount, round_money
from rates import load_rates

_BUNDLED_RATES = Path(__file__).parent.parent / "assets" / "rates.csv"


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("amount", help="the amount, such as 1234.50")
    parser.add_argument("source", help="code of the currency that the amount is in, such as USD")
    parser.add_argument("targets", nargs="+", help="codes of the currencies to convert to, such as EUR")
    parser.add_argument("--rates", type=Path, help="a CSV or JSON rates file (default: bundled ECB rates)")
    parser.add_argument("--date", help="use the last rates on or before this day, written YYYY-MM-DD")
    parser.add_argument("--base", help="the currency of which one unit buys each rate, if the file omits it")
    return parser.parse_args()


def main() -> None:
    args = parse_arguments()
    # Enough for the longest amount times the longest rate, so that only the result is rounded.
    getcontext().prec = 200
    source = currency_code(args.source)
    words = [word.strip() for target in args.targets for word in target.split(",")]
    targets = [currency_code(word) for word in words if word.lower() not in ("", "to", "in", "into", "and")]
    if not targets:
        raise InputError("name the currency to convert to, as in: 100 USD EUR.")
    amount = read_amount(args.amount, source)
    rates = load_rates(args.rates or _BUNDLED_RATES, args.date, args.base)
    for code in (source, *targets):
        if code not in rates.per_base:
            raise InputError(
                f'there is no rate for "{code[:20]}". Use one of {" ".join(sorted(rates.per_base))}, '
                "or give --rates a file that has it."
            )

    for target in targets:
        result = round_money(amount * rates.per_base[target] / rates.per_base[source], target)
        rate = Context(prec=6).divide(rates.per_base[target], rates.per_base[source]).normalize()
        print(f"{amount:,f} {source} = {result:,f} {target} (1 {source} = {rate:f} {target})")
    origin = ", ".join(filter(None, [rates.source, args.rates and args.rates.name]))
    when = f"Rates of {rates.date}" if rates.date else "Undated rates"
    print(f"{when}, base {rates.base}. Source: {origin}. They are not live and include no fees.")


if __name__ == "__main__":
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    try:
        main()
    except InputError as error:
        sys.exit(f"Error: {error}")
    except OSError as error:
        sys.exit(f"Error: cannot read {error.filename}: {error.strerror}. Check the name given to --rates.")
