"""A rewritten text that can still point into its source."""

from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Callable
from re import Match, Pattern


class Rewritten:
    """`source` with each match of `pattern` replaced. Only replacements that change the length are remembered."""

    def __init__(
        self,
        source: str,
        pattern: Pattern[str] | None = None,
        replace: Callable[[Match[str]], str] = str,
    ) -> None:
        self._starts, self._ends = array("q"), array("q")
        self._source_starts, self._source_ends = array("q"), array("q")
        shift = 0

        def remember(match: Match[str]) -> str:
            nonlocal shift
            new, (start, end) = replace(match), match.span()
            if len(new) != end - start:
                self._starts.append(start + shift)
                shift += len(new) - (end - start)
                self._ends.append(end + shift)
                self._source_starts.append(start)
                self._source_ends.append(end)
            return new

        self.text = pattern.sub(remember, source) if pattern else source

    @property
    def moved(self) -> bool:
        return bool(self._starts)

    def source_span(self, start: int, end: int) -> tuple[int, int]:
        """The least stretch of the source that gave `text[start:end]`."""
        first = bisect_right(self._starts, start) - 1
        if first >= 0:
            past = start - self._ends[first]
            start = (
                self._source_starts[first]
                if past < 0
                else self._source_ends[first] + past
            )
        last = bisect_left(self._starts, end) - 1
        if last >= 0:
            end = self._source_ends[last] + max(end - self._ends[last], 0)
        return start, end


Origin = tuple[
    tuple[int, Rewritten | None], ...
]  # each step: undo one rewriting, then add an offset


def trace(start: int, end: int, origin: Origin) -> tuple[int, int]:
    for offset, rewritten in origin:
        if rewritten:
            start, end = rewritten.source_span(start, end)
        start, end = start + offset, end + offset
    return start, end
