from typing import Any


def connect(connection: Any) -> None:
    from .. import network

    network.connect(connection)


def mend(module: Any) -> None:
    module.HTTPConnection.connect = module.HTTPSConnection.connect = connect
