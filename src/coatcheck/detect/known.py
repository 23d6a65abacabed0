"""Values already found, which stay hidden wherever they recur."""

import hashlib
import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence

from coatcheck.detect.code import is_code
from coatcheck.detect.dictionary import is_ambiguous_as_name, is_ordinary_word
from coatcheck.detect.findings import DENIED, Finding
from coatcheck.detect.folding import folded, lowered
from coatcheck.detect.phrases import Phrases, is_hangul
from coatcheck.detect.reading import Reading

_PARTICLES = frozenset(
    "van der den het ter ten von del della dos das des bin ben ibn ait the and mac aan uit voor onder".split()
)
_NAME_PART = re.compile(r"[^\W\d_]{2,}(?:'[^\W\d_]{2,})?")


def _parts(name: str) -> list[str]:
    if all(map(is_hangul, name)):
        return [name[-2:]] if len(name) in (3, 4) else []
    return [part for part in _NAME_PART.findall(name) if part not in _PARTICLES and part != "de"]


def _can_spread(value: str) -> bool:
    if re.fullmatch(r"[\d\W]*", value):
        return len(value) > 5  # a short number recurs by chance
    return len(value) > 1


class KnownValues:
    def __init__(self) -> None:
        self._labels: dict[str, str] = {}
        self._spellings: set[str] = set()
        self._phrases = Phrases()
        self._doubtful: dict[str, bool] = {}
        self._digest = hashlib.blake2b(digest_size=16)

    def __bool__(self) -> bool:
        return bool(self._labels)

    @property
    def digest(self) -> bytes:
        """Equal for equal histories, so what was found with these values can be cached."""
        return self._digest.digest()

    def add(self, value: str, label: str, *, by_hand: bool = False) -> None:
        """A value hidden `by_hand` recurs however short or ordinary it is."""
        if value in self._spellings and not by_hand:
            return
        spelling = folded(value)
        self._spellings |= {value, spelling}
        self._digest.update(f"{label} {len(spelling)} {spelling}".encode())
        whole = lowered(spelling)
        for phrase in (whole, *(_parts(whole) if label == "PERSON" else ())):
            if by_hand or (phrase not in self._labels and _can_spread(phrase)):
                self._labels[phrase] = label
                self._phrases.add(phrase)
                self._doubtful.pop(phrase, None)

    def find(self, reading: Reading, maybe_names: Sequence[tuple[int, int]], *, restored: bool) -> Iterator[Finding]:
        """In `restored` text a known spelling most likely stands where its token stood, however ordinary it is."""
        for start, end, phrase in self._phrases.find(reading.lower):
            label = self._labels[phrase]
            if not (restored and reading.text[start:end] in self._spellings):
                if self._is_doubtful(phrase) and not _touches(maybe_names, start, end):
                    continue
                if label == "PERSON" and is_code(reading.text, start, end):
                    continue
            yield Finding(start, end, label, 0.5, "found elsewhere in this scope")

    def _is_doubtful(self, phrase: str) -> bool:
        if phrase not in self._doubtful:
            label = self._labels[phrase]
            is_word = is_ambiguous_as_name if label == "PERSON" else is_ordinary_word
            too_short = len(phrase) < 3 and not is_hangul(phrase[0])
            is_phrase = label == "PERSON" and " " in phrase and all(map(is_ordinary_word, phrase.split()))
            self._doubtful[phrase] = label not in ("HEALTH", "BELIEF", DENIED) and (
                too_short or is_word(phrase) or is_phrase
            )
        return self._doubtful[phrase]


def _touches(spans: Sequence[tuple[int, int]], start: int, end: int) -> bool:
    index = bisect_right(spans, start, key=lambda span: span[1])
    return index < len(spans) and spans[index][0] < end
