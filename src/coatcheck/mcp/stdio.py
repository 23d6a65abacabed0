"""The client's side of stdio: standard input and output."""

import asyncio
import os
import sys
import threading
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import suppress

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

GRACE_SECONDS = 2  # for the server's last answers, after the client's input has ended


def write(message: Json | None) -> None:
    """Sends a message to the client, if there is one."""
    if message:
        sys.stdout.buffer.write(encode_json(message) + b"\n")
        sys.stdout.buffer.flush()


def log(problem: str) -> None:
    """Tells the operator of a problem that no request can be answered with."""
    print(f"coatcheck: {problem}", file=sys.stderr)


async def relay_input(relay: Relay, send: Callable[[Json], Awaitable[None]]) -> None:
    """Restores each of the client's messages and sends it on, until its input ends."""
    async for line in _input_lines():
        try:
            message = await asyncio.to_thread(parse_object, line)
        except InputError as error:
            write(error_for(None, f"Coatcheck: {error}", INVALID_REQUEST))
            continue
        outcome = await asyncio.to_thread(relay.to_server, message)
        write(outcome.back)
        if outcome.onward:
            await send(outcome.onward)


async def _input_lines() -> AsyncIterator[bytes]:
    """Reads in a thread, which suits pipes, files and Windows alike."""
    loop = asyncio.get_running_loop()
    lines = asyncio.Queue[bytes]()

    def deliver(line: bytes) -> None:
        with suppress(RuntimeError):  # the loop has closed
            loop.call_soon_threadsafe(lines.put_nowait, line)

    threading.Thread(target=_read_input, args=(deliver,), daemon=True).start()
    while line := await lines.get():
        if len(line) > MAX_BODY:
            raise too_large()
        if line.strip():
            yield line


def _read_input(deliver: Callable[[bytes], None]) -> None:
    """Delivers each line, and then an empty one."""
    try:
        # A copy, since Python aborts at exit if a thread is reading sys.stdin itself.
        with os.fdopen(os.dup(sys.stdin.fileno()), "rb") as source:
            while line := source.readline(MAX_BODY + 1):
                deliver(line)
    finally:
        deliver(b"")
