"""A process is a thread here. What goes through queues, pipes and pools is pickled, as ever."""

import copy
import os
import signal
import sys
import threading
from multiprocessing import process
from typing import Any

from .. import errors

_main_process = process.current_process()


def current_process() -> Any:
    return getattr(threading.current_thread(), "process", _main_process)


class ThreadPopen:
    """What `multiprocessing.Process` needs of a started child."""

    def __init__(self, child: Any) -> None:
        from multiprocessing.connection import Connection

        self.returncode: int | None = None
        self.sentinel, alive = os.pipe()
        self._owned = [Connection(alive)]

        def inherited(value: Any) -> Any:
            # Each side closes its own ends of a pipe, and a plain container is not shared.
            if isinstance(value, Connection) and not value.closed:
                self._owned.append(Connection(os.dup(value.fileno()), value.readable, value.writable))
                return self._owned[-1]
            return copy.copy(value) if type(value) in (list, dict, set) else value

        # `start` deletes the target and its arguments from the original.
        twin = copy.copy(child)
        twin._args = tuple(map(inherited, child._args))
        twin._kwargs = {name: inherited(value) for name, value in child._kwargs.items()}
        twin._popen = self
        self._thread: Any = threading.Thread(target=self._run, args=(twin,), daemon=True)
        self._thread.process = twin
        self._thread.start()
        self.pid = self._thread.ident

    def _run(self, child: Any) -> None:
        self.pid = threading.get_ident()
        try:
            child.run()
            self._end(0)
        except BaseException as error:
            if not isinstance(error, SystemExit):
                print(f"Process {child.name}:", file=sys.stderr)
            self._end(errors.report(error))

    def _end(self, code: int) -> None:
        self.returncode = code
        for connection in self._owned:
            connection.close()

    def _stop(self, number: int) -> None:
        if self.returncode is None:
            self._thread._os_thread_handle.kill()
            self._end(-number)

    def poll(self, flag: int = 0) -> int | None:
        return self.returncode

    def wait(self, timeout: float | None = None) -> int | None:
        self._thread.join(timeout)
        return self.returncode

    def interrupt(self) -> None:
        self._stop(signal.SIGINT)

    def terminate(self) -> None:
        self._stop(signal.SIGTERM)

    def kill(self) -> None:
        self._stop(signal.SIGKILL)

    def close(self) -> None:
        if self.sentinel >= 0:
            os.close(self.sentinel)
            self.sentinel = -1

    __del__ = close


_shared: dict[int, Any] = {}


def share(value: Any) -> Any:
    _shared[id(value)] = value
    return shared, (id(value),)


def shared(key: int) -> Any:
    return _shared[key]


class Manager:
    """Threads share memory, so no server is needed."""

    def __getattr__(self, name: str) -> Any:
        import queue
        from multiprocessing import dummy, managers

        kinds = {"dict": dict, "list": list, "Queue": queue.Queue, "Value": vars(managers)["Value"]}
        kind = kinds.get(name) or getattr(threading, "_PyRLock" if name == "RLock" else name, None)
        base: Any = kind or getattr(dummy, name)
        # It stays the same object when it is pickled for a worker.
        return type(name, (base,), {"__reduce_ex__": lambda value, _: share(value)})

    def __enter__(self) -> "Manager":
        return self

    def shutdown(self, *_: object) -> None:
        pass

    __exit__ = shutdown


def mend(module: Any) -> None:
    process.current_process = current_process
    module.BaseContext.current_process = staticmethod(current_process)
    module.BaseContext.Manager = lambda self: Manager()
    for kind in (module.Process, module.ForkProcess, module.SpawnProcess, module.ForkServerProcess):
        kind._Popen = staticmethod(ThreadPopen)
