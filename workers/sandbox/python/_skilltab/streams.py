"""Reading a pipe that another thread or program is still writing."""

import io
import os
import posix
from typing import Any

from . import host, tasks


def until_readable(descriptor: int) -> None:
    if not host.worker.isReadable(descriptor) and os.get_blocking(descriptor):
        tasks.wait(lambda: host.worker.isReadable(descriptor))


def read(descriptor: int, length: int, /) -> bytes:
    until_readable(descriptor)
    return posix.read(descriptor, length)


def pipe(*, duplex: bool = False) -> tuple[int, int]:
    first, second = host.worker.pipe(duplex)
    return first, second


class PipeReader(io.FileIO):
    def readinto(self, buffer: Any, /) -> int:
        until_readable(self.fileno())
        return super().readinto(buffer)

    read = io.RawIOBase.read  # pyright: ignore[reportAssignmentType]
    readall = io.RawIOBase.readall


def open_descriptor(descriptor: int, mode: str = "r", buffering: int = -1, *args: Any, **options: Any) -> Any:
    """`os.fdopen`, whose reads of a pipe wait."""
    if set(mode) - set("rbt") or not isinstance(descriptor, int) or not host.worker.isPipe(descriptor):
        return open(descriptor, mode, buffering, *args, **options)
    raw = PipeReader(descriptor, closefd=options.pop("closefd", True))
    if buffering == 0:
        return raw
    return (
        io.BufferedReader(raw) if "b" in mode else io.TextIOWrapper(io.BufferedReader(raw), *args, **options)
    )
