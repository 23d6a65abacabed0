"""Recognises a value that the gate restored, when a client sends it back.

A PIN is known only by the words before it, and a client may trim those from its
history. So each restored value leaves marks: keyed hashes of the value alone if nothing
else could look like it, and otherwise of the value with two words beside it. A text is
searched by the hashes of its words, and so no value has to be kept.
"""

import re
from array import array
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple, Protocol

from coatcheck.cancellation import checkpoint
from coatcheck.detect import Detector, Finding
from coatcheck.gate.policy import FILE
from coatcheck.gate.request.cache import ScanCache, Source
from coatcheck.gate.request.contexts import (
    ALONE,
    IN_MODELS_TURN,
    WORD,
    contexts_to_mark,
    neighbours_of,
)
from coatcheck.store import Key
from coatcheck.text import escape, folded
from coatcheck.vault import Mark

_MOST_IN_MEMORY = 100_000
_SHORT = 5  # characters, which could recur by chance
_ADDRESS = re.compile(r"[\w.+@\-]++")
_DIGIT = re.compile(r"\d")
_POINT = re.compile(r"\d\.\d")
_STRETCH = re.compile(r".{1,65536}\w{0,65536}", re.DOTALL)

Shapes = Mapping[int, Sequence[tuple[int, int]]]  # shift and length, by probe


class RestoredValue(NamedTuple):
    label: str
    before: str
    value: str
    after: str
    is_respelt: bool = False  # so the scope does not know it when it recurs
    is_whole: bool = True  # otherwise more of the answer will follow
    is_part: bool = False  # of a name or an address


class Marks(Protocol):
    key: Key
    is_shared: bool  # with other processes, which may need a mark at once

    def add(self, marks: Mapping[Mark, str]) -> None: ...

    def shapes(
        self, probes: Sequence[int], *, required: bool
    ) -> list[tuple[int, int, int]]: ...

    def labels(self, digests: Sequence[int], *, required: bool) -> dict[int, str]: ...


class MarksInMemory:
    """One scope's marks, for a gate that has no database."""

    is_shared = False

    def __init__(self, key: Key) -> None:
        self.key = key
        self._marks: dict[int, Mark] = {}

    def __bool__(self) -> bool:
        return bool(self._marks)

    def add(self, marks: Mapping[Mark, str]) -> None:
        self._marks.update((mark.digest, mark) for mark in marks)

    def shapes(
        self, probes: Sequence[int], *, required: bool
    ) -> list[tuple[int, int, int]]:
        wanted = set(probes)
        marks = (mark for mark in self._marks.values() if mark.probe in wanted)
        return [(mark.probe, mark.shift, mark.length) for mark in marks]

    def labels(self, digests: Sequence[int], *, required: bool) -> dict[int, str]:
        known = (digest for digest in digests if digest in self._marks)
        return {digest: self._marks[digest].label for digest in known}


class _Candidate(NamedTuple):
    guess: Finding  # in the reading, still without a label
    digests: list[int]


class RestoredValues:
    """One caller's view of the marks."""

    def __init__(
        self, marks: Marks, caller: str, cache: ScanCache, detector: Detector
    ) -> None:
        self._detector = detector
        self._marks = marks
        self._cache = cache
        self._hash = marks.key.short_digester("restored", caller)
        self._owner = marks.key, caller
        self._noted: set[int] = set()
        self._unhashed: deque[RestoredValue] = deque(maxlen=_MOST_IN_MEMORY)

    def note(self, restored: Iterable[RestoredValue]) -> None:
        """Call this before the values go to the client."""
        if self._marks.is_shared:
            self._add_marks(restored)
        else:
            self._unhashed.extend(restored)  # most scopes never mask again

    def find(
        self, sources: Sequence[Source], found: Sequence[Sequence[Finding]]
    ) -> list[list[Finding]]:
        """The restored values in each source, apart from what was `found` there."""
        while self._unhashed:
            self._add_marks([self._unhashed.popleft()])
        if not (self._marks and sources):
            return [[] for _ in sources]
        # A history may lean on the marks. A first turn works without a database.
        required = any(source.from_model for source in sources)
        probes = [self._probes(source) for source in sources]
        shapes = self._shapes(probes, required)
        candidates = [
            self._candidates(source, findings, shapes, shapes.keys() & own_probes)
            for source, findings, own_probes in zip(sources, found, probes, strict=True)
        ]
        digests = {
            digest for own in candidates for each in own for digest in each.digests
        }
        labels = self._marks.labels(list(digests), required=required) if digests else {}
        return [
            self._confirmed(source, own, labels)
            for source, own in zip(sources, candidates, strict=True)
        ]

    def _add_marks(self, restored: Iterable[RestoredValue]) -> None:
        new = {}
        for each in restored:
            # A history may be quoted as JSON in the middle of a text.
            for spelling in {each.value, escape(each.value)}:
                for mark in self._marks_of(each._replace(value=spelling)):
                    if mark.digest not in self._noted:
                        new[mark] = each.value
        if new:
            self._marks.add(new)
            if len(self._noted) > _MOST_IN_MEMORY:
                self._noted.clear()
            self._noted.update(mark.digest for mark in new)

    def _marks_of(self, restored: RestoredValue) -> Iterator[Mark]:
        label = restored.label
        is_plain_address = label == "EMAIL" and _ADDRESS.fullmatch(restored.value)
        if is_plain_address or label == FILE:  # their shapes give them away anywhere
            return
        before, value, after = map(folded, restored[1:4])
        text = before + value + after
        start = len(before)
        end = start + len(value)
        word = next((each for each in WORD.finditer(text) if each.end() > start), None)
        if word is None or word.start() >= end:
            return
        neighbours = neighbours_of(text, start, end)
        is_a_place = (
            restored.is_part and label == "ADDRESS" and not _DIGIT.search(value)
        )
        kind = "LOCATION" if is_a_place else label  # a town recurs by chance
        contexts = contexts_to_mark(kind, value, neighbours, restored.is_whole)
        if restored.is_respelt and len(value) > _SHORT:
            contexts = [ALONE]
        for context in contexts:
            digest = self._hash(f"{context}\0{value}")
            shift = word.start() - start
            yield Mark(digest, self._hash(word[0]), shift, len(value), label)

    def _digests(self, source: Source, start: int, end: int) -> list[int]:
        """Of each context in which this stretch could have been marked."""
        text = source.reading.text
        neighbours = neighbours_of(text, start, end)
        contexts = [ALONE, *neighbours.pairs, *neighbours.singles]
        if source.from_model and not _is_in_a_fraction(text, start, end):
            contexts.append(IN_MODELS_TURN)
        return [self._hash(f"{context}\0{text[start:end]}") for context in contexts]

    def _probes(self, source: Source) -> Sequence[int]:
        def hashed_words() -> Sequence[int]:
            hashes = array("q")
            for stretch in _STRETCH.finditer(source.reading.text):
                checkpoint()
                hashes.extend(map(self._hash, set(WORD.findall(stretch[0]))))
            return hashes

        key = "probes", source.key, self._owner
        return self._cache.recall(key, hashed_words, lambda hashes: len(hashes) // 25)

    def _shapes(self, probes: Sequence[Sequence[int]], required: bool) -> Shapes:
        wanted = probes[0] if len(probes) == 1 else list(set[int]().union(*probes))
        shapes = defaultdict(list)
        for probe, shift, length in sorted(
            set(self._marks.shapes(wanted, required=required))
        ):
            shapes[probe].append((shift, length))
        return shapes

    def _candidates(
        self, source: Source, found: Sequence[Finding], shapes: Shapes, hits: set[int]
    ) -> list[_Candidate]:
        if not hits:
            return []
        own_shapes = tuple((probe, *shapes[probe]) for probe in sorted(hits))
        key = "marks", source.key, source.from_model, self._owner, own_shapes
        return self._cache.recall(
            key, lambda: list(self._search(source, found, shapes)), len
        )

    def _search(
        self, source: Source, found: Sequence[Finding], shapes: Shapes
    ) -> Iterator[_Candidate]:
        text = source.reading.text
        taken = {(finding.start, finding.end) for finding in found}
        for word in WORD.finditer(text):
            checkpoint()
            for shift, length in shapes.get(self._hash(word[0]), ()):
                start = word.start() - shift
                if start < 0 or start + length > len(text):
                    continue
                guess = Finding(start, start + length, "", 1.0, "restored earlier")
                places = source.reading.place([guess])
                if any((place.start, place.end) not in taken for place in places):
                    digests = self._digests(source, start, start + length)
                    yield _Candidate(guess, digests)

    def _confirmed(
        self,
        source: Source,
        candidates: Iterable[_Candidate],
        labels: Mapping[int, str],
    ) -> list[Finding]:
        """A mark outlives the policy that hid its value, so this one decides."""
        marked = []
        for guess, digests in candidates:
            if label := next(filter(None, map(labels.get, digests)), None):
                marked.append(replace(guess, label=label))
        if not marked:
            return []

        def placed() -> list[Finding]:
            reading = source.reading
            return list(reading.place(self._detector.still_wanted(marked, reading)))

        return self._cache.recall(("confirmed", source.key, *marked), placed, len)


def _is_in_a_fraction(text: str, start: int, end: int) -> bool:
    before, after = text[max(start - 2, 0) : start + 1], text[end - 1 : end + 2]
    return bool(_POINT.fullmatch(before) or _POINT.fullmatch(after))
