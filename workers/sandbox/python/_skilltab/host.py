"""The worker that this interpreter runs in. `host.ts` is the other side."""

from typing import Any

# Set when the program starts, so a snapshot never holds it.
worker: Any = None
