"""Starts a stdio server, and stops it with all that it has started."""

import asyncio
import os
import shutil
import signal
import subprocess
import sys
from asyncio.subprocess import PIPE, Process
from collections.abc import Sequence
from contextlib import suppress

from coatcheck.errors import SetupError
from coatcheck.mcp.signals import STOP_SECONDS
from coatcheck.protocols import MAX_BODY


def executable(name: str) -> str:
    """The file that a shell would run: on Windows, `npx` is `npx.cmd`."""
    return shutil.which(name) or name


async def start(command: Sequence[str]) -> Process:
    """Starts the server in a process group of its own, without the gate's settings."""
    name, *arguments = command
    environment = {
        variable: value
        for variable, value in os.environ.items()
        if not variable.upper().startswith("COATCHECK_")
    }
    try:
        return await asyncio.create_subprocess_exec(
            executable(name),
            *arguments,
            stdin=PIPE,
            stdout=PIPE,
            stderr=PIPE,
            env=environment,
            limit=MAX_BODY,
            start_new_session=True,
        )
    except OSError as error:
        raise SetupError(f"Cannot start {name}: {error.strerror}.") from None


async def stop(process: Process) -> None:
    """Asks the server to stop, and kills what is left of it a moment later."""
    try:
        if sys.platform != "win32":
            _signal_group(process, signal.SIGTERM)
        await wait(process, STOP_SECONDS)
    finally:
        kill(process)


async def wait(process: Process, seconds: float) -> None:
    """Waits for the server to exit, for at most this long."""
    with suppress(TimeoutError):
        await asyncio.wait_for(process.wait(), seconds)


def kill(process: Process) -> None:
    """Kills the server and its children, since `npx` and `uvx` only launch one."""
    if sys.platform != "win32":
        _signal_group(process, signal.SIGKILL)
    elif process.returncode is None:
        command = ["taskkill", "/T", "/F", "/PID", str(process.pid)]
        subprocess.run(command, capture_output=True, check=False)


def exit_code(process: Process) -> int:
    """The server's exit code, as a shell reports it."""
    code = process.returncode
    if code is None:
        return 1
    return 128 - code if code < 0 else code


def _signal_group(process: Process, number: int) -> None:
    # macOS answers PermissionError for a group whose members have all exited.
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(process.pid, number)
