"""HTTP through the page, which asks for a grant and does the request. `requests.ts` is the other side."""

import io
import json
from http.client import parse_headers
from typing import Any, NamedTuple

from . import host


class Response(NamedTuple):
    status: int
    reason: str
    headers: list[tuple[str, str]]
    body: bytes


def fetch(method: str, url: str, headers: list[tuple[str, str]], body: bytes, timeout: Any) -> Response:
    """Raises `TimeoutError`, or another `OSError` with the page's message."""
    host.require_waiting("A network request")
    head = json.dumps({"method": method, "url": url, "headers": headers})
    timeout_ms = timeout * 1000 if isinstance(timeout, int | float) else None
    reply = host.wait(host.worker.fetch(head, body, timeout_ms))
    answer = json.loads(reply.head)
    if "code" in answer:
        raise (
            TimeoutError("timed out")
            if answer["code"] == "network-timeout"
            else ConnectionError(answer["message"])
        )
    received: bytes = reply.body.to_bytes()
    length = [] if method == "HEAD" else [("content-length", str(len(received)))]
    return Response(
        answer["status"], answer["statusText"], [*map(tuple, answer["headers"]), *length], received
    )


def join_chunks(stream: io.BytesIO) -> bytes | None:
    """None if the last chunk has not come yet."""
    chunks: list[bytes] = []
    while line := stream.readline():
        size = int(line.partition(b";")[0], 16)
        if size == 0:
            return b"".join(chunks)
        chunks.append(stream.read(size + 2)[:size])
    return None


class PageSocket:
    """Takes the place of a connection's socket, so that all of `http.client` above it works unchanged."""

    def __init__(self, scheme: str, hostname: str, port: int, timeout: Any) -> None:
        self._origin = f"{scheme}://{f'[{hostname}]' if ':' in hostname else hostname}:{port}"
        self._timeout = timeout
        self._head: tuple[str, str, Any] | None = None
        self._body = bytearray()
        self._response: Response | TimeoutError | None = None

    def sendall(self, data: bytes) -> None:
        """The request leaves with its last byte, since clients expect a failure to connect here."""
        if self._head is None:
            stream = io.BytesIO(data)
            method, target, _ = stream.readline().decode("latin-1").split(" ")
            self._head = (method, self._origin + target, parse_headers(stream))
            data = stream.read()
        self._body += data
        headers = self._head[2]
        if "chunked" not in headers.get("transfer-encoding", "").lower():
            if len(self._body) >= int(headers.get("content-length", 0)):
                self._send(bytes(self._body))
        elif self._body.endswith(b"0\r\n\r\n") and (body := join_chunks(io.BytesIO(self._body))) is not None:
            self._send(body)

    def _send(self, body: bytes) -> None:
        assert self._head
        method, url, headers = self._head
        try:
            self._response = fetch(method, url, headers.items(), body, self._timeout)
        except TimeoutError as error:
            self._response = error

    def makefile(self, *_: object, **__: object) -> io.BufferedReader:
        if not isinstance(self._response, Response):
            raise self._response or ConnectionError("The request's body is shorter than its Content-Length.")
        status, reason, headers, body = self._response
        lines = [f"HTTP/1.1 {status} {reason}", *map(": ".join, headers), "connection: close", "", ""]
        return io.BufferedReader(io.BytesIO("\r\n".join(lines).encode("latin-1", "replace") + body))

    def settimeout(self, timeout: Any) -> None:
        self._timeout = timeout

    def close(self) -> None:
        pass


def connect(connection: Any) -> None:
    scheme = "https" if connection.default_port == 443 else "http"
    connection.sock = PageSocket(scheme, connection.host, connection.port, connection.timeout)
