"""Values already found, which stay hidden wherever they recur."""

import hashlib
import re
import threading
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from coatcheck.cancellation import checkpoint
from coatcheck.detect.code import is_code
from coatcheck.detect.dictionary import is_ambiguous_as_name, is_ordinary_word
from coatcheck.detect.findings import (
    DENIED,
    IN_DOUBT,
    NAME_LABELS,
    Finding,
    touches,
    values_of,
)
from coatcheck.detect.phrases import Phrases, RespacedPhrases, is_han_or_kana, is_hangul
from coatcheck.detect.reading import Reading
from coatcheck.detect.value_phrases import phrases_of
from coatcheck.text import fold, folded, lowered

# Start and end in the reading, the label, and whether it is beyond doubt.
Recurrence = tuple[int, int, str, bool]

_NUMBER = re.compile(r"[\d\W]*")
_IN_A_LONGER_NUMBER = re.compile(r"\d[.,:/\-]\d")
_NAMES_A_REFERENCE = re.compile(
    r"(?:order|ticket|invoice|bestel(?:ling)?|factuur|주문)"
    r" ?(?:number|no\.?|nummer|nr\.?|번호[는가]?)?[ :#]{1,3}\Z"
)
_BEFORE_A_SUBJECT = re.compile(r"\b(?:is|was|has|does|did|can|should|tell|ask|with) \Z")
_AFTER_A_SUBJECT = re.compile(r"'s | (?:is|was|has|had|turns|says|said|wants|needs)\b")
# Defaults, which far more often name a program, an account or a greeting.
_STOCK_PASSWORDS = frozenset(
    """password passwd pass secret admin administrator root user guest test testing demo
    example default changeme welcome hello login master local localhost development
    production postgres postgresql mysql mariadb mongo mongodb redis oracle elastic
    rabbitmq minio minioadmin docker ubuntu vagrant raspberry airflow grafana keycloak
    wordpress django wachtwoord geheim welkom""".split()
)


class Version(NamedTuple):
    """Equal for equal values in equal order, so that results can be cached."""

    additions: int
    digest: bytes


class KnownValues:
    """Threads may share one."""

    def __init__(self) -> None:
        self._labels: dict[str, str] = {}  # by phrase
        self._spellings: set[str] = set()
        self._short: set[str] = set()  # these recur only where the gate put them
        self._doubtful: set[str] = set()  # spellings that only unsure guesses gave
        self._secrets: set[str] = set()  # these recur however short or ordinary
        self._phrases = Phrases()
        self._by_hand = RespacedPhrases()
        self._additions: list[tuple[str, str]] = []
        self._digests = [b""]
        self._lock = threading.Lock()

    def __bool__(self) -> bool:
        return bool(self._labels)

    def __contains__(self, value: object) -> bool:
        return value in self._spellings

    @property
    def version(self) -> Version:
        additions = len(self._digests) - 1
        return Version(additions, self._digests[additions])

    def added_since(self, version: Version) -> list[str] | None:
        """The phrases that are new since then.

        None if it never had that version, or if a value has been hidden by hand since,
        which recurs in more spellings than can be listed.
        """
        if self._digests[version.additions : version.additions + 1] != [version.digest]:
            return None
        added = self._additions[version.additions :]
        if any(label == DENIED for _, label in added):
            return None
        return [phrase for addition in added for phrase in phrases_of(*addition)]

    def add_found(self, findings: Sequence[Finding], text: str) -> None:
        for finding, value in zip(findings, values_of(findings, text), strict=True):
            if value not in self._spellings or value in self._doubtful:
                self.add(value, finding.label, in_doubt=finding.reason == IN_DOUBT)

    def add(
        self, value: str, label: str, *, by_hand: bool = False, in_doubt: bool = False
    ) -> None:
        """A value hidden `by_hand` recurs however short or ordinary it is. One that is
        `in_doubt` recurs only where the gate put it, until it is added again."""
        is_confirmed = value in self._doubtful and not in_doubt
        if value in self._spellings and not (by_hand or is_confirmed):
            return
        checkpoint()
        spelling = folded(value)
        whole = lowered(spelling)
        described = f"{label} {by_hand} {in_doubt} {spelling}".encode()
        with self._lock:
            self._spellings.update((value, spelling))
            if in_doubt:
                self._doubtful.add(value)
            else:
                self._doubtful.discard(value)
            if label == "SECRET" and len(whole) > 3 and not is_stock_password(whole):
                self._secrets.add(spelling)
            for phrase in phrases_of(whole, label):
                self._add_phrase(phrase, label, by_hand, in_doubt)
            self._additions.append((whole, label))
            chained = hashlib.blake2b(self._digests[-1] + described, digest_size=12)
            self._digests.append(chained.digest())

    def recurrences(
        self, reading: Reading, *, restored: bool = False
    ) -> list[Recurrence]:
        """In `restored` text a known spelling most likely stands where its token stood,
        however short or ordinary it is."""
        if not self._labels:
            return []
        found = list(self._in_encodings(reading))
        for start, end, phrase in self._matches(reading.lower):
            spelling = reading.text[start:end]
            is_certain = restored and spelling in self._spellings
            if spelling in self._secrets and not is_certain:
                is_certain = not _is_another_number(reading.lower, start, end)
            if is_certain or phrase not in self._short:
                found.append((start, end, self._labels[phrase], is_certain))
        return sorted(found)

    def _in_encodings(self, reading: Reading) -> Iterator[Recurrence]:
        """No words around it are weighed, so a value that may be a word is left."""
        for encoded in reading.encoded:
            decoded = fold(encoded.text)
            for start, end, phrase in self._matches(lowered(decoded.text)):
                label = self._labels[phrase]
                is_secret = decoded.text[start:end] in self._secrets
                is_telling = phrase not in self._short and not _is_doubtful(
                    phrase, label
                )
                if is_secret or is_telling:
                    span = encoded.source_span(*decoded.source_span(start, end))
                    yield *span, label, True

    def _matches(self, lower: str) -> list[tuple[int, int, str]]:
        with self._lock:
            return [*self._phrases.find(lower), *self._by_hand.find(lower)]

    def _add_phrase(
        self, phrase: str, label: str, by_hand: bool, in_doubt: bool
    ) -> None:
        if by_hand or (_can_spread(phrase) and not in_doubt):
            self._short.discard(phrase)
        elif phrase not in self._labels:
            self._short.add(phrase)
        if phrase in self._labels and not by_hand:
            return
        self._labels[phrase] = label
        self._phrases.add(phrase)
        if by_hand:
            self._by_hand.add(phrase)


def is_stock_password(value: str) -> bool:
    return value.lower() in _STOCK_PASSWORDS


def _is_another_number(lower: str, start: int, end: int) -> bool:
    """Such as an order's, the year of a date, or the decimals of an amount."""
    return lower[start:end].isdigit() and bool(
        _NAMES_A_REFERENCE.search(lower, max(start - 24, 0), start)
        or _IN_A_LONGER_NUMBER.match(lower, max(start - 2, 0), start + 1)
        or _IN_A_LONGER_NUMBER.match(lower, end - 1)
    )


def _can_spread(value: str) -> bool:
    """A short number recurs by chance."""
    return len(value) > 5 or (len(value) > 1 and not _NUMBER.fullmatch(value))


def believable(
    recurrences: Iterable[Recurrence],
    reading: Reading,
    maybe_names: Sequence[tuple[int, int]],
) -> Iterator[Finding]:
    """The recurrences that are not an ordinary word or code by another reading."""
    is_doubtful: dict[tuple[str, str], bool] = {}  # so that no value outlives this text
    for start, end, label, is_certain in recurrences:
        checkpoint()
        if not is_certain:
            if not touches(maybe_names, start, end):
                value = reading.lower[start:end], label
                if value not in is_doubtful:
                    is_doubtful[value] = _is_doubtful(*value)
                if is_doubtful[value] and not _is_no_place(label, reading, start, end):
                    continue
            if label in NAME_LABELS and is_code(reading.text, start, end):
                continue
        yield Finding(start, end, label, 0.5, "found elsewhere in this scope")


def _is_no_place(label: str, reading: Reading, start: int, end: int) -> bool:
    """Whether a name that a place or a month has too stands as a person's does."""
    if label not in NAME_LABELS or not reading.text[start:end].istitle():
        return False
    before = _BEFORE_A_SUBJECT.search(reading.lower, max(start - 8, 0), start)
    after = _AFTER_A_SUBJECT.match(reading.lower, end)
    return bool(before or after) and not is_ordinary_word(reading.lower[start:end])


def _is_doubtful(phrase: str, label: str) -> bool:
    if label in ("HEALTH", "BELIEF", "CONVICTION", DENIED):
        return False
    if label in ("ETHNIC_ORIGIN", "SEXUAL_ORIENTATION"):
        return True  # a token in "Turkish coffee" would tell what it stands for
    if len(phrase) < 3 and not (is_hangul(phrase[0]) or is_han_or_kana(phrase[0])):
        return True
    if label not in NAME_LABELS:
        return is_ordinary_word(phrase)
    if is_ambiguous_as_name(phrase):
        return True
    return " " in phrase and all(map(is_ordinary_word, phrase.split()))
