"""A database takes only so many values in one `IN`."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import TypeVar

_T = TypeVar("_T")


def in_batches(values: Iterable[_T], size: int = 500) -> Iterator[list[_T]]:
    """The values in order, in lists of at most `size`."""
    remaining = iter(values)
    while batch := list(islice(remaining, size)):
        yield batch
