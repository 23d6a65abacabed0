"""Follows an answer's tables and JSON lists, whose label stands far above its values.

The output door scans short stretches. So each row is given to it again under its
header, and each item under its key. The result is the same wherever the text is cut.
"""

import re
import sys
from collections import deque
from dataclasses import dataclass
from typing import NamedTuple

from coatcheck.detect import is_row_under, label_of

LONGEST_ROW = 4096

_KEY_REACH = 80
_KEY = re.compile(r'"([\w .\-]{1,60})"\s{0,4}:\s{0,12}\[\Z')
_GAP = r"[\s,]{0,200}+"
_OPEN_STRING = r'"(?:[^"\\\n]|\\.){0,1000}+'
_NUMBER = r"[\d.\-]{1,100}+"
_ITEM = re.compile(rf'{_GAP}({_OPEN_STRING}"|(?:{_NUMBER}|null)(?=[\s,\]]))')
_ITEM_SO_FAR = re.compile(rf"{_GAP}(?:{_OPEN_STRING}\\?|{_NUMBER}|nu?l?l?)?")


class Record(NamedTuple):
    start: int
    end: int
    labelled: str  # a text of its own that holds the record and its label
    origin: int  # where `labelled` would start in the answer


@dataclass
class _Region:
    start: int
    end: int = sys.maxsize


class _Reader:
    def __init__(self) -> None:
        self.records: deque[Record] = deque()
        self.regions: deque[_Region] = deque()
        self._unread = ""
        self._offset = 0  # where `_unread` starts
        self._label = ""  # written before each record; empty outside a region

    def is_complete_before(self, position: int) -> bool:
        return not self._label or self._offset >= position

    def _add(self, start: int, text: str, closing: str = "") -> None:
        labelled = self._label + text + closing
        origin = start - len(self._label)
        self.records.append(Record(start, start + len(text), labelled, origin))

    def _enter(self, label: str, start: int) -> None:
        self._label = label
        self.regions.append(_Region(start))

    def _leave(self, end: int) -> None:
        self._label = ""
        self.regions[-1].end = end


class _Rows(_Reader):
    def feed(self, text: str) -> None:
        unread = self._unread + text
        if "\n" not in text and len(unread) < LONGEST_ROW:
            self._unread = unread
            return
        at = 0
        while end := self._line_end(unread, at):
            self._take(unread[at:end], self._offset + at)
            at = end
        self._unread = unread[at:]
        self._offset += at

    def _line_end(self, text: str, start: int) -> int | None:
        """A line break inside a quoted cell ends no row."""
        limit = start + LONGEST_ROW
        has_quoted_cells = self._label and "|" not in self._label
        quotes = 0
        while end := text.find("\n", start, limit) + 1:
            quotes += text.count('"', start, end)
            if not (has_quoted_cells and quotes % 2):
                return end
            start = end
        return limit if len(text) >= limit else None

    def _take(self, line: str, start: int) -> None:
        if self._label and is_row_under(self._label, line):
            self._add(start, line)
            return
        if self._label:
            self._leave(start + len(line))
        if is_row_under(line, line):
            self._enter(line, start + len(line))


class _Items(_Reader):
    def __init__(self) -> None:
        super().__init__()
        self._before = ""

    def feed(self, text: str) -> None:
        if not self._label and "[" not in text:
            self._before = (self._before + text)[-_KEY_REACH:]
            self._offset += len(text)
            return
        text = self._before + self._unread + text
        at = len(self._before)
        origin = self._offset - at
        while at < len(text):
            if not self._label:
                at = self._seek_list(text, at, origin)
            elif item := _ITEM.match(text, at):
                self._add(origin + item.start(1), item[1], "]}")
                at = item.end()
            elif (so_far := _ITEM_SO_FAR.match(text, at)) and so_far.end() < len(text):
                at = so_far.end()
                self._leave(origin + at + 1)
            else:
                break
        self._before = text[max(at - _KEY_REACH, 0) : at]
        self._unread = text[at:]
        self._offset = origin + at

    def _seek_list(self, text: str, at: int, origin: int) -> int:
        end = text.find("[", at) + 1
        if not end:
            return len(text)
        key = _KEY.search(text, max(end - _KEY_REACH, 0), end)
        if key and label_of(key[1]):
            self._enter(f'{{"{key[1]}": [', origin + end)
        return end


class Records:
    """Offsets count from the start of the answer."""

    def __init__(self) -> None:
        self._rows = _Rows()
        self._items = _Items()
        self._readers = self._rows, self._items

    def feed(self, text: str) -> None:
        self._rows.feed(text)
        self._items.feed(text)

    def may_hold(self, start: int, end: int) -> bool:
        """Does this word stand under a label? Ask in the order of the text."""
        for reader in self._readers:
            regions = reader.regions
            while regions and regions[0].end <= start:
                regions.popleft()
            if regions and regions[0].start < end:
                return True
        return False

    def are_complete_before(self, position: int) -> bool:
        return all(reader.is_complete_before(position) for reader in self._readers)

    def between(self, start: int, end: int) -> list[Record]:
        """Those that end by `start` are forgotten."""
        found = []
        for reader in self._readers:
            while reader.records and reader.records[0].end <= start:
                reader.records.popleft()
            for record in reader.records:
                if record.start >= end:
                    break
                found.append(record)
        return found
