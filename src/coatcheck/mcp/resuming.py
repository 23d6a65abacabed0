"""Follows a stream of events across connections, as an HTTP client must."""

import asyncio
import time
from collections.abc import Callable, Mapping

from coatcheck.errors import CoatcheckError, UpstreamError
from coatcheck.mcp.messages import is_response
from coatcheck.mcp.remote import EVENT_STREAM, LAST_EVENT_HEADER, no_answer
from coatcheck.mcp.session import Reply, Session
from coatcheck.protocols import Frame, Json, modern_version

_DEFAULT_DELAY = 1.0
_SHORTEST_DELAY = 0.05
_MOST_FAILURES = 3  # in a row, to resume a call

Deliver = Callable[[Json | None], None]


class Position:
    """How far a stream has been read, and when to ask for the rest."""

    def __init__(self) -> None:
        self.event_id: str | None = None
        self.delay = _DEFAULT_DELAY
        self.heard_at = time.monotonic()

    def advance(self, frame: Frame) -> None:
        """Takes note of a frame that has arrived."""
        self.heard_at = time.monotonic()
        if frame.id:
            self.event_id = frame.id.decode(errors="replace")
        if frame.retry is not None:
            self.delay = max(frame.retry / 1000, _SHORTEST_DELAY)

    def headers(self) -> dict[str, str]:
        """Those of a GET that goes on from here."""
        return {LAST_EVENT_HEADER: self.event_id} if self.event_id else {}


class Call:
    """One request, whose messages are delivered up to and with its response."""

    def __init__(
        self, session: Session, request: Json, deliver: Deliver, timeout: float
    ) -> None:
        self._session = session
        self._request = request
        self._deliver = deliver
        self._timeout = timeout
        self._position = Position()
        self._is_answered = False
        self._is_resumable = not modern_version(request)

    async def run(self, headers: Mapping[str, str]) -> None:
        """Raises if no response can be had. A request that ran is not sent again."""
        await self._read("POST", headers, self._request)
        failure_count = 0
        while not self._is_answered:
            await self._wait_to_resume(failure_count)
            event_id = self._position.event_id
            failure = await self._read("GET", self._position.headers())
            if failure is None or event_id != self._position.event_id:
                failure_count = 0
                continue
            failure_count += 1
            if failure_count == _MOST_FAILURES:
                raise UpstreamError(
                    f"The reply to this call, which may have run, is lost. {failure}"
                )

    async def _wait_to_resume(self, failure_count: int) -> None:
        if time.monotonic() - self._position.heard_at >= self._timeout:
            raise UpstreamError(
                f"The MCP server was silent for {self._timeout:g} seconds "
                "(upstream_timeout). The call may have run."
            )
        await asyncio.sleep(self._position.delay + failure_count * _DEFAULT_DELAY)

    async def _read(
        self, method: str, headers: Mapping[str, str], message: Json | None = None
    ) -> UpstreamError | None:
        """Reads one connection. Returns its failure, if resuming may mend that."""
        try:
            async with self._session.request(method, headers, message) as reply:
                await self._deliver_all(reply)
        except UpstreamError as failure:
            if not self._can_resume():
                raise
            return failure
        return None

    def _can_resume(self) -> bool:
        return self._is_resumable and self._position.event_id is not None

    async def _deliver_all(self, reply: Reply) -> None:
        if self._position.event_id and not _is_stream(reply):
            raise no_answer(reply.response)
        async for frame in self._session.frames(reply):
            self._position.advance(frame)
            if frame.data:
                await self._deliver_one(reply, frame.data)
            if self._is_answered:
                return
        if not self._can_resume():
            raise no_answer(reply.response)

    async def _deliver_one(self, reply: Reply, data: bytes) -> None:
        try:
            message = await self._session.masked(reply, data, self._request)
        except UpstreamError:
            self._is_resumable = False  # that may have been the response
            raise
        self._deliver(message)
        self._is_answered = is_response(message)


async def listen(session: Session, deliver: Deliver) -> None:
    """Delivers the messages that belong to no call, until it is cancelled."""
    position = Position()
    while True:
        try:
            await _listen_once(session, position, deliver)
        except CoatcheckError:
            await asyncio.sleep(_DEFAULT_DELAY)  # the server may be restarting
        await asyncio.sleep(position.delay)


async def _listen_once(session: Session, position: Position, deliver: Deliver) -> None:
    async with session.request("GET", position.headers()) as reply:
        if _is_stream(reply):
            async for frame in session.frames(reply):
                position.advance(frame)
                if frame.data:
                    deliver(await session.masked(reply, frame.data, None))
            return
    status = reply.response.status
    if status >= 500 or status in (408, 409, 429):
        raise no_answer(reply.response)
    if position.event_id:
        position.event_id = None  # the server may have forgotten it
    else:
        await session.wait_for_renewal(reply)


def _is_stream(reply: Reply) -> bool:
    return reply.response.ok and reply.response.content_type == EVENT_STREAM
