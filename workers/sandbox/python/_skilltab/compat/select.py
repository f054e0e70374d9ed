import select
from collections.abc import Iterable
from typing import Any

from .. import tasks

_poll = select.poll


class Poll:
    def __init__(self) -> None:
        self._poll = _poll()

    def __getattr__(self, name: str) -> Any:
        return getattr(self._poll, name)

    def poll(self, timeout: float | None = None, /) -> list[tuple[int, int]]:
        tasks.give_way_if_due()
        return tasks.wait(
            lambda: self._poll.poll(0), None if timeout is None or timeout < 0 else timeout / 1000
        )


def select_(
    readers: Iterable[Any], writers: Iterable[Any], _: Iterable[Any], timeout: float | None = None, /
) -> tuple[list[Any], list[Any], list[Any]]:
    def ready(files: list[Any], event: int) -> list[Any]:
        return [file for file in files if (one := _poll()).register(file, event) or one.poll(0)]

    def look() -> tuple[list[Any], list[Any], list[Any]] | None:
        found = ready(reading, select.POLLIN), ready(writing, select.POLLOUT), []
        return found if any(found) else None

    reading, writing = list(readers), list(writers)
    tasks.give_way_if_due()
    return tasks.wait(look, timeout) or ([], [], [])


def mend(module: Any) -> None:
    module.poll = Poll
    module.select = select_
