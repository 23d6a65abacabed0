"""A text as bare words, which stay the same when a mail program quotes and wraps it."""

import re
from collections.abc import Sequence

_WORD = re.compile(r"[^\W_]+")
_SHORTEST_RUN = 5  # words, by which part of a line is known to be a copy


def words_in(text: str) -> tuple[str, ...]:
    return tuple(_WORD.findall(text.lower()))


def spaced(text: str) -> str:
    """Its words, each between spaces."""
    return f" {' '.join(words_in(text))} "


def squeezed(text: str) -> str:
    """Its words, with nothing between them."""
    return "".join(words_in(text))


def runs_in(words: Sequence[str]) -> set[str]:
    """Each run of words that is too long to be in two mails by chance."""
    starts = range(len(words) - _SHORTEST_RUN + 1)
    return {" ".join(words[at : at + _SHORTEST_RUN]) for at in starts}
