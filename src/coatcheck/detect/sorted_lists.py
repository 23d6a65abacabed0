"""Long word lists, searched as they lie in their files.

Building a set of tens of thousands of words would cost more than scanning ten mails.
"""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from propcache import cached_property

_LINE = 240  # characters, about
_SEPARATOR = ","


class SortedList:
    """Entries in order, several to a line, each with a comma before and after it."""

    def __init__(self, text: memoryview) -> None:
        self._text = text

    @cached_property
    def _lines(self) -> list[bytes]:
        return bytes(self._text).splitlines()

    def __contains__(self, entry: str) -> bool:
        key = f",{entry},".encode(errors="replace")
        return key in self._lines[bisect_right(self._lines, key + b"\xff") - 1]

    def __iter__(self) -> Iterator[str]:
        for line in self._lines:
            yield from line.decode().strip(_SEPARATOR).split(_SEPARATOR)

    def text_between(self, first: str, last: str) -> str:
        """The lines that hold the entries from `first` to `last`."""
        start = max(bisect_right(self._lines, f",{first}".encode()) - 1, 0)
        end = bisect_right(self._lines, f",{last}".encode() + b"\xff")
        return b"".join(self._lines[start:end]).decode()


def read_lists(path: Path) -> dict[str, SortedList]:
    """Each list of a file that `written_lists` made, by its `[heading]`."""
    data = path.read_bytes()
    lists = {}
    start = 0
    while start < len(data):
        body = data.find(b"\n", start) + 1
        end = data.find(b"[", body)
        end = len(data) if end < 0 else end
        heading = data[start:body].decode().strip("[]\r\n")
        lists[heading] = SortedList(memoryview(data)[body:end])
        start = end
    return lists


def written_lists(lists: Mapping[str, Iterable[str]]) -> str:
    """No entry may hold a comma or a square bracket."""
    lines = []
    for heading, entries in lists.items():
        lines += [f"[{heading}]", _SEPARATOR]
        for entry in sorted(each + _SEPARATOR for each in entries):
            if len(lines[-1]) > _LINE:
                lines.append(_SEPARATOR)
            lines[-1] += entry
    return "\n".join(lines) + "\n"
