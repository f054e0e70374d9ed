from typing import Any

from .. import host


def mend(module: Any) -> None:
    """Takes back what Pyodide changed. With `select` and `socketpair` mended, the stock loop works."""
    module.run = module.runners.run
    module.events._set_event_loop_policy(None)
    shut_down = module.BaseEventLoop.shutdown_default_executor

    async def shutdown_default_executor(self: Any, timeout: float | None = None) -> None:
        # That takes a thread, and without JSPI the executor has none to wait for.
        if host.can_wait():
            await shut_down(self, timeout)

    module.BaseEventLoop.shutdown_default_executor = shutdown_default_executor
