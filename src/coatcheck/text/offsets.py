"""A rewritten text that can still point into its source."""

import re
from array import array
from bisect import bisect_right
from collections.abc import Callable
from re import Match, Pattern

from coatcheck.cancellation import checkpoint

_EDIT_SIZE = 4  # start and end in the new text, then start and end in the source
_SPACE = re.compile(r"\s")


class Rewritten:
    """`source` with each match of `pattern` replaced, as `text`."""

    __slots__ = ("_edits", "text")

    def __init__(
        self,
        source: str,
        pattern: Pattern[str] | None = None,
        replace: Callable[[Match[str]], str] = str,
    ) -> None:
        self._edits = array("q")  # only those that change the length
        self.text = source
        if pattern:
            self._rewrite(pattern, replace)

    @property
    def moved(self) -> bool:
        """Whether any offset differs from the source's."""
        return bool(self._edits)

    def source_span(self, start: int, end: int) -> tuple[int, int]:
        """The least stretch of the source that gave `text[start:end]`."""
        return self._source_start(start), self._source_end(end)

    def offset_of(self, place: int) -> int:
        """Where a place of the source, outside any replaced part, is in `text`."""
        source_ends = range(_EDIT_SIZE - 1, len(self._edits), _EDIT_SIZE)
        count = bisect_right(source_ends, place, key=self._edits.__getitem__)
        if count == 0:
            return place
        _, end, _, source_end = self._edits[
            (count - 1) * _EDIT_SIZE : count * _EDIT_SIZE
        ]
        return end + place - source_end

    def _rewrite(
        self, pattern: Pattern[str], replace: Callable[[Match[str]], str]
    ) -> None:
        shift = 0

        def replace_and_note(match: Match[str]) -> str:
            nonlocal shift
            checkpoint()
            new = replace(match)
            start, end = match.span()
            if len(new) != end - start:
                new_start = start + shift
                self._edits.extend((new_start, new_start + len(new), start, end))
                shift += len(new) - (end - start)
            return new

        self.text = pattern.sub(replace_and_note, self.text)

    def _source_start(self, start: int) -> int:
        edit = self._last_edit_up_to(start)
        if not edit:
            return start
        _, edit_end, source_start, source_end = edit
        if start < edit_end:
            return source_start
        return source_end + start - edit_end

    def _source_end(self, end: int) -> int:
        edit = self._last_edit_up_to(end - 1)
        if not edit:
            return end
        _, edit_end, _, source_end = edit
        return source_end + max(end - edit_end, 0)

    def _last_edit_up_to(self, place: int) -> "array[int] | None":
        """The last edit that starts at or before `place` in the new text."""
        firsts = range(0, len(self._edits), _EDIT_SIZE)
        count = bisect_right(firsts, place, key=self._edits.__getitem__)
        if count == 0:
            return None
        return self._edits[(count - 1) * _EDIT_SIZE : count * _EDIT_SIZE]


# The way back to the source. Each step undoes one rewriting, then adds an offset.
Origin = tuple[tuple[int, Rewritten | None], ...]


def trace(start: int, end: int, origin: Origin) -> tuple[int, int]:
    """Where a stretch of a derived text stands in the source."""
    for offset, rewritten in origin:
        if rewritten:
            start, end = rewritten.source_span(start, end)
        start += offset
        end += offset
    return start, end


def words_around(text: str, start: int, end: int, reach: int) -> tuple[int, int]:
    """The stretch with about `reach` added on each side, cut between words."""
    first = max(start - reach, 0)
    if first and (space := _SPACE.search(text, first, start)):
        first = space.end()
    if space := _SPACE.search(text, end + reach, end + 2 * reach):
        return first, space.start()
    return first, min(end + 2 * reach, len(text))
