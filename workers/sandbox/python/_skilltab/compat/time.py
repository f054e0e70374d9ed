import os
import re
import time
from typing import Any

from .. import host, tasks

_strftime = time.strftime
DIRECTIVE = r"(?s)%([-_0^]*)(\d*[EO]?)(.)"
UNUSUAL = r"%(?![aAbBdHIjmMpSyY])"
# glibc's, by those of musl.
ALIASES = {"k": "_H", "l": "_I", "P": "p"}


def strftime(format: str, moment: Any = None, /) -> str:
    """musl gives an empty result for the whole format if it lacks one directive, such as `%l` or `%^b`."""
    fields = time.localtime() if moment is None else moment

    def fill(match: re.Match[str]) -> str:
        flags, width, letter = match.groups()
        own = ALIASES.get(letter, letter)
        text = _strftime(f"%{flags.replace('^', '')[-1:] or own[:-1]}{width}{own[-1]}", fields)
        if not text:
            return "" if letter in "zZ" else match[0]
        return text.lower() if letter == "P" else text.upper() if "^" in flags else text

    return re.sub(DIRECTIVE, fill, format) if re.search(UNUSUAL, format) else _strftime(format, fields)


def tzset() -> None:
    standard, summer, *names = host.worker.setTimeZone(os.environ.get("TZ"))
    time.__dict__.update(
        timezone=standard, altzone=summer, daylight=int(standard != summer), tzname=tuple(names)
    )


def mend(module: Any) -> None:
    module.sleep = tasks.sleep
    module.strftime = strftime
    module.thread_time = module.process_time
    module.tzset = tzset
