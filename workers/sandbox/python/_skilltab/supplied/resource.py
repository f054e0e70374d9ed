"""Limits are remembered but not enforced: the sandbox has its own."""

import time
from typing import NamedTuple

from _skilltab import host

error = OSError
RLIM_INFINITY = -1
RLIMIT_CPU, RLIMIT_FSIZE, RLIMIT_DATA, RLIMIT_STACK, RLIMIT_CORE = range(5)
RLIMIT_RSS, RLIMIT_NPROC, RLIMIT_NOFILE, RLIMIT_MEMLOCK, RLIMIT_AS = range(5, 10)
RUSAGE_CHILDREN, RUSAGE_SELF = -1, 0

_limits = {RLIMIT_NOFILE: (4096, 4096)}


class struct_rusage(NamedTuple):
    ru_utime: float = 0.0
    ru_stime: float = 0.0
    ru_maxrss: int = 0


def getrlimit(resource: int) -> tuple[int, int]:
    return _limits.get(resource, (RLIM_INFINITY, RLIM_INFINITY))


def setrlimit(resource: int, limits: tuple[int, int]) -> None:
    _limits[resource] = limits


def getrusage(who: int) -> struct_rusage:
    if who != RUSAGE_SELF:
        return struct_rusage()
    return struct_rusage(ru_utime=time.process_time(), ru_maxrss=host.worker.heapBytes() // 1024)


def getpagesize() -> int:
    return 65536
