import os
import time
from typing import Any

from .. import host, tasks


def tzset() -> None:
    standard, summer, *names = host.worker.setTimeZone(os.environ.get("TZ"))
    time.__dict__.update(
        timezone=standard, altzone=summer, daylight=int(standard != summer), tzname=tuple(names)
    )


def mend(module: Any) -> None:
    module.sleep = tasks.sleep
    module.tzset = tzset
