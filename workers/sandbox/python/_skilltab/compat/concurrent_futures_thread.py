from collections.abc import Callable
from concurrent.futures import Future
from typing import Any

from .. import host


def submit_now(self: Any, function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
    """For a browser without JSPI, where there are no threads."""
    if self._shutdown:
        raise RuntimeError("cannot schedule new futures after shutdown")
    if not hasattr(self, "_context"):
        self._context = self._create_worker_context()
        self._context.initialize()
    future: Future[Any] = Future()
    try:
        future.set_result(function(*args, **kwargs))
    except BaseException as error:
        future.set_exception(error)
    return future


def mend(module: Any) -> None:
    submit = module.ThreadPoolExecutor.submit
    module.ThreadPoolExecutor.submit = lambda *args, **kwargs: (submit if host.can_wait() else submit_now)(
        *args, **kwargs
    )
