import io
import os
from types import SimpleNamespace
from typing import Any

from .. import children, streams


def execute_child(self: Any, args: Any, executable: Any, *settings: Any) -> None:
    _preexec, _close_fds, _pass_fds, cwd, env, _startupinfo, _flags, shell = settings[:8]
    stdin, _, _, stdout, _, stderr = pipes = settings[8:14]
    argv = [args] if isinstance(args, (str, bytes, os.PathLike)) else list(args)
    if shell:
        argv = ["/bin/sh", "-c", *argv]
    descriptors = [own if given == -1 else given for own, given in enumerate((stdin, stdout, stderr))]
    self.pid = children.start([executable or argv[0], *argv[1:]], env, cwd, descriptors)
    self._child_created = True
    self._close_pipe_fds(*pipes)


def mend(module: Any) -> None:
    module._can_fork_exec = True
    module.Popen._execute_child = execute_child
    module.io = SimpleNamespace(**{**vars(io), "open": streams.open_descriptor})
    # Writing never waits, so there is no reason to do it in small pieces.
    module._PIPE_BUF = 1024 * 1024
    module._del_safe.waitpid = children.waitpid
    for name in ("waitstatus_to_exitcode", "WIFSTOPPED", "WSTOPSIG", "WNOHANG"):
        setattr(module._del_safe, name, getattr(os, name))
