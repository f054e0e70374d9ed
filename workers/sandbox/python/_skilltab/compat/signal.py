import _signal  # pyright: ignore[reportMissingImports]
import os
import signal
import time
from typing import Any

from .. import tasks

HARMLESS = {signal.SIGCHLD, signal.SIGCONT, signal.SIGURG, signal.SIGWINCH}
_interval = 0.0


def raise_signal(number: int, /) -> None:
    if signal.getsignal(number) in (signal.SIG_DFL, None) and number not in HARMLESS:
        os._exit(128 + number)
    _signal.raise_signal(number)


def getitimer(which: int, /) -> tuple[float, float]:
    return (max(tasks.alarm[0] - time.monotonic(), 1e-6), _interval) if tasks.alarm else (0.0, 0.0)


def setitimer(which: int, seconds: float, interval: float = 0.0, /) -> tuple[float, float]:
    global _interval

    def ring() -> None:
        setitimer(which, interval, interval)
        raise_signal(signal.SIGALRM)

    before, _interval = getitimer(which), interval
    tasks.set_alarm((time.monotonic() + seconds, ring) if seconds else None)
    return before


def alarm(seconds: int, /) -> int:
    left = setitimer(0, seconds)[0]
    return max(round(left), 1) if left else 0


def mend(module: Any) -> None:
    vars(module).update(
        raise_signal=raise_signal,
        alarm=alarm,
        setitimer=setitimer,
        getitimer=getitimer,
        ITIMER_REAL=0,
        siginterrupt=lambda number, flag: None,
    )
