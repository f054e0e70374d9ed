from typing import Any

from .select import Poll, select_


def mend(module: Any) -> None:
    module.PollSelector._selector_cls = Poll
    module.SelectSelector._select = staticmethod(select_)
    module.DefaultSelector = module.PollSelector
