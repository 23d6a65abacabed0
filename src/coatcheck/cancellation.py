"""Stops long work whose result nobody waits for any more."""

import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

from coatcheck.errors import CancelledError

_T = TypeVar("_T")
_event: ContextVar[threading.Event | None] = ContextVar("cancellation", default=None)


@contextmanager
def cancelled_by(event: threading.Event) -> Iterator[None]:
    """Inside this block, `checkpoint` raises once `event` is set.

    The block holds for this thread or task, and for work that copies its context, as
    `asyncio.to_thread` does.
    """
    token = _event.set(event)
    try:
        yield
    finally:
        _event.reset(token)


def checkpoint() -> None:
    """Raises `CancelledError` if the work was cancelled. Call it in each long loop."""
    event = _event.get()
    if event is not None and event.is_set():
        raise CancelledError("The work was stopped, since nobody waits for it.")


def cancellable(items: Iterable[_T]) -> Iterable[_T]:
    """The same items, for one pass, with a checkpoint before each."""
    if _event.get() is None:
        return items
    return _with_checkpoints(items)


def _with_checkpoints(items: Iterable[_T]) -> Iterator[_T]:
    for item in items:
        checkpoint()
        yield item
