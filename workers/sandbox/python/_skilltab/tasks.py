"""Threads that take turns, each on a JSPI stack. `scheduler.ts` is the other side.

One runs until it waits, or until its slice is over and it reaches the end of a loop in the script's code.
"""

import _thread
import asyncio
import itertools
import opcode
import signal
import time
from collections.abc import Callable
from types import FrameType
from typing import Any

from . import OWN_FILES, host

# A real-time signal, which no script uses.
TICK = 63
JUMP_BACKWARD = opcode.opmap["JUMP_BACKWARD"]
# Pyodide's wrapper needs its event loop.
spin: Callable[[float], None] = getattr(time.sleep, "__wrapped__", time.sleep)


class Task:
    """A thread, with the methods of CPython's thread handle."""

    def __init__(self, ident: int = 0) -> None:
        self.ident = ident
        self.done = False
        self.killed = False
        self.joiners: list[Task] = []
        self.queue: list[Task] | None = None

    def is_done(self) -> bool:
        return self.done

    def _set_done(self) -> None:
        self.done = True
        wake(self.joiners)

    def join(self, timeout: float | None = None) -> None:
        wait(self.is_done, timeout, self.joiners)

    def kill(self) -> None:
        """It never runs again, and what it holds stays held."""
        self.killed = True
        self.leave_queue()
        self._set_done()

    def leave_queue(self) -> None:
        queue, self.queue = self.queue, None
        if queue:
            queue.remove(self)
            wake(queue[:1])


MAIN = host.thread = Task(_thread.get_ident())
_idents = itertools.count(MAIN.ident + 1)
_unstarted: dict[int, tuple[Task, Callable[[], object]]] = {}
_awaited_at_exit: set[Task] = set()
_ticks = itertools.count()
_is_ticking = False
_gives_way = False
# When the main thread is next interrupted, and with what.
alarm: tuple[float, Callable[[], None]] | None = None


def get_ident() -> int:
    return host.thread.ident


def wake(tasks: list[Task]) -> None:
    for task in tasks:
        host.worker.wake(task.ident)


def wait(ready: Callable[[], Any], timeout: float | None = None, queue: list[Task] | None = None) -> Any:
    """Lets others run until `ready()` gives something true, or the time is up. Gives its last result.

    It looks again when the `queue` is woken or, without one, when a pipe or a child changes.
    """
    deadline = None if timeout is None else time.monotonic() + timeout
    me: Task = host.thread
    if queue is not None:
        me.queue = queue
        queue.append(me)
    try:
        while not (result := ready()):
            now = time.monotonic()
            if deadline is not None and now >= deadline:
                break
            ends = [end for end in (deadline, alarm[0] if alarm and me is MAIN else None) if end is not None]
            _park(min(ends) - now if ends else None, queue is None)
        return result
    finally:
        me.leave_queue()


def sleep(seconds: float) -> None:
    if not seconds > 0:
        # It refuses what CPython refuses.
        spin(seconds)
        _park(0)
    else:
        wait(bool, seconds, [])


def give_way_if_due() -> None:
    """For calls that scripts poll in a loop."""
    if host.worker.isSliceOver():
        _park(0)


def _park(seconds: float | None, for_io: bool = False) -> None:
    me: Task = host.thread
    if host.can_wait():
        host.wait(host.worker.park(me.ident, None if seconds is None else seconds * 1000, for_io))
        while me.killed:
            host.wait(host.worker.park(me.ident, None, False))
    else:
        spin(60 if seconds is None else max(seconds, 0))
    _ring()


def _ring() -> None:
    global alarm
    if alarm and host.thread is MAIN and time.monotonic() >= alarm[0]:
        ring, alarm = alarm[1], None
        ring()


def set_alarm(due: tuple[float, Callable[[], None]] | None) -> None:
    global alarm
    alarm = due
    wake([MAIN])
    _start_ticks()


def take_turns() -> None:
    """From now on, even a loop that never waits lets other threads and programs run."""
    global _gives_way
    _gives_way = host.can_wait()
    _start_ticks()


def _start_ticks() -> None:
    global _is_ticking
    if not _is_ticking:
        _is_ticking = True
        signal.signal(TICK, _on_tick)
        host.worker.tick(TICK)


def _on_tick(_: int, frame: FrameType | None) -> None:
    if frame and not frame.f_code.co_filename.startswith(OWN_FILES):
        if not _gives_way:
            host.worker.extendSlice()
        # Anywhere else, C code may be halfway through something, such as a buffered write.
        elif frame.f_code.co_code[frame.f_lasti] == JUMP_BACKWARD:
            _park(0)
        _ring()
    # Ticks are counted in instructions; this keeps them from always landing on the same one of a loop.
    for _ in range(next(_ticks) % 7):
        pass


def start(function: Callable[[], object], handle: Task | None = None, daemon: bool = True) -> Task:
    try:
        host.require_waiting("A thread")
    except OSError as error:
        raise RuntimeError(f"can't start new thread. {error.strerror}") from None
    task = handle or Task()
    task.ident = next(_idents)
    _unstarted[task.ident] = task, function
    if not daemon:
        _awaited_at_exit.add(task)
    take_turns()
    host.worker.startThread(task.ident)
    return task


def run(ident: int) -> None:
    """Where each new stack starts."""
    task, function = _unstarted.pop(ident)
    host.thread = task
    enter_stack()
    try:
        if not task.killed:
            function()
    finally:
        _awaited_at_exit.discard(task)
        task._set_done()


def enter_stack() -> None:
    # Pyodide starts each stack with its own event loop running.
    asyncio.events._set_running_loop(None)
    host.worker.guardStack()


def join_all() -> None:
    while _awaited_at_exit:
        _awaited_at_exit.pop().join()
