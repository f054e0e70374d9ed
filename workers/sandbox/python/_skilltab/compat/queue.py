from typing import Any


def mend(module: Any) -> None:
    # The C version waits on a C lock.
    module.SimpleQueue = module._PySimpleQueue
