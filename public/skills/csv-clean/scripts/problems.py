"""Errors that the user can mend, and how they reach the terminal."""

import io
import sys
from collections.abc import Callable, Sequence


class InputError(Exception):
    """The message names the cause and the fix."""


def run(main: Callable[[], None]) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    try:
        main()
    except InputError as error:
        sys.exit(f"Error: {error}")
    except OSError as error:
        sys.exit(f"Error: cannot use {error.filename}: {error.strerror}. Check the file's name.")


def shorten(text: str, length: int = 30) -> str:
    text = " ".join(text.split())
    return text if len(text) <= length else text[: length - 1] + "…"


def some(items: Sequence[object], most: int = 3) -> str:
    shown = ", ".join(shorten(str(item), 40) for item in items[:most])
    return shown if len(items) <= most else f"{shown} and {len(items) - most:,} more"


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
