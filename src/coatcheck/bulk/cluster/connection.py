"""Joins the one Ray cluster that was named, and leaves it again."""

import logging
import os
import re
import socket
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from typing import Any

from coatcheck.errors import InputError, SetupError, UpstreamError
from coatcheck.extras import needing

_ADDRESS = re.compile(
    r"\A(?:\[(?P<ipv6>[0-9a-fA-F:]+)\]|(?P<host>[\w.-]+)):(?P<port>[0-9]{1,5})"
)
_SECONDS_TO_CONNECT = 10


@contextmanager
def joined(address: str) -> Iterator[Any]:
    """Join the cluster for the block, which gets the `ray` module."""
    _check_reachable(address)
    ray = _imported()
    if ray.is_initialized():
        raise SetupError(
            "This process has joined a Ray cluster already. Call ray.shutdown() first."
        )
    try:
        _join(ray, address)
        yield ray
    finally:
        ray.shutdown()


def _check_reachable(address: str) -> None:
    """Ray would try a dead address for minutes, and for `auto` use any cluster."""
    parts = _ADDRESS.fullmatch(address)
    if not parts or int(parts["port"]) > 65535:
        raise InputError(
            "Give --ray the HOST:PORT of the cluster's head, "
            "as `ray start --head` prints it."
        )
    head = (parts["ipv6"] or parts["host"], int(parts["port"]))
    try:
        socket.create_connection(head, _SECONDS_TO_CONNECT).close()
    except (OSError, UnicodeError) as error:
        raise UpstreamError(
            f"Cannot reach a Ray cluster at {address}: {error}. Check `ray status`."
        ) from None


def _imported() -> Any:
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    # Something listens there, so more tries would only delay an error.
    os.environ.setdefault("RAY_NUM_REDIS_GET_RETRIES", "2")
    with needing("ray"):
        import ray.data
    return ray


def _join(ray: Any, address: str) -> None:
    try:
        with redirect_stdout(sys.stderr):  # standard output is for the masked text
            ray.init(address, logging_level=logging.ERROR, log_to_driver=False)
    except Exception as error:  # no text has been read yet, so Ray's own words are safe
        raise UpstreamError(
            f"Cannot join the Ray cluster at {address}. "
            "Run this on one of its nodes, with the same Ray and Python. "
            f"Ray says: {error}"
        ) from None
    logging.getLogger("ray.data").setLevel(logging.CRITICAL)
    context = ray.data.DataContext.get_current()
    context.execution_options.preserve_order = True
    context.enable_progress_bars = False
    context.print_on_execution_start = False
    context.max_errored_blocks = 0
