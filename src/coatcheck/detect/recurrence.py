"""Values already found, which stay hidden wherever they recur."""

import hashlib
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache

from coatcheck.detect.code import is_code
from coatcheck.detect.dictionary import is_ambiguous_as_name, is_ordinary_word
from coatcheck.detect.findings import DENIED, Finding, touches, values_of
from coatcheck.detect.phrases import Phrases, is_hangul
from coatcheck.detect.reading import Reading
from coatcheck.text import folded, lowered

Recurrence = tuple[
    int, int, str, bool
]  # start and end in the reading, the label, and whether it is beyond doubt

_PARTICLES = frozenset(
    "de van der den het ter ten von del della dos das des bin ben ibn ait the and mac aan uit voor onder".split()
)
_NAME_PART = re.compile(r"[^\W\d_]{2,}(?:'[^\W\d_]{2,})?")
_HANGUL = re.compile("[가-힣]*")
_NUMBER = re.compile(r"[\d\W]*")


def _parts(name: str) -> list[str]:
    if _HANGUL.fullmatch(name):
        return [name[-2:]] if len(name) in (3, 4) else []
    return [part for part in _NAME_PART.findall(name) if part not in _PARTICLES]


def _can_spread(value: str) -> bool:
    """A short number recurs by chance."""
    return len(value) > 5 or (len(value) > 1 and not _NUMBER.fullmatch(value))


class KnownValues:
    def __init__(self) -> None:
        self._labels: dict[str, str] = {}
        self._spellings: set[str] = set()
        self._phrases = Phrases()
        self._short: set[str] = set()  # these recur only where the gate itself put them
        self._digest = hashlib.blake2b(digest_size=16)

    def __bool__(self) -> bool:
        return bool(self._labels)

    @property
    def digest(self) -> bytes:
        """Equal for equal histories, so what was found with these values can be cached."""
        return self._digest.digest()

    def add_found(self, findings: Sequence[Finding], text: str) -> None:
        for finding, value in zip(findings, values_of(findings, text), strict=True):
            self.add(value, finding.label)

    def add(self, value: str, label: str, *, by_hand: bool = False) -> None:
        """A value hidden `by_hand` recurs however short or ordinary it is."""
        if value in self._spellings and not by_hand:
            return
        spelling = folded(value)
        self._spellings.update((value, spelling))
        self._digest.update(f"{label} {len(spelling)} {spelling}".encode())
        whole = lowered(spelling)
        for phrase in (whole, *_parts(whole)) if label == "PERSON" else (whole,):
            if by_hand:
                self._short.discard(phrase)
            elif phrase in self._labels or not phrase:
                continue
            elif not _can_spread(phrase):
                self._short.add(phrase)
            self._labels[phrase] = label
            self._phrases.add(phrase)

    def recurrences(
        self, reading: Reading, *, restored: bool = False
    ) -> list[Recurrence]:
        """In `restored` text a known spelling most likely stands where its token stood, however ordinary it is."""
        text, labels, spellings = (
            reading.text,
            self._labels,
            self._spellings if restored else (),
        )
        return sorted(
            (start, end, labels[phrase], text[start:end] in spellings)
            for start, end, phrase in self._phrases.find(reading.lower)
            if phrase not in self._short or text[start:end] in spellings
        )


def believable(
    recurrences: Iterable[Recurrence],
    reading: Reading,
    maybe_names: Sequence[tuple[int, int]],
) -> Iterator[Finding]:
    is_doubtful = cache(
        _is_doubtful
    )  # for this text alone, so that no value outlives it
    for start, end, label, is_certain in recurrences:
        if not is_certain:
            if not touches(maybe_names, start, end) and is_doubtful(
                reading.lower[start:end], label
            ):
                continue
            if label == "PERSON" and is_code(reading.text, start, end):
                continue
        yield Finding(start, end, label, 0.5, "found elsewhere in this scope")


def _is_doubtful(phrase: str, label: str) -> bool:
    if label in ("HEALTH", "BELIEF", DENIED):
        return False
    if len(phrase) < 3 and not is_hangul(phrase[0]):
        return True
    if label != "PERSON":
        return is_ordinary_word(phrase)
    return is_ambiguous_as_name(phrase) or (
        " " in phrase and all(map(is_ordinary_word, phrase.split()))
    )
