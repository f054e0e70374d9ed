"""Errors as CPython on Linux shows them."""

import errno
import gc
import os
import sys
from types import TracebackType

from . import OWN_FILES, host

LINUX_ORDER = """
PERM NOENT SRCH INTR IO NXIO 2BIG NOEXEC BADF CHILD AGAIN NOMEM ACCES FAULT NOTBLK BUSY EXIST XDEV NODEV
NOTDIR ISDIR INVAL NFILE MFILE NOTTY TXTBSY FBIG NOSPC SPIPE ROFS MLINK PIPE
"""
LINUX_NUMBERS = {
    **{getattr(errno, f"E{name}"): number for number, name in enumerate(LINUX_ORDER.split(), 1)},
    errno.ENAMETOOLONG: 36,
    errno.ENOTEMPTY: 39,
    errno.ELOOP: 40,
}
IMMUTABLE_TYPE = 1 << 8
_describe = OSError.__str__


def describe(error: OSError) -> str:
    text, code = _describe(error), error.errno
    if isinstance(code, int) and code in LINUX_NUMBERS and error.strerror == os.strerror(code):
        return text.replace(f"[Errno {code}]", f"[Errno {LINUX_NUMBERS[code]}]", 1)
    return text


def use_linux_numbers() -> None:
    """Scripts print these errors, and WebAssembly's C library numbers them differently."""
    gc.get_referents(OSError.__dict__)[0]["__str__"] = describe
    # Only an assignment makes the C slots follow, and a built-in type refuses one.
    host.worker.toggleTypeFlag(id(OSError), IMMUTABLE_TYPE)
    OSError.__str__ = describe  # pyright: ignore[reportAttributeAccessIssue]
    host.worker.toggleTypeFlag(id(OSError), IMMUTABLE_TYPE)


def without_own_frames(trace: TracebackType | None) -> TracebackType | None:
    kept: list[TracebackType] = []
    while trace:
        if not trace.tb_frame.f_code.co_filename.startswith(OWN_FILES):
            kept.append(trace)
        trace = trace.tb_next
    for entry in reversed(kept):
        trace = TracebackType(trace, entry.tb_frame, entry.tb_lasti, entry.tb_lineno)
    return trace


def show_exception(kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
    import traceback

    seen: set[int] = set()
    linked: list[BaseException | None] = [error.with_traceback(trace)]
    for each in linked:
        if each is not None and id(each) not in seen:
            seen.add(id(each))
            each.__traceback__ = without_own_frames(each.__traceback__)
            linked += [each.__cause__, each.__context__]
            if isinstance(each, BaseExceptionGroup):
                linked += each.exceptions
    traceback.print_exception(error)


def report(error: BaseException) -> int:
    """Shows what ended the program, and gives its exit code."""
    if isinstance(error, SystemExit):
        if error.code is None or isinstance(error.code, int):
            return (error.code or 0) & 255
        print(error.code, file=sys.stderr)
        return 1
    sys.excepthook(type(error), error, without_own_frames(error.__traceback__))
    return 130 if isinstance(error, KeyboardInterrupt) else 1
