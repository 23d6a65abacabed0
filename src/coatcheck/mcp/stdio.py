"""The client's side of stdio: standard input and output."""

import asyncio
import contextlib
import os
import sys
import threading
from collections.abc import AsyncIterator, Awaitable, Callable

from coatcheck.errors import InputError
from coatcheck.protocols import (
    INVALID_REQUEST,
    MAX_BODY,
    Json,
    Relay,
    encode_json,
    error_for,
    parse_object,
    too_large,
)

GRACE_SECONDS = 2


def write(message: Json | None) -> None:
    if message:
        sys.stdout.buffer.write(encode_json(message) + b"\n")
        sys.stdout.buffer.flush()


async def _input_lines() -> AsyncIterator[bytes]:
    """Read in a thread of its own, which works for pipes, files and Windows alike and never delays the exit."""
    loop, lines = asyncio.get_running_loop(), asyncio.Queue[bytes]()

    def pump() -> None:
        with (
            os.fdopen(os.dup(sys.stdin.fileno()), "rb") as source,
            contextlib.suppress(RuntimeError),
        ):
            while line := source.readline(MAX_BODY + 1):
                loop.call_soon_threadsafe(lines.put_nowait, line)
            loop.call_soon_threadsafe(lines.put_nowait, b"")

    threading.Thread(target=pump, daemon=True).start()
    while line := await lines.get():
        if len(line) > MAX_BODY:
            raise too_large()
        if line.strip():
            yield line


async def relay_input(relay: Relay, send: Callable[[Json], Awaitable[None]]) -> None:
    async for line in _input_lines():
        try:
            outcome = await asyncio.to_thread(
                relay.to_server, await asyncio.to_thread(parse_object, line)
            )
        except InputError as error:
            write(error_for(None, f"Coatcheck: {error}", INVALID_REQUEST))
            continue
        write(outcome.back)
        if outcome.onward:
            await send(outcome.onward)
