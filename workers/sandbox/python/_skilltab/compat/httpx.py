import asyncio
from typing import Any

from .. import network


def mend(httpx: Any) -> None:
    def send(request: Any, body: bytes) -> Any:
        timeout = request.extensions.get("timeout", {}).get("read")
        try:
            reply = network.fetch(
                request.method, str(request.url), request.headers.multi_items(), body, timeout
            )
        except TimeoutError as error:
            raise httpx.ReadTimeout(str(error), request=request) from error
        except OSError as error:
            raise httpx.ConnectError(str(error), request=request) from error
        headers = [(name, value.encode("latin-1", "replace")) for name, value in reply.headers]
        return httpx.Response(reply.status, headers=headers, stream=httpx.ByteStream(reply.body))

    async def send_async(_: object, request: Any) -> Any:
        return await asyncio.to_thread(send, request, await request.aread())

    # In place, since Pyodide's build and PyPI's keep these classes in different modules.
    for transport, base, names in (
        (httpx._client.HTTPTransport, httpx.BaseTransport, ("__enter__", "__exit__", "close")),
        (httpx._client.AsyncHTTPTransport, httpx.AsyncBaseTransport, ("__aenter__", "__aexit__", "aclose")),
    ):
        transport.__init__ = lambda *_, **__: None
        for name in names:
            setattr(transport, name, getattr(base, name))
    httpx._client.HTTPTransport.handle_request = lambda _, request: send(request, request.read())
    httpx._client.AsyncHTTPTransport.handle_async_request = send_async
