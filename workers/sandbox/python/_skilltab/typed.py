"""Calls a typed script's execute(params), for workers/sandbox/typed.ts."""

import json
import logging
import os
import sys
from collections.abc import Coroutine
from types import CodeType, ModuleType


def call(code: CodeType, module: ModuleType, mark: str) -> None:
    params = json.load(sys.stdin)
    # Under another name, so that the script's `if __name__ == "__main__"` stays shut.
    module.__name__ = "__skill__"
    sys.modules[module.__name__] = module
    logging.root.setLevel(logging.INFO)
    exec(code, module.__dict__)
    logging.basicConfig(format="%(levelname)s %(message)s")

    execute = getattr(module, "execute", None)
    if not callable(execute):
        raise SystemExit("The script must define execute(params).")
    result = execute(params)
    if isinstance(result, Coroutine):
        import asyncio

        result = asyncio.run(result)
    try:
        line = json.dumps(result, ensure_ascii=False, allow_nan=False) + "\n"
    except (TypeError, ValueError) as error:
        raise SystemExit(f"What execute returned is not JSON: {error}") from None
    os.write(1, mark.encode())
    os.write(1, line.encode(errors="backslashreplace"))
