"""Locks that let another thread run, where the C library's would wait for ever."""

from . import host, tasks


class Counter:
    """Gives its units first come, first served, so a thread that releases and acquires starves nobody."""

    def __init__(self, value: int) -> None:
        self._value = value
        self._queue: list[tasks.Task] = []

    def _take(self, blocking: bool, timeout: float | None) -> bool:
        if not self._value or (blocking and self._queue):
            if not blocking:
                return False
            tasks.wait(lambda: self._value and self._queue[0] is host.thread, timeout, self._queue)
            if not self._value:
                return False
        self._value -= 1
        return True

    def _give(self) -> None:
        self._value += 1
        if self._queue:
            tasks.wake(self._queue[:1])


class Lock(Counter):
    def __init__(self) -> None:
        super().__init__(1)

    def acquire(self, blocking: bool = True, timeout: float = -1) -> bool:
        if timeout != -1 and not blocking:
            raise ValueError("can't specify a timeout for a non-blocking call")
        if timeout != -1 and timeout < 0:
            raise ValueError("timeout value must be a non-negative number")
        return self._take(blocking, None if timeout == -1 else timeout)

    def release(self) -> None:
        if self._value:
            raise RuntimeError("release unlocked lock")
        self._give()

    def locked(self) -> bool:
        return not self._value

    def __enter__(self) -> bool:
        return self._take(True, None)

    def __exit__(self, *_: object) -> None:
        self.release()

    def __reduce__(self) -> str:
        raise TypeError("cannot pickle '_thread.lock' object")

    _at_fork_reinit = __init__
