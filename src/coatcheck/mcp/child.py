"""The gate as a stdio MCP server, in front of a command."""

import asyncio
import sys
from asyncio.subprocess import Process
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

from coatcheck import statuses
from coatcheck.errors import InputError, UpstreamError
from coatcheck.mcp import process
from coatcheck.mcp.messages import (
    CANCELLED,
    id_key,
    is_request,
    is_response,
    parameter,
)
from coatcheck.mcp.signals import STOP_SECONDS, exit_on_signal
from coatcheck.mcp.stdio import GRACE_SECONDS, log, relay_input, write
from coatcheck.protocols import (
    MAX_BODY,
    Json,
    Relay,
    encode_json,
    error_for,
    parse_object,
)

_STOPPED = "Coatcheck: the MCP server stopped before it answered."


class Child:
    """Relays between the client and a server that runs as a child process."""

    def __init__(
        self, relay: Relay, redact: Callable[[str], str], server: Process
    ) -> None:
        assert server.stdin and server.stdout and server.stderr
        self._relay = relay
        self._redact = redact
        self._server = server
        self._input = server.stdin
        self._output = server.stdout
        self._log = server.stderr
        self._unanswered_ids: dict[str, Any] = {}
        self._input_error: Exception | None = None

    async def run(self) -> int:
        """Relays until either side ends, and returns the server's exit code."""
        from_client = asyncio.create_task(self._from_client())
        from_log = asyncio.create_task(self._from_log())
        try:
            await self._from_server()
            await process.wait(self._server, GRACE_SECONDS)
        finally:
            await process.stop(self._server)
            for message_id in self._unanswered_ids.values():
                write(error_for(message_id, _STOPPED))
        await process.wait(self._server, STOP_SECONDS)
        await asyncio.wait([from_log], timeout=GRACE_SECONDS)
        if self._input_error:
            raise self._input_error
        from_client.cancel()
        return process.exit_code(self._server)

    async def _from_client(self) -> None:
        try:
            await relay_input(self._relay, self._send)
        except Exception as error:
            self._input_error = error
        self._input.close()
        await process.wait(self._server, GRACE_SECONDS)
        await process.stop(self._server)

    async def _send(self, message: Json) -> None:
        if is_request(message):
            self._unanswered_ids[id_key(message["id"])] = message["id"]
        elif message.get("method") == CANCELLED:
            self._unanswered_ids.pop(id_key(parameter(message, "requestId")), None)
        with suppress(ConnectionError):  # `run` reports the server's end
            self._input.write(encode_json(message) + b"\n")
            await self._input.drain()

    async def _from_server(self) -> None:
        while line := await _next_line(self._output):
            try:
                message = await asyncio.to_thread(parse_object, line)
            except InputError:
                log("dropped a line from the MCP server that is not a JSON-RPC message")
                continue
            await self._to_client(message)

    async def _to_client(self, message: Json) -> None:
        outcome = await asyncio.to_thread(self._relay.to_client, message)
        if is_response(message):
            self._unanswered_ids.pop(id_key(message.get("id")), None)
        write(outcome.onward)
        if outcome.back:
            await self._send(outcome.back)

    async def _from_log(self) -> None:
        """Hosts keep a server's standard error, and some show it to the model."""
        try:
            while line := await _next_line(self._log):
                text = line.decode(errors="replace")
                sys.stderr.write(await asyncio.to_thread(self._redact, text))
        except Exception as error:
            _, problem = statuses.explained(error)
            log(f"dropping the rest of the MCP server's log. {problem}")
        while await self._log.read(1 << 16):  # or the server would block on it
            pass


async def _next_line(stream: asyncio.StreamReader) -> bytes:
    try:
        return await stream.readline()
    except ValueError:
        raise UpstreamError(
            f"The MCP server sent a line of over {MAX_BODY >> 20} MB."
        ) from None


async def around_command(
    relay: Relay, redact: Callable[[str], str], command: Sequence[str]
) -> int:
    """Runs a stdio server behind the gate, and returns its exit code."""
    server: Process | None = None

    def kill_server() -> None:
        if server:
            process.kill(server)

    with exit_on_signal(kill_server):
        server = await process.start(command)
        return await Child(relay, redact, server).run()
