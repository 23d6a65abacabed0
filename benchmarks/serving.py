"""Servers for a benchmark, each a process of its own on loopback."""

import os
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

_NO_TELEMETRY = {"ORT_DISABLE_TELEMETRY": "1"}  # for the peers


class Server(NamedTuple):
    url: str
    pid: int
    home: str = ""


@contextmanager
def started(*arguments: str, python: str = sys.executable, **variables: str) -> Iterator[Server]:
    """Runs a Python module that takes --port."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [python, "-m", *arguments, "--port", str(port)]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(command, env=os.environ | _NO_TELEMETRY | variables, **quiet) as process:
        try:
            while not _answers(port):
                if process.poll() is not None:
                    raise SystemExit(f"{' '.join(arguments)} did not start")
                time.sleep(0.05)
            yield Server(f"http://127.0.0.1:{port}/v1", process.pid)
        finally:
            process.terminate()


def cpu_seconds(server: Server) -> float:
    fields = Path(f"/proc/{server.pid}/stat").read_text().rpartition(")")[2].split()
    user, system = map(int, fields[11:13])
    return (user + system) / os.sysconf("SC_CLK_TCK")


def megabytes(server: Server, *, with_files: bool = True) -> float:
    """Resident. The system may take back the pages of mapped files at any time."""
    _, pages, of_files, *_ = map(int, Path(f"/proc/{server.pid}/statm").read_text().split())
    if not with_files:
        pages -= of_files
    return pages * os.sysconf("SC_PAGE_SIZE") / 2**20


def _answers(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def proxy_to(url: str, python: str = sys.executable, **variables: str) -> Iterator[Server]:
    with (
        tempfile.TemporaryDirectory() as home,
        started(
            "coatcheck",
            "serve",
            "--openai-url",
            url,
            "--anthropic-url",
            url.removesuffix("/v1"),
            python=python,
            COATCHECK_HOME=home,
            **variables,
        ) as proxy,
    ):
        yield proxy._replace(home=home)
