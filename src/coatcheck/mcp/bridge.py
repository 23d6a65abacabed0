"""The gate as a stdio MCP server, in front of a URL."""

import asyncio
import contextlib
from collections.abc import Mapping

from coatcheck import statuses
from coatcheck.errors import CoatcheckError, UpstreamError
from coatcheck.mcp.remote import SESSION, VERSION, Remote, events_of, masked, mirrored
from coatcheck.mcp.stdio import GRACE_SECONDS, relay_input, write
from coatcheck.protocols import Json, Relay, error_for
from coatcheck.serving import Upstream


class Bridge:
    """Plays the HTTP client for a stdio one: the session, the mirrored headers, and the stream of notifications."""

    def __init__(self, relay: Relay, remote: Remote) -> None:
        self._relay, self._remote = relay, remote
        self._session: dict[str, str] = {}
        self._calls: dict[object, asyncio.Task[None]] = {}
        self._listening: asyncio.Task[None] | None = None

    async def run(self) -> None:
        await relay_input(self._relay, self._send)
        if self._calls:
            await asyncio.wait(self._calls.values(), timeout=GRACE_SECONDS)
        for task in filter(None, [self._listening, *self._calls.values()]):
            task.cancel()
        if SESSION in self._session:
            with contextlib.suppress(UpstreamError):
                async with self._remote.request("DELETE", self._session):
                    pass

    async def _send(self, message: Json) -> None:
        method = message.get("method")
        if method and "id" in message:
            call = self._calls[key := repr(message["id"])] = asyncio.create_task(
                self._post(message)
            )
            call.add_done_callback(lambda _: self._calls.pop(key, None))
            return
        if (
            method == "notifications/cancelled" and not self._session
        ):  # without a handshake, hanging up is how to cancel
            if cancelled := self._calls.get(
                repr(message.get("params", {}).get("requestId"))
            ):
                cancelled.cancel()
            return
        await self._post(message)
        if method == "notifications/initialized":
            self._listening = asyncio.create_task(self._listen())

    async def _post(self, message: Json) -> None:
        is_waiting, problem = (
            "method" in message and "id" in message,
            "Coatcheck: the MCP server ended its reply without an answer.",
        )
        try:
            async with self._remote.request(
                "POST", self._session | mirrored(self._relay, message, {}), message
            ) as response:
                if SESSION in response.headers:
                    self._session[SESSION] = response.headers[SESSION]
                async for event in events_of(response):
                    reply = (
                        await masked(self._relay, self._remote, event, self._session)
                        if event.data
                        else None
                    )
                    if reply and "method" not in reply:
                        if not is_waiting or "jsonrpc" not in reply:
                            raise UpstreamError(
                                f"The MCP server answered with HTTP status {response.status}."
                            )
                        is_waiting, reply["id"] = False, message["id"]
                        if message["method"] == "initialize" and "result" in reply:
                            self._session[VERSION] = reply["result"]["protocolVersion"]
                    write(reply)
        except Exception as error:
            problem = statuses.explained(error)[1]
        if is_waiting:
            write(error_for(message["id"], problem))

    async def _listen(self) -> None:
        while True:
            with contextlib.suppress(CoatcheckError):
                async with self._remote.request("GET", self._session) as response:
                    if not response.ok:
                        return
                    async for event in events_of(response):
                        write(
                            await masked(
                                self._relay, self._remote, event, self._session
                            )
                            if event.data
                            else None
                        )
            await asyncio.sleep(GRACE_SECONDS)


async def around_url(
    relay: Relay, url: str, headers: Mapping[str, str], patience: float
) -> None:
    client = Upstream(patience)
    try:
        await Bridge(relay, Remote(url, client, headers)).run()
    finally:
        await client.close()
