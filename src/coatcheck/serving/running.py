"""Runs an app under uvicorn."""

import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import uvicorn
from starlette.types import ASGIApp

from coatcheck.errors import SetupError

# No access log: a refused URL may hold a value.
OPTIONS: dict[str, Any] = {
    "access_log": False,
    "server_header": False,
    "ws": "none",
    "timeout_keep_alive": 75,
}


def run(app: ASGIApp, host: str, port: int) -> None:
    uvicorn.run(app, host=host, port=port, **OPTIONS)


@contextmanager
def in_background(app: ASGIApp) -> Iterator[str]:
    """Serves on a free loopback port for the length of the block, and gives its URL."""
    with socket.create_server(("127.0.0.1", 0), backlog=1024) as listener:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        server = uvicorn.Server(
            uvicorn.Config(app, log_config=None, timeout_graceful_shutdown=2, **OPTIONS)
        )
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
