"""Ends a stdio gate promptly when it is told to."""

import asyncio
import os
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import FrameType

STOP_SECONDS = 1.0  # for the server to stop, or to end its session
_LATEST_EXIT = 1.5  # the official client kills the gate after 2 seconds
_SIGNALS = [
    getattr(signal, name)
    for name in ("SIGTERM", "SIGINT", "SIGHUP")
    if hasattr(signal, name)
]


@contextmanager
def exit_on_signal(last_step: Callable[[], None] = lambda: None) -> Iterator[None]:
    """On a signal, cancels the current task, and exits once it has left the block.

    The process also exits if the task is stuck, say on a client that has stopped
    reading. It never waits for a scan in another thread. `last_step` runs either way,
    perhaps in another thread.
    """
    task = asyncio.current_task()
    assert task
    received: list[int] = []

    def exit_now() -> None:
        try:
            last_step()
        finally:
            os._exit(128 + received[0])

    def on_signal(number: int, _frame: FrameType | None) -> None:
        if not received:
            received.append(number)
            task.get_loop().call_soon_threadsafe(task.cancel)
            threading.Timer(_LATEST_EXIT, exit_now).start()

    previous = {
        number: signal.signal(number, on_signal)
        for number in _SIGNALS
        if signal.getsignal(number) is not signal.SIG_IGN  # as under nohup
    }
    try:
        yield
    finally:
        if received:
            exit_now()
        for number, handler in previous.items():
            signal.signal(number, handler)
