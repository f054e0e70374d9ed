"""Semaphores for `multiprocessing`, whose processes are threads here."""

from _skilltab import locks, tasks

RECURSIVE_MUTEX = 0


class SemLock(locks.Counter):
    SEM_VALUE_MAX = 2**31 - 1
    handle = 0
    name = None

    def __init__(self, kind: int, value: int, maxvalue: int, name: str, unlink: bool) -> None:
        super().__init__(value)
        self.kind, self.maxvalue = kind, maxvalue
        self._owner = self._depth = 0

    def acquire(self, block: bool = True, timeout: float | None = None) -> bool:
        if not (self.kind == RECURSIVE_MUTEX and self._is_mine()) and not self._take(block, timeout):
            return False
        self._owner = tasks.get_ident()
        self._depth += 1
        return True

    def release(self) -> None:
        if self.kind == RECURSIVE_MUTEX and not self._is_mine():
            raise AssertionError("attempt to release recursive lock not owned by thread")
        if self._value >= self.maxvalue:
            raise ValueError("semaphore or lock released too many times")
        self._depth -= 1
        if self.kind != RECURSIVE_MUTEX or not self._depth:
            self._give()

    __enter__ = acquire

    def __exit__(self, *_: object) -> None:
        self.release()

    def _is_mine(self) -> bool:
        return self._depth > 0 and self._owner == tasks.get_ident()

    def _count(self) -> int:
        return self._depth

    def _get_value(self) -> int:
        return self._value

    def _is_zero(self) -> bool:
        return not self._value


def sem_unlink(name: str) -> None:
    """These semaphores have no names."""
