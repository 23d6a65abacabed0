"""Runs the commands in the settings, with no shell, so a value stays one argument."""

import os
import re
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

from coatcheck.deploy.errors import ReleaseError
from coatcheck.deploy.records import Release

_PLACEHOLDER = re.compile(
    r"\{(python|source|release|revision|extras|package|colour|port)\}"
)
# These would lend a clean environment the packages of this one.
_NOT_INHERITED = ("PYTHONPATH", "PYTHONHOME")
_TAIL_LINES = 12
_TAIL_BYTES = 4000


def filled(command: list[str], release: Release, port: int | None = None) -> list[str]:
    """The command with its placeholders filled in."""
    values = {
        "python": sys.executable,
        "source": release.source,
        "release": release.folder,
        "revision": release.revision,
        "extras": ",".join(release.extras),
        "colour": release.colour,
        "port": port,
    }

    def value(match: re.Match[str]) -> str:
        name = match[1]
        if name == "package":
            return _package(release)
        if name == "port" and port is None:
            raise ReleaseError(
                "Only deploy.start and deploy.stop have a {port}. "
                "Take it out of the other commands."
            )
        return str(values[name])

    return [_PLACEHOLDER.sub(value, argument) for argument in command]


def _package(release: Release) -> str:
    wheels = list(release.folder.glob("coatcheck-*.whl"))
    if len(wheels) != 1:
        raise ReleaseError(
            f"{{package}} needs one wheel in {{release}}, not {len(wheels)}. "
            "Mend deploy.build."
        )
    if release.extras:
        return f"{wheels[0]}[{','.join(release.extras)}]"
    return str(wheels[0])


def spawn(
    step: str,
    arguments: list[str],
    log: Path,
    variables: dict[str, str] | None = None,
    **options: Any,
) -> subprocess.Popen[bytes]:
    """Starts a command that writes to `log`. `options` are those of Popen.

    It gets its own session, so it can be stopped whole and outlives the terminal.
    """
    environment = dict(os.environ) | (variables or {})
    for name in _NOT_INHERITED:
        environment.pop(name, None)
    with log.open("ab") as output:
        try:
            return subprocess.Popen(
                arguments,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                env=environment,
                start_new_session=True,
                **options,
            )
        except OSError as error:
            raise ReleaseError(
                f"Cannot run {arguments[0]}: {error.strerror}. Mend deploy.{step}."
            ) from None


def run(step: str, arguments: list[str], log: Path, seconds: float) -> None:
    """Runs a command to its end. Raises ReleaseError if it fails or takes too long."""
    process = spawn(step, arguments, log)
    try:
        status = process.wait(seconds)
    except subprocess.TimeoutExpired:
        raise ReleaseError(
            f"deploy.{step} ran past {seconds:g} seconds. Raise deploy.command_seconds."
        ) from None
    finally:
        if process.poll() is None:
            signal_group(process.pid, signal.SIGKILL)
            process.wait()
    if status:
        raise ReleaseError(
            f"deploy.{step} ended with status {status}. "
            f"Mend what it reports:\n{tail(log)}"
        )


def signal_group(leader: int, number: signal.Signals) -> None:
    with suppress(ProcessLookupError):
        os.killpg(leader, number)


def tail(log: Path) -> str:
    """The last lines of a log, indented."""
    lines = log.read_bytes()[-_TAIL_BYTES:].decode(errors="replace").splitlines()
    return "\n".join(f"  {line}" for line in lines[-_TAIL_LINES:])
