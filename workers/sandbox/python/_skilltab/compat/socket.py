import errno
import os
import socket
from typing import Any, NoReturn

from .. import streams

NO_NETWORK = "There is no network for sockets in this sandbox, which runs in a browser tab"


def refuse(*_: object) -> NoReturn:
    raise OSError(errno.ENETUNREACH, NO_NETWORK)


def refuse_lookup(*_: object, **__: object) -> NoReturn:
    raise socket.gaierror(socket.EAI_NONAME, NO_NETWORK)


class PairedSocket:
    """As much of a socket as asyncio and multiprocessing use of a pair."""

    def __init__(self, descriptor: int) -> None:
        self._descriptor = descriptor

    def fileno(self) -> int:
        return self._descriptor

    def setblocking(self, flag: bool) -> None:
        os.set_blocking(self._descriptor, flag)

    def recv(self, length: int) -> bytes:
        return os.read(self._descriptor, length)

    def send(self, data: bytes) -> int:
        return os.write(self._descriptor, data)

    sendall = send

    def detach(self) -> int:
        descriptor, self._descriptor = self._descriptor, -1
        return descriptor

    def close(self) -> None:
        if self._descriptor >= 0:
            os.close(self.detach())


def mend(module: Any) -> None:
    for name in ("connect", "bind", "listen", "sendto"):
        setattr(module.socket, name, refuse)
    module.socket.connect_ex = lambda self, address: errno.ENETUNREACH
    for name in ("getaddrinfo", "gethostbyname", "gethostbyname_ex", "gethostbyaddr"):
        setattr(module, name, refuse_lookup)
    module.socketpair = lambda *_: tuple(map(PairedSocket, streams.pipe(duplex=True)))
