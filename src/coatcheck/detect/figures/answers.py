"""Tells the names in an answer about the world from those in a record or a greeting."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from coatcheck.detect.figures import vocabulary
from coatcheck.detect.figures.passage import (
    Passage,
    is_about_business,
    is_about_own_affairs,
)
from coatcheck.detect.languages import language_of
from coatcheck.text import lowered

# A model says "you" and "I" of anything, so only these show its reader's affairs.
_PERSONAL = re.compile(r"\b(?:your|our|my|jouw|uw|onze|mijn)\b|저희|귀하")
_SPOKEN_TO = re.compile(r"^\W{0,3}_[,!] (?:i|you|that|this|the|it|ik|je|u|dat)\b")
_CALLED = re.compile(r"^[^,]{0,40}, _[!.?,]")
_CONVERSATIONAL = re.compile(r"\b(?:i|me|we|you|ik|je|u)\b")
_INVENTS = re.compile(r"\b(?:story|stories|tale|verhaal\w{0,3})\b|이야기|동화")
_LONGEST_FOLLOW_UP = 80  # characters


class Question(NamedTuple):
    text: str
    names_a_figure: bool


def asks_about_the_world(questions: Sequence[Question]) -> bool:
    """Whether the last question asks for general knowledge or fiction, or is a short
    follow-up to one that does."""
    for question in reversed(questions):
        if question.names_a_figure:
            return True
        lower = lowered(question.text)
        if is_about_own_affairs(lower):
            return False
        if _is_general(lower):
            return True
        if len(lower) > _LONGEST_FOLLOW_UP:
            return False
    return False


def _is_general(lower: str) -> bool:
    wording = vocabulary.wording_of(language_of(lower))
    if wording.of_the_world.found_in(lower) or _INVENTS.search(lower):
        return True
    if not wording.asks.search(wording.polite.sub("", lower)):
        return False
    return bool(wording.of_a_life.found_in(lower))


def is_told_as_knowledge(lower: str, start: int, end: int, is_public: bool) -> bool:
    """Whether a name in an answer is neither spoken to, listed as in a record, nor said
    to have dealings with anybody. `is_public` if the user has treated it so."""
    passage = Passage(lower, start, end)
    sentence = passage.sentence
    if is_about_business(passage.surroundings):
        return False
    if is_public:
        return True
    if passage.is_addressed_or_listed or _PERSONAL.search(sentence):
        return False
    if _SPOKEN_TO.search(sentence):
        return False
    if _CALLED.search(sentence) and not passage.wording.of_the_world.found_in(sentence):
        return False
    return not is_about_own_affairs(_CONVERSATIONAL.sub("", sentence))
