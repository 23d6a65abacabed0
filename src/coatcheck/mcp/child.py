"""The gate as a stdio MCP server, in front of a command."""

import asyncio
import contextlib
import os
import sys
from collections.abc import AsyncIterator, Callable, Sequence

from coatcheck.errors import InputError, SetupError, UpstreamError
from coatcheck.mcp.stdio import GRACE_SECONDS, relay_input, write
from coatcheck.protocols import (
    MAX_BODY,
    Json,
    Relay,
    encode_json,
    error_for,
    parse_object,
)


class Child:
    """An MCP server that runs as a child process."""

    def __init__(
        self,
        relay: Relay,
        redact: Callable[[str], str],
        process: asyncio.subprocess.Process,
    ) -> None:
        assert process.stdin and process.stdout and process.stderr
        self._relay, self._redact, self._process = relay, redact, process
        self._input, self._output, self._log = (
            process.stdin,
            process.stdout,
            process.stderr,
        )
        self._waiting: set[str | int] = set()

    async def run(self) -> int:
        client, log = (
            asyncio.create_task(self._from_client()),
            asyncio.create_task(self._relay_log()),
        )
        try:
            await self._from_server()
            await asyncio.wait(
                [log, asyncio.create_task(self._process.wait())], timeout=GRACE_SECONDS
            )
        finally:
            for message_id in self._waiting:
                write(
                    error_for(
                        message_id,
                        "Coatcheck: the MCP server stopped before it answered.",
                    )
                )
            if self._process.returncode is None:
                self._process.kill()
        if client.done():
            client.result()
        return await self._process.wait()

    async def _send(self, message: Json) -> None:
        if "method" in message and isinstance(message.get("id"), str | int):
            self._waiting.add(message["id"])
        with contextlib.suppress(ConnectionError):  # `run` reports the server's end
            self._input.write(encode_json(message) + b"\n")
            await self._input.drain()

    async def _from_client(self) -> None:
        try:
            await relay_input(self._relay, self._send)
        finally:
            self._input.close()
            asyncio.get_running_loop().call_later(GRACE_SECONDS, self._terminate)

    def _terminate(self) -> None:
        if self._process.returncode is None:
            self._process.terminate()

    async def _from_server(self) -> None:
        async for line in _lines(self._output):
            try:
                message = await asyncio.to_thread(parse_object, line)
            except InputError:
                print(
                    "coatcheck: dropped a line from the MCP server that is not a JSON-RPC message",
                    file=sys.stderr,
                )
                continue
            if "method" not in message and isinstance(message.get("id"), str | int):
                self._waiting.discard(message["id"])
            outcome = await asyncio.to_thread(self._relay.to_client, message)
            write(outcome.onward)
            if outcome.back:
                await self._send(outcome.back)

    async def _relay_log(self) -> None:
        """Hosts store a server's standard error in their logs, and some show it to the model."""
        async for line in _lines(self._log):
            sys.stderr.write(
                await asyncio.to_thread(self._redact, line.decode(errors="replace"))
            )


async def _lines(stream: asyncio.StreamReader) -> AsyncIterator[bytes]:
    try:
        async for line in stream:
            yield line
    except ValueError:
        raise UpstreamError(
            f"The MCP server sent a line of over {MAX_BODY >> 20} MB."
        ) from None


async def around_command(
    relay: Relay, redact: Callable[[str], str], command: Sequence[str]
) -> int:
    environment = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith("COATCHECK_")
    }  # the master key above all
    pipe = asyncio.subprocess.PIPE
    try:
        process = await asyncio.create_subprocess_exec(
            *command,
            stdin=pipe,
            stdout=pipe,
            stderr=pipe,
            env=environment,
            limit=MAX_BODY,
        )
    except OSError as error:
        raise SetupError(f"Cannot start {command[0]}: {error.strerror}.") from None
    return await Child(relay, redact, process).run()
