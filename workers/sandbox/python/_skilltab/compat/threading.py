import _thread
import sys
from collections.abc import Callable
from typing import Any

from .. import errors, locks, tasks


def start_new_thread(function: Callable[..., object], args: tuple[Any, ...], kwargs: Any = None) -> int:
    def run() -> None:
        try:
            function(*args, **kwargs or {})
        except BaseException as error:
            errors.report(error)

    return tasks.start(run).ident


def excepthook(args: Any, /) -> None:
    if args.exc_type is not SystemExit:
        print(f"Exception in thread {args.thread.name}:", file=sys.stderr)
        errors.show_exception(args.exc_type, args.exc_value, args.exc_traceback)


def mend(module: Any) -> None:
    from _threading_local import local

    # The import system's locks come from here too.
    _thread.__dict__.update(
        allocate_lock=locks.Lock,
        LockType=locks.Lock,
        get_ident=tasks.get_ident,
        start_new_thread=start_new_thread,
    )
    vars(module).update(
        Lock=locks.Lock,
        _allocate_lock=locks.Lock,
        _CRLock=None,
        local=local,
        get_ident=tasks.get_ident,
        _ThreadHandle=tasks.Task,
        _make_thread_handle=tasks.Task,
        _start_joinable_thread=tasks.start,
        _thread_shutdown=tasks.join_all,
        _set_name=None,
        excepthook=excepthook,
        __excepthook__=excepthook,
    )
    module.main_thread()._os_thread_handle = tasks.MAIN
    if tempfile := sys.modules.get("tempfile"):
        tempfile.__dict__["_once_lock"] = locks.Lock()
