"""Starting other programs. `children.ts` is the other side."""

import errno
import json
import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from . import host, tasks

_unreaped: set[int] = set()


def os_error(code: int, *filename: Any) -> OSError:
    return OSError(code, os.strerror(code), *filename)


def find_program(name: str, env: Mapping[Any, Any] | None, cwd: str) -> str:
    if "/" in name:
        if os.path.isdir(os.path.join(cwd, name)):
            raise os_error(errno.EACCES, name)
        if os.path.isfile(os.path.join(cwd, name)) or host.worker.findScript(name, cwd):
            return name
    else:
        for folder in os.get_exec_path(env):
            if os.path.isfile(path := os.path.join(cwd, folder, name)):
                return path
    raise os_error(errno.ENOENT, name)


def start(
    argv: Iterable[Any],
    env: Mapping[Any, Any] | None = None,
    cwd: Any = None,
    descriptors: Sequence[int] = (0, 1, 2),
) -> int:
    """Gives the new child's pid."""
    words = [os.fsdecode(word) for word in argv]
    variables = {os.fsdecode(k): os.fsdecode(v) for k, v in (os.environ if env is None else env).items()}
    if any("\0" in word for word in words):
        raise ValueError("embedded null byte")
    if cwd is not None and not os.path.isdir(cwd):
        raise os_error(errno.ENOTDIR if os.path.exists(cwd) else errno.ENOENT, cwd)
    folder = os.path.realpath(os.fsdecode(cwd or "."))
    words[0] = find_program(words[0], env, folder)
    host.require_waiting("Starting another program")
    for descriptor in descriptors:
        os.fstat(descriptor)
    launch = {"argv": words, "env": variables, "cwd": folder, "descriptors": descriptors}
    pid = host.worker.startChild(json.dumps(launch))
    _unreaped.add(pid)
    return pid


def waitpid(pid: int, options: int, /) -> tuple[int, int]:
    def ended() -> int | None:
        candidates = _unreaped & {pid} if pid > 0 else _unreaped
        if not candidates:
            raise os_error(errno.ECHILD)
        return next((child for child in candidates if host.worker.exitCodeOf(child) is not None), None)

    if options & os.WNOHANG:
        tasks.give_way_if_due()
    child = tasks.wait(ended, 0 if options & os.WNOHANG else None)
    if not child:
        return 0, 0
    _unreaped.remove(child)
    code = host.worker.exitCodeOf(child)
    return child, -code if code < 0 else code << 8


def kill(pid: int, signal: int) -> None:
    if pid not in _unreaped:
        raise os_error(errno.ESRCH)
    if signal:
        host.worker.killChild(pid, int(signal))
