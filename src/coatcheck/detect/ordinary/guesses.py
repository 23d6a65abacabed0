"""Drops the guesses that are no names, and marks those that are doubtful."""

import re
from dataclasses import replace

from coatcheck.cancellation import cancellable
from coatcheck.detect.findings import IN_DOUBT, Finding
from coatcheck.detect.ordinary import alphabetic, korean, technical
from coatcheck.detect.ordinary.document import Document
from coatcheck.detect.ordinary.lists import is_listed
from coatcheck.detect.ordinary.sayings import is_in_a_saying
from coatcheck.detect.phrases import is_hangul
from coatcheck.detect.reading import Reading

_CERTAIN = 0.99
_REACH = 240  # characters on each side in which signs of technical text are sought
_TECHNICAL = re.compile(
    r"`|\][(\[]|#(?<![^\n]#)#{0,3} |--(?<=\s--)[a-z]|\*\*\w|\n---\n|-[+|]-"
)
_ONE_SCRIPT = re.compile("[가-힣]+(?: [가-힣]+)*|[^ 가-힣]+(?: +[^ 가-힣]+)*")


def without_ordinary_words(guesses: list[Finding], reading: Reading) -> list[Finding]:
    kept = []
    document = Document(reading)
    for guess in cancellable(guesses):
        if guess.label == "PERSON" and is_in_a_saying(guess, reading.lower):
            continue
        if guess.label != "PERSON" or _is_plainly_a_name(guess, reading.text):
            kept.append(guess)
            continue
        trimmed = alphabetic.trimmed(guess, reading.text)
        if judged := _judged(trimmed, reading, document):
            kept.append(judged)
    return kept


def _is_plainly_a_name(guess: Finding, text: str) -> bool:
    """Most guesses in real traffic are, and need no more work."""
    if guess.score < _CERTAIN:
        return False
    written = text[guess.start : guess.end]
    if is_hangul(written[0]):
        return korean.is_full_name(written) and not is_listed(written, "korean")
    first = written.partition(" ")[0].lower()
    is_a_thing = is_listed(first, "products") or is_listed(first, "eponyms")
    if is_a_thing or is_listed(first, "dutch imperatives") or " te " in written:
        return False
    return written[0].isupper() and is_listed(first, "names")


def _judged(guess: Finding, reading: Reading, document: Document) -> Finding | None:
    """A guess in two scripts goes only if neither part is a name."""
    text = reading.text
    near = max(guess.start - _REACH, 0), guess.end + _REACH
    is_technical = _TECHNICAL.search(text, *near) is not None
    doubts = []
    for match in _ONE_SCRIPT.finditer(text, guess.start, guess.end):
        part = guess.at(*match.span())
        if is_hangul(match[0][0]):
            if korean.is_no_name(part, text, is_technical):
                continue
            if not korean.is_a_term(part, text, document):
                doubts.append(korean.is_doubtful(part, text))
            continue
        placed = alphabetic.Guess.of(part, reading, is_technical)
        if not placed.words or alphabetic.is_no_name(placed):
            continue
        if not technical.is_a_term(placed, document):
            doubts.append(alphabetic.is_doubtful(placed))
    if not doubts:
        return None
    return replace(guess, reason=IN_DOUBT) if all(doubts) else guess
