"""A database takes only so many values in one `IN`."""

from collections.abc import Iterable
from itertools import islice
from typing import TypeVar

_T = TypeVar("_T")


def in_batches(values: Iterable[_T], size: int = 500) -> Iterable[list[_T]]:
    remaining = iter(values)
    return iter(lambda: list(islice(remaining, size)), [])
