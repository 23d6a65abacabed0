"""Corrects the tagger's guesses by their form and their place."""

import re
from dataclasses import replace

from coatcheck.cancellation import cancellable
from coatcheck.detect.code import is_code
from coatcheck.detect.dictionary import (
    is_ambiguous_as_name,
    is_only_a_korean_noun,
    is_ordinary_word,
)
from coatcheck.detect.findings import Finding, merged, outside, touches
from coatcheck.detect.labelled import Fields
from coatcheck.detect.ordinary.lists import is_listed
from coatcheck.detect.reading import Reading

_DETERMINER = re.compile("^(?:제|내|저희|우리|이|그|저) ")
_HONORIFIC = re.compile(" ?[님씨]")  # before it, any noun is a nickname
_WHOLE_NAME = re.compile(r"[^\W\d_]{2,30}(?: [^\W\d_]{2,30}){1,4}")
_MEASURE = re.compile(r"[\d ,.]{1,20}square (?:miles?|feet|foot|(?:kilo)?met[er]{2}s?)")
_HAN = re.compile("[\u4e00-\u9fff]")
_SURE = 0.8
_SURE_OF_ONE_CHARACTER = 0.95
_SHORT_TEXT = 60
_SHORTEST = {"ADDRESS": 7}


def known_names_among(
    maybe_names: list[tuple[int, int]], guesses: list[Finding], text: str
) -> list[Finding]:
    """The words that the tagger half takes for a name, and that are nothing else.

    Only in a text so short that it gives the tagger little to go by.
    """
    if len(text) > _SHORT_TEXT:
        return []
    capitalised = [span for span in maybe_names if text[slice(*span)].istitle()]
    sure = (each for each in guesses if each.label == "PERSON" or each.score >= _SURE)
    taken = [(each.start, each.end) for each in merged(sure)]
    return [
        Finding(start, end, "PERSON", 0.2, "a known name")
        for start, end in capitalised
        if not touches(taken, start, end) and _is_only_a_name(text, start, end)
    ]


def _is_only_a_name(text: str, start: int, end: int) -> bool:
    if text[end : end + 2].istitle():  # it may go on as a firm's or a building's does
        return False
    word = text[start:end].lower()
    return is_listed(word, "names") and not is_ambiguous_as_name(word)


def plausible(
    guesses: list[Finding], certain: list[Finding], reading: Reading, fields: Fields
) -> list[Finding]:
    if not guesses:
        return []
    # A name inside an e-mail address belongs to that address, hidden or not.
    owners = merged(each for each in certain if each.label not in ("ADDRESS", "PERSON"))
    taken = [(owner.start, owner.end) for owner in owners]
    free = outside(guesses, taken, reading.text)
    free = [_as_what_is_left(guess, reading.text) for guess in free]
    return [
        guess for guess in cancellable(free) if _is_plausible(guess, reading, fields)
    ]


def _as_what_is_left(guess: Finding, text: str) -> Finding:
    """A name before a phone number reads as a street, until the number is taken out."""
    if guess.label == "ADDRESS" and _WHOLE_NAME.fullmatch(text, guess.start, guess.end):
        first_word = text[guess.start : guess.end].partition(" ")[0]
        if is_listed(first_word.lower(), "names"):
            return replace(guess, label="PERSON")
    return guess


def _is_plausible(guess: Finding, reading: Reading, fields: Fields) -> bool:
    word = reading.text[guess.start : guess.end]
    if not _is_long_enough(guess, word):
        return False
    if is_code(reading.text, guess.start, guess.end):
        return False
    if word.endswith("nummer") and word.isalpha():  # Dutch makes ever new labels of it
        return False
    if guess.score < _SURE and word.islower() and is_ordinary_word(word):
        return False
    if guess.label != "PERSON":
        return not _MEASURE.fullmatch(word)
    is_noun = is_only_a_korean_noun(_DETERMINER.sub("", word))
    if is_noun and not _HONORIFIC.match(reading.text, guess.end):
        return False
    return not fields.rule_out(guess)


def _is_long_enough(guess: Finding, word: str) -> bool:
    if guess.label == "PERSON" and _HAN.fullmatch(word):  # a whole name: 森, 蓮
        return guess.score >= _SURE_OF_ONE_CHARACTER
    return len(word) >= _SHORTEST.get(guess.label, 2)
