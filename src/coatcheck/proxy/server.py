"""Runs an app under uvicorn."""

import os
import socket
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import uvicorn
from starlette.types import ASGIApp

from coatcheck.errors import SetupError
from coatcheck.gate.gate import Gate
from coatcheck.proxy.app import create_app
from coatcheck.proxy.guard import refuse_unsafe_address
from coatcheck.proxy.observer import SHARED_METRICS

# No access log: a refused URL may hold a value.
_OPTIONS: dict[str, Any] = {"access_log": False, "server_header": False, "ws": "none", "timeout_keep_alive": 75}


def serve(host: str, port: int, workers: int) -> None:
    """Settings come from the environment, which each worker inherits."""
    gate = Gate(lasting_tokens=True)  # a bad setting or key stops here, once, with its remedy
    refuse_unsafe_address(host, gate.settings)
    app = create_app(gate)
    if workers == 1:
        return run(app, host, port)
    with tempfile.TemporaryDirectory(prefix="coatcheck-metrics-") as folder:
        os.environ[SHARED_METRICS] = folder
        return uvicorn.run(
            f"{create_app.__module__}:create_app", factory=True, host=host, port=port, workers=workers, **_OPTIONS
        )


def run(app: ASGIApp, host: str, port: int) -> None:
    uvicorn.run(app, host=host, port=port, **_OPTIONS)


@contextmanager
def in_background(app: ASGIApp) -> Iterator[str]:
    """Serves on a free loopback port for the length of the block, and gives its URL."""
    with socket.create_server(("127.0.0.1", 0), backlog=1024) as listener:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        server = uvicorn.Server(uvicorn.Config(app, log_config=None, timeout_graceful_shutdown=2, **_OPTIONS))
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        while not server.started:
            thread.join(0.005)
            if not thread.is_alive():
                raise SetupError("The server did not start.")
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        finally:
            server.should_exit = True
            thread.join()
