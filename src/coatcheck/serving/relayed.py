"""A response that is made while the upstream answers, and given up when the client hangs up."""

import asyncio
from collections.abc import Awaitable, Callable

from starlette.responses import Response
from starlette.types import Receive, Scope, Send

Headers = list[tuple[bytes, bytes]]


class Sender:
    def __init__(self, send: Send) -> None:
        self._send = send
        self.started = False

    async def start(self, status: int, headers: Headers) -> None:
        self.started = True
        await self._send(
            {"type": "http.response.start", "status": status, "headers": headers}
        )

    async def write(self, body: bytes, *, last: bool = False) -> None:
        await self._send(
            {"type": "http.response.body", "body": body, "more_body": not last}
        )

    async def whole(self, status: int, headers: Headers, body: bytes) -> None:
        await self.start(
            status,
            [
                *(each for each in headers if each[0] != b"content-length"),
                (b"content-length", b"%d" % len(body)),
            ],
        )
        await self.write(body, last=True)


class Relayed(Response):
    def __init__(self, relay: Callable[[Sender], Awaitable[None]]) -> None:
        super().__init__()
        self._relay = relay

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        work, hang_up = (
            asyncio.ensure_future(self._relay(Sender(send))),
            asyncio.ensure_future(receive()),
        )
        try:
            await asyncio.wait([work, hang_up], return_when=asyncio.FIRST_COMPLETED)
        finally:
            work.cancel()
            hang_up.cancel()
            await asyncio.wait([work, hang_up])
        if not work.cancelled():
            work.result()
