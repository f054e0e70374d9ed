"""Chooses wheels. Runs in a worker of the page's own; `resolve.ts` is the other side."""

import json
import sys

from .. import host
from .finder import given_site


def main() -> None:
    problem = json.load(sys.stdin)
    site = given_site()
    site.activate()
    from .provider import Unresolvable, solve

    try:
        if not host.can_wait():
            message = "This package needs WebAssembly stack switching (JSPI), which this browser lacks."
            raise Unresolvable("package-needs-jspi", message)
        result = solve(problem, site.ask)
    except Unresolvable as error:
        result = dict(zip(("code", "message"), error.args, strict=True))
    json.dump(result, sys.stdout)


if __name__ == "__main__":
    main()
