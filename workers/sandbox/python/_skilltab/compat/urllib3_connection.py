import sys
from types import ModuleType
from typing import Any

from .. import network


def connect(connection: Any) -> None:
    network.connect(connection)
    # By the browser.
    connection.is_verified = True


def mend(module: Any) -> None:
    module.HTTPConnection.connect = module.HTTPSConnection.connect = connect
    module.HTTPConnection.is_connected = property(lambda _: False)
    # urllib3's own browser support calls fetch, which the sandbox forbids.
    unused = sys.modules["urllib3.contrib.emscripten"] = ModuleType("urllib3.contrib.emscripten")
    unused.__dict__["inject_into_urllib3"] = lambda: None
