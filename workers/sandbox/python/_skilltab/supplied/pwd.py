"""The sandbox's one user."""

import os
from typing import NamedTuple


class struct_passwd(NamedTuple):
    pw_name: str
    pw_passwd: str
    pw_uid: int
    pw_gid: int
    pw_gecos: str
    pw_dir: str
    pw_shell: str


_USER = struct_passwd("user", "x", os.getuid(), os.getgid(), "", "/home/user", "/bin/bash")


def getpwall() -> list[struct_passwd]:
    return [_USER]


def getpwuid(uid: int) -> struct_passwd:
    if uid != _USER.pw_uid:
        raise KeyError(f"getpwuid(): uid not found: {uid}")
    return _USER


def getpwnam(name: str) -> struct_passwd:
    if name != _USER.pw_name:
        raise KeyError(f"getpwnam(): name not found: {name!r}")
    return _USER
