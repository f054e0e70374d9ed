import itertools
import os
import sys
from typing import Any

WORKSPACE = "/workspace"


def mend(pyplot: Any) -> None:
    def show(*_: object, **__: object) -> None:
        """There is no window, so each open figure becomes a PNG in the workspace."""
        for number in pyplot.get_fignums():
            names = (f"figure-{count}.png" for count in itertools.count(1))
            name = next(name for name in names if not os.path.exists(f"{WORKSPACE}/{name}"))
            pyplot.figure(number).savefig(f"{WORKSPACE}/{name}", bbox_inches="tight")
            print(f"The figure was saved as {name}.", file=sys.stderr)
            pyplot.close(number)

    # Pyodide's default backend draws on a page.
    pyplot.switch_backend("agg")
    pyplot.show = show
