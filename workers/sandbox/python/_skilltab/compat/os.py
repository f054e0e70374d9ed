import errno
import os
import posix
import sys
from collections.abc import Mapping, Sequence
from typing import Any, NoReturn

from .. import children, host, streams

USER_ID = 1000


def system(command: Any) -> int:
    return children.waitpid(children.start(["/bin/sh", "-c", command]), 0)[1]


def execve(path: Any, argv: Sequence[Any], env: Mapping[Any, Any] | None = None) -> NoReturn:
    # Unlike `subprocess`, this looks on no PATH: `execvp` does that.
    program = os.path.join(".", os.fsdecode(path))
    code = os.waitstatus_to_exitcode(children.waitpid(children.start([program, *argv[1:]], env), 0)[1])
    os._exit(code if code >= 0 else 128 - code)


def kill(pid: int, number: int, /) -> None:
    if pid not in (0, os.getpid()):
        children.kill(abs(pid), number)
    elif number:
        from .signal import raise_signal

        raise_signal(number)


def fork() -> NoReturn:
    raise OSError(errno.ENOSYS, "os.fork cannot work in a browser. Use subprocess or multiprocessing")


def link(src: Any, dst: Any, *, follow_symlinks: bool = True) -> None:
    """A copy, since files here have one name. It still fails if `dst` exists, which scripts lock with."""
    with open(src, "rb") as source, open(dst, "xb") as target:
        target.write(source.read())
    os.chmod(dst, os.stat(src).st_mode)


def mend(module: Any) -> None:
    for name in ("getuid", "geteuid", "getgid", "getegid"):
        setattr(module, name, lambda: USER_ID)
    vars(module).update(
        system=system,
        execv=execve,
        execve=execve,
        fork=fork,
        waitpid=children.waitpid,
        wait=lambda: children.waitpid(-1, 0),
        kill=kill,
        killpg=kill,
        getpid=lambda: host.worker.pid if host.worker else posix.getpid(),
        getpgid=lambda pid: pid or os.getpid(),
        getgroups=lambda: [USER_ID],
        sched_getaffinity=lambda pid: {0},
        nice=lambda increment: increment,
        link=link,
        pipe=streams.pipe,
        read=streams.read,
        fdopen=streams.open_descriptor,
    )
    # It was imported while there was no `os.link`.
    if pathlib := sys.modules.get("pathlib"):
        pathlib.Path.hardlink_to = lambda self, target: link(target, self)
