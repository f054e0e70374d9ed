"""Mends standard modules that do not work in WebAssembly, each when it is first imported.

A module here named as a standard one has a function `mend(module)`. Those that Pyodide leaves out are in
`../supplied`.
"""

import sys
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType
from typing import Any

from .. import OWN_FILES

MENDED = {
    "asyncio", "concurrent.futures.thread", "hashlib", "multiprocessing.context", "multiprocessing.pool",
    "os", "queue", "select", "selectors", "signal", "socket", "subprocess", "threading", "time", "webbrowser",
    "http.client", "httpx", "matplotlib.pyplot", "urllib3.connection",
}  # fmt: skip
SUPPLIED = {"_multiprocessing", "dbm", "grp", "pip", "pwd", "readline", "resource", "skilltab", "venv"}


def mend(name: str, module: ModuleType) -> None:
    import_module(f"{__name__}.{name.replace('.', '_')}").mend(module)


class MendingLoader:
    def __init__(self, loader: Any) -> None:
        self._loader = loader

    def __getattr__(self, name: str) -> Any:
        return getattr(self._loader, name)

    def exec_module(self, module: ModuleType) -> None:
        self._loader.exec_module(module)
        mend(module.__name__, module)


class MendingFinder:
    @staticmethod
    def find_spec(name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        if name not in MENDED:
            return None
        for finder in sys.meta_path[sys.meta_path.index(MendingFinder) + 1 :]:
            spec = finder.find_spec(name, path, target)
            if spec:
                # A script's own module of the same name is not ours to change.
                if not spec.has_location or str(spec.origin).startswith(("/lib/", "/usr/lib/")):
                    spec.loader = MendingLoader(spec.loader)  # pyright: ignore[reportAttributeAccessIssue]
                return spec
        return None


class SupplyingFinder:
    @staticmethod
    def find_spec(name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        return PathFinder.find_spec(name, [f"{OWN_FILES}supplied"]) if name in SUPPLIED else None


def install() -> None:
    sys.meta_path.insert(0, MendingFinder)
    sys.meta_path.append(SupplyingFinder)
    for name in sorted(MENDED & sys.modules.keys()):
        mend(name, sys.modules[name])
