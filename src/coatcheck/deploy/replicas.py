"""Starts, drains and stops the processes of a release."""

import fcntl
import os
import signal
import socket
import time
from collections.abc import Sequence

from coatcheck.deploy import commands
from coatcheck.deploy.errors import ReleaseError
from coatcheck.deploy.proof import Server, UnreachableError
from coatcheck.deploy.records import Release

_POLL_SECONDS = 0.1
_STOP_SECONDS = 30
_SHUTDOWN_MARGIN = 5


class Replica:
    """One process of a release.

    It holds a lock on its pid file, so a pid that was used again is never signalled.
    """

    def __init__(self, release: Release, port: int) -> None:
        self.release = release
        self.port = port
        self.url = f"http://127.0.0.1:{port}"
        self.log = release.folder / f"{port}.log"
        self._pid_file = release.folder / f"{port}.pid"

    @property
    def running(self) -> bool:
        try:
            with self._pid_file.open() as file:
                fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except BlockingIOError:
            return True
        except FileNotFoundError:
            pass
        return False

    def start(self, drain_seconds: float) -> None:
        """Its own limit on shutting down is set to outlast a drain of this length."""
        self._refuse_taken_port()
        shutdown_seconds = drain_seconds + _SHUTDOWN_MARGIN
        with self._pid_file.open("wb") as file:
            fcntl.flock(file, fcntl.LOCK_EX)
            commands.spawn(
                "start",
                commands.filled(self.release.start, self.release, self.port),
                self.log,
                {"COATCHECK_SHUTDOWN_SECONDS": str(shutdown_seconds)},
                pass_fds=[file.fileno()],
                # The child writes its own pid, so that no interruption loses it.
                preexec_fn=lambda: os.write(file.fileno(), b"%d" % os.getpid()),
            )

    def _refuse_taken_port(self) -> None:
        try:
            socket.create_server(("127.0.0.1", self.port)).close()
        except OSError as error:
            raise ReleaseError(
                f"Port {self.port} is taken ({error.strerror}). "
                f"Free it, or change deploy.{self.release.colour}_port."
            ) from None

    def await_answer(self, seconds: float) -> None:
        """Waits until it serves HTTP. Raises ReleaseError if it ends or is late."""
        deadline = time.monotonic() + seconds
        while time.monotonic() < deadline:
            self.require_running()
            try:
                Server(self.url).revision()
                return
            except UnreachableError:
                time.sleep(_POLL_SECONDS)
        raise ReleaseError(
            f"{self.url} gave no answer in {seconds:g} seconds. "
            "Mend deploy.start or start_seconds."
        )

    def require_running(self) -> None:
        if not self.running:
            raise ReleaseError(
                f"The replica on port {self.port} ended. "
                f"Mend what it reports:\n{commands.tail(self.log)}"
            )

    def signal(self, number: signal.Signals) -> None:
        if self.running:
            commands.signal_group(int(self._pid_file.read_text()), number)

    def kill(self) -> None:
        """Runs the `stop` command, then sends SIGKILL.

        The command reaches what a signal cannot, such as a container behind its client.
        """
        try:
            if self.release.stop and self.running:
                command = commands.filled(self.release.stop, self.release, self.port)
                commands.run("stop", command, self.log, _STOP_SECONDS)
        finally:
            self.signal(signal.SIGKILL)


def replicas_of(release: Release) -> list[Replica]:
    return [Replica(release, port) for port in release.ports]


def is_running(release: Release) -> bool:
    """Whether any of its replicas runs."""
    return any(replica.running for replica in replicas_of(release))


def drain(release: Release, seconds: float) -> list[int]:
    """Lets the replicas finish their open requests, and kills those that are late.

    Returns the ports of those that were killed.
    """
    replicas = replicas_of(release)
    for replica in replicas:
        replica.signal(signal.SIGTERM)
    late = _still_running(replicas, seconds)
    for replica in late:
        replica.kill()
    if stuck := _still_running(late, _STOP_SECONDS):
        raise ReleaseError(
            f"The replica on port {stuck[0].port} will not stop. "
            "End it, then run `deploy --recover`."
        )
    return [replica.port for replica in late]


def _still_running(replicas: Sequence[Replica], seconds: float) -> list[Replica]:
    """Waits up to `seconds` for the replicas to end."""
    deadline = time.monotonic() + seconds
    while True:
        running = [replica for replica in replicas if replica.running]
        if not running or time.monotonic() >= deadline:
            return running
        time.sleep(_POLL_SECONDS)
