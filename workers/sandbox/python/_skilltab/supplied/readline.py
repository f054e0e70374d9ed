"""Scripts import this for line editing, which does nothing without a terminal."""

from collections.abc import Callable


def __getattr__(name: str) -> Callable[..., None]:
    if name.startswith(("set_", "parse_", "add_", "read_", "write_", "clear_")):
        return lambda *args: None
    raise AttributeError(f"module 'readline' has no attribute {name!r}")
