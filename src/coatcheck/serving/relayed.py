"""Work for a client, which is given up when the client hangs up."""

import asyncio
import threading
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import TypeVar

from starlette.responses import Response
from starlette.types import Receive, Scope, Send

from coatcheck.cancellation import cancelled_by
from coatcheck.errors import CancelledError

_T = TypeVar("_T")
Headers = list[tuple[bytes, bytes]]


async def while_connected(work: Awaitable[_T], receive: Receive) -> _T:
    """The work's result. If the client leaves first, this stops the work, in whichever
    thread it scans, and raises CancelledError. Read the request's body first."""
    has_left = threading.Event()
    with cancelled_by(has_left):
        task = asyncio.ensure_future(work)
    hang_up = asyncio.ensure_future(receive())
    try:
        await asyncio.wait([task, hang_up], return_when=asyncio.FIRST_COMPLETED)
    finally:
        has_left.set()
        task.cancel()
        hang_up.cancel()
        await asyncio.wait([task, hang_up])
    if task.cancelled():
        raise CancelledError("The client has left.")
    return task.result()


class Sender:
    def __init__(self, send: Send) -> None:
        self._send = send
        self.started = False

    async def start(self, status: int, headers: Headers) -> None:
        self.started = True
        start = {"type": "http.response.start", "status": status, "headers": headers}
        await self._send(start)

    async def write(self, body: bytes, *, last: bool = False) -> None:
        await self._send(
            {"type": "http.response.body", "body": body, "more_body": not last}
        )

    async def whole(self, status: int, headers: Headers, body: bytes) -> None:
        others = [header for header in headers if header[0] != b"content-length"]
        await self.start(status, [*others, (b"content-length", b"%d" % len(body))])
        await self.write(body, last=True)


class Relayed(Response):
    """A response that is made while the upstream answers."""

    def __init__(self, relay: Callable[[Sender], Awaitable[None]]) -> None:
        super().__init__()
        self._relay = relay

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        with suppress(CancelledError):
            await while_connected(self._relay(Sender(send)), receive)
