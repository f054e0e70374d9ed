"""The worker that this interpreter runs in. `host.ts` is the other side."""

import asyncio
import errno
from typing import Any

from _pyodide_core import can_run_sync, run_sync  # pyright: ignore[reportMissingImports]

# Set when the program starts, so a snapshot never holds it.
worker: Any = None
# The thread that runs now, as `tasks` knows it.
thread: Any = None


def can_wait() -> bool:
    return can_run_sync()


def require_waiting(purpose: str) -> None:
    if not can_run_sync():
        raise OSError(
            errno.ENOTSUP,
            f"{purpose} needs WebAssembly stack switching (JSPI), which this browser lacks. "
            "Use a current Chrome, Edge or Firefox",
        )


def wait(pending: Any, purpose: str = "Waiting") -> Any:
    """Gives the value of `pending.promise`. A bare promise would need Pyodide's event loop to be running."""
    global thread
    require_waiting(purpose)
    ensure_future, waiting, loop = asyncio.ensure_future, thread, asyncio.events._get_running_loop()

    def keep_promise(promise: Any) -> Any:
        asyncio.ensure_future = ensure_future
        return promise

    # `run_sync` calls this first, and would tie the promise to whichever event loop the script runs.
    asyncio.ensure_future = keep_promise
    try:
        return run_sync(pending.promise)
    finally:
        asyncio.ensure_future, thread = ensure_future, waiting
        asyncio.events._set_running_loop(loop)
