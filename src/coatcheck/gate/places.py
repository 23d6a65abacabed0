"""Finds a scope's tokens in a whole or streamed text, each with its surroundings."""

import re
from collections import deque
from collections.abc import Callable, Iterable
from typing import NamedTuple, Protocol

from coatcheck.gate import links, particles, tokens
from coatcheck.gate.edits import Edit, applied
from coatcheck.gate.json_reader import JsonReader, Run
from coatcheck.gate.particles import Correction

FindTokens = Callable[[str], list[tokens.Occurrence]]

_CONTEXT = 320
_PIECE = 1 << 16
_UP_TO_LAST_WORD = re.compile(r'.*[\s"]', re.DOTALL)


class Wording(Protocol):
    """What a scope makes of the text beside one of its tokens."""

    def particle_after(self, token: str, text: str, at: int) -> Correction | None: ...

    def stays_closed(self, token: str, text: str, at: int) -> bool: ...


class JsonValue(NamedTuple):
    """A JSON string that holds one token and nothing else."""

    key: str
    start: int  # with its quotes
    end: int


class Place(NamedTuple):
    token: str
    start: int
    end: int
    link: str | None  # the URL around it
    json_depth: int = 0
    json_value: JsonValue | None = None
    particle: str = ""  # the right one, if the place ends with a wrong one
    is_in_key: bool = False


def places_in(
    text: str, find_tokens: FindTokens, wording: Wording | None = None
) -> list[Place]:
    if "\\" not in text and not find_tokens(text):
        return []
    finder = PlaceFinder(find_tokens, wording)
    places = []
    for start in range(0, len(text), _PIECE):
        end = start + _PIECE
        places += finder.feed(text[start:end], final=end >= len(text))
    return places


class PlaceFinder:
    """Tokens and links are sought in the decoded text, so no escape hides one."""

    def __init__(self, find_tokens: FindTokens, wording: Wording | None) -> None:
        self.settled = 0  # no later place starts before this offset
        self._reader = JsonReader()
        self._prose = _ProseFinder(find_tokens, wording)
        self._runs: deque[tuple[int, Run]] = deque()  # each with its decoded offset
        self._decoded = 0
        self._length = 0

    def feed(self, text: str, *, final: bool = False) -> list[Place]:
        if not self._runs and self._reader.skip_prose(text):
            return self._feed_prose(text, final)
        if not self._runs and (held := self._prose.held):  # it came as prose
            start = self._length - len(held)
            self._runs.append((self._prose.settled, Run(held, start, self._length)))
        self._length += len(text)
        runs = self._reader.feed(text, final=final)
        for run in runs:
            self._runs.append((self._decoded, run))
            self._decoded += len(run.text)
        found = self._prose.feed("".join(run.text for run in runs), final)
        places = list(map(self._in_source, found))
        self._settle(final)
        return places

    def _feed_prose(self, text: str, final: bool) -> list[Place]:
        """In prose, decoded and source offsets differ by a constant."""
        self._length += len(text)
        self._decoded += len(text)
        shift = self._length - self._decoded
        found = self._prose.feed(text, final)
        self.settled = self._prose.settled + shift
        if not shift:
            return found
        return [
            place._replace(start=place.start + shift, end=place.end + shift)
            for place in found
        ]

    def _in_source(self, place: Place) -> Place:
        previous = self._drop_runs_before(place.start)
        offset, first = self._runs[0]
        start = first.start + (place.start - offset if first.is_verbatim else 0)
        self._drop_runs_before(place.end - 1)
        offset, last = self._runs[0]
        end = last.start + place.end - offset if last.is_verbatim else last.end
        value = None
        if previous and previous.key is not None and previous.end == start:
            following = self._runs[1][1] if len(self._runs) > 1 else last
            if following.kind == "closing quote" and following.start == end:
                value = JsonValue(previous.key, previous.start, following.end)
        return place._replace(
            start=start,
            end=end,
            json_depth=first.depth,
            json_value=value,
            is_in_key=first.is_in_key,
        )

    def _drop_runs_before(self, position: int) -> Run | None:
        """Drops the runs that end by a decoded position, and gives the last of them."""
        dropped = None
        while self._runs and self._runs[0][0] + len(self._runs[0][1].text) <= position:
            dropped = self._runs.popleft()[1]
        return dropped

    def _settle(self, final: bool) -> None:
        position = self._prose.settled
        previous = self._drop_runs_before(position)
        is_between_runs = not self._runs or self._runs[0][0] == position
        if previous and previous.key is not None and is_between_runs and not final:
            # This quote goes too, if a token follows that was a number.
            self._runs.appendleft((position - 1, previous))
            self.settled = previous.start
        elif self._runs:
            offset, run = self._runs[0]
            self.settled = run.start + (position - offset if run.is_verbatim else 0)
        elif previous:
            self.settled = previous.end


class _ProseFinder:
    """Holds a word back while a token could be forming in it, or a link around one."""

    def __init__(self, find_tokens: FindTokens, wording: Wording | None) -> None:
        self.settled = 0
        self._find_tokens = find_tokens
        self._wording = wording
        self._before = ""
        self.held = ""

    def feed(self, text: str, final: bool) -> list[Place]:
        held = self.held + text
        found = self._find_tokens(held)
        count = len(held) if final else _complete_length(held, found)
        found = [each for each in found if each.end <= count]
        passing = held[:count]
        places = []
        if found:
            passing, respelt = _as_issued(passing, found, len(self._before))
            context = self._before + passing + held[count:]
            places = self._places(held, found, links.links_around(context, respelt))
            places = self._less_the_closed(places, context, respelt)
        self.held = held[count:]
        self.settled += count
        self._before += passing
        if len(self._before) > 3 * _CONTEXT and not final:
            self._before = _context_of(self._before)
        return places

    def _places(
        self, held: str, found: list[tokens.Occurrence], around: Iterable[str | None]
    ) -> list[Place]:
        places = []
        for (start, end, token), link in zip(found, around, strict=True):
            place = Place(token, start + self.settled, end + self.settled, link)
            correction = None
            if link is None and self._wording:
                correction = self._wording.particle_after(token, held, end)
            if correction:
                end = place.end + len(correction.wrong)
                place = place._replace(end=end, particle=correction.right)
            places.append(place)
        return places

    def _less_the_closed(
        self, places: list[Place], context: str, respelt: list[tokens.Occurrence]
    ) -> list[Place]:
        if self._wording is None:
            return places
        return [
            place
            for place, (start, _, token) in zip(places, respelt, strict=True)
            if not self._wording.stays_closed(token, context, start)
        ]


def _as_issued(
    text: str, found: list[tokens.Occurrence], offset: int
) -> tuple[str, list[tokens.Occurrence]]:
    """The text with each token in its own spelling, so that one link is one text, and
    where the tokens then stand, counted from `offset`."""
    respelt = []
    for start, end, token in found:
        new_start = start + offset
        respelt.append(tokens.Occurrence(new_start, new_start + len(token), token))
        offset += len(token) - (end - start)
    return applied(text, map(Edit._make, found)), respelt


def _complete_length(held: str, found: list[tokens.Occurrence]) -> int:
    """How much of the text no later character can change the reading of."""
    complete = _UP_TO_LAST_WORD.match(held)
    last_word = complete.end() if complete else 0
    if last_word == len(held):
        return last_word
    earliest = max(last_word, len(held) - links.LONGEST_WORD)
    count = max(earliest, tokens.possible_beginning(held))
    for occurrence in found:
        if occurrence.end + particles.REACH > earliest and occurrence.end > last_word:
            return min(count, occurrence.start)
    return count


def _context_of(before: str) -> str:
    """Enough of the past to know that a link is still open, however it was padded."""
    start = links.open_link_start(before)
    if start is None:
        return before[-_CONTEXT:]
    if len(before) - start > links.LONGEST_LINK:
        ending = before[-tokens.LONGEST :].replace("(", "").replace(")", "")
        return before[start : start + _CONTEXT] + ending
    return before[start:]
