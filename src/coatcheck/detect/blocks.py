"""Runs an automaton over a long text a block at a time.

The matches then never fill the memory, and the search can be cancelled.
"""

from collections.abc import Callable, Iterable, Iterator
from typing import AnyStr

from coatcheck.cancellation import checkpoint

BLOCK = 1 << 16

Match = tuple[int, int, int]  # the index of the phrase, its start and its end


def in_blocks(
    search: Callable[[AnyStr], list[Match]], text: AnyStr, longest: int
) -> Iterable[Match]:
    """What `search(text)` gives, where no match is longer than `longest`."""
    if len(text) <= BLOCK:
        return search(text)
    return _block_by_block(search, text, longest)


def _block_by_block(
    search: Callable[[AnyStr], list[Match]], text: AnyStr, longest: int
) -> Iterator[Match]:
    size = max(BLOCK, longest)
    for first in range(0, len(text), size):
        checkpoint()
        offset = max(first - longest, 0)
        for index, start, end in search(text[offset : first + size]):
            if offset + end > first:
                yield index, offset + start, offset + end
