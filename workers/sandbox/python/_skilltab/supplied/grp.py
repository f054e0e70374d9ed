"""The sandbox's one group."""

import os
from typing import NamedTuple


class struct_group(NamedTuple):
    gr_name: str
    gr_passwd: str
    gr_gid: int
    gr_mem: list[str]


_GROUP = struct_group("user", "x", os.getgid(), [])


def getgrall() -> list[struct_group]:
    return [_GROUP]


def getgrgid(gid: int) -> struct_group:
    if gid != _GROUP.gr_gid:
        raise KeyError(f"getgrgid(): gid not found: {gid}")
    return _GROUP


def getgrnam(name: str) -> struct_group:
    if name != _GROUP.gr_name:
        raise KeyError(f"getgrnam(): name not found: {name!r}")
    return _GROUP
