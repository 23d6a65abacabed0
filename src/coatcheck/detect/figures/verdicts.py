"""Decides whether the famous bearer of a name is meant, or a private namesake.

The classifier reads the words around the name. How sure it must be depends on how many
people have that name. Words of that person's own topic speak for them, and words of
private life against. All amounts are log-odds.
"""

import re
from enum import Enum, auto
from typing import NamedTuple

from coatcheck.detect.figures import vocabulary
from coatcheck.detect.figures.classifier import odds_of_fame
from coatcheck.detect.figures.names import Figure, Rarity, built_in_list
from coatcheck.detect.figures.passage import (
    Passage,
    is_about_business,
    is_about_own_affairs,
)
from coatcheck.detect.figures.topics import mentioned_in, topic_of
from coatcheck.detect.phrases import is_hangul

_WORD = re.compile(r"\w+")
_NEEDED_IF_NOBODY_ELSES = -3.5
_NEEDED_FOR_A_HOUSEHOLD_NAME = -0.5
_NEEDED = {Rarity.DISTINCTIVE: -0.5, Rarity.SHARED: 0.5, Rarity.COMMON: 1.5}
_NEEDED_BESIDE_PRIVATE_WORDS = 1.0
_NEEDED_WITHOUT_A_SUBJECT = 4.5  # of a common name, as in "How old is _?"
_FOR_COMPANY = 0.5
_FOR_BEING_WELL_KNOWN = 0.5
_FOR_WORDS_OF_THE_TOPIC = (0.0, 2.5, 3.5)  # none, one, more
# The classifier does not know every word, so these lists speak against it.
_AGAINST_THE_WRITERS_LIFE = 7.0
_AGAINST_DAILY_LIFE = 4.0
_AGAINST_DEALINGS = 2.5
_AGAINST_DEALINGS_NEARBY = 1.0
_AGAINST_BUSINESS_NEARBY = 2.5
_SURELY_PRIVATE = -4.0


class Verdict(Enum):
    PUBLIC = auto()
    OPEN = auto()  # hidden, unless the text has shown elsewhere whom it means
    PRIVATE = auto()


class _Evidence(NamedTuple):
    odds: float
    has_private_words: bool  # in the name's own sentence


def verdict_on(figure: Figure, passage: Passage, has_company: bool) -> Verdict:
    """`has_company` tells of another listed name in its sentence."""
    if _asks_for_a_birthday_in_history(figure, passage):
        return Verdict.PUBLIC
    evidence = _evidence_in(passage, figure.words)
    odds = evidence.odds + _FOR_COMPANY * has_company
    if odds >= _odds_needed(figure, evidence, passage):
        return Verdict.PUBLIC
    return Verdict.PRIVATE if odds < _SURELY_PRIVATE else Verdict.OPEN


def odds_of_a_figure(passage: Passage, name: list[str]) -> float:
    """`name` is as `words_of` gives it."""
    return _evidence_in(passage, name).odds


def has_a_subject(passage: Passage, name: list[str]) -> bool:
    """Whether it has a word of history, art or the like, or of that person's topic."""
    if passage.wording.of_the_world.found_in(passage.sentence):
        return True
    return bool(mentioned_in(passage.surroundings, topic_of(name)))


def _evidence_in(passage: Passage, name: list[str]) -> _Evidence:
    topic = topic_of(name)
    mentioned = mentioned_in(passage.surroundings, topic)
    surroundings = _without(mentioned, passage.surroundings)
    odds = odds_of_fame(passage) + _FOR_BEING_WELL_KNOWN * bool(topic)
    odds -= _AGAINST_BUSINESS_NEARBY * is_about_business(surroundings)
    if against := _against_in(_without(mentioned, passage.sentence)):
        return _Evidence(odds - against, has_private_words=True)
    odds += _FOR_WORDS_OF_THE_TOPIC[min(len(mentioned), 2)]
    odds -= _AGAINST_DEALINGS_NEARBY * is_about_own_affairs(surroundings)
    return _Evidence(odds, has_private_words=False)


def _without(topic: set[str], text: str) -> str:
    """Without the words of the topic and of any request, which show no namesake."""
    text = vocabulary.OF_ANY_REQUEST.sub("", text)
    if not topic:
        return text
    return _WORD.sub(lambda word: "" if word[0] in topic else word[0], text)


def _against_in(sentence: str) -> float:
    if vocabulary.is_in_the_writers_life(sentence):
        return _AGAINST_THE_WRITERS_LIFE
    if vocabulary.has_a_word_of_daily_life(sentence) or is_about_business(sentence):
        return _AGAINST_DAILY_LIFE
    return _AGAINST_DEALINGS * is_about_own_affairs(sentence)


def _odds_needed(figure: Figure, evidence: _Evidence, passage: Passage) -> float:
    if _is_nobody_elses(figure):
        return _NEEDED_IF_NOBODY_ELSES
    is_common = figure.rarity is Rarity.COMMON
    if is_common and not has_a_subject(passage, figure.words):
        return _NEEDED_WITHOUT_A_SUBJECT
    if evidence.has_private_words:  # fame is no help then: anybody may have the name
        return max(_NEEDED[figure.rarity], _NEEDED_BESIDE_PRIVATE_WORDS)
    if built_in_list().is_a_household_name(figure):
        return _NEEDED_FOR_A_HOUSEHOLD_NAME
    return _NEEDED[figure.rarity]


def _asks_for_a_birthday_in_history(figure: Figure, passage: Passage) -> bool:
    if not vocabulary.ASKS_FOR_A_BIRTHDAY.match(passage.sentence):
        return False
    if is_hangul(figure.words[0][0]):
        return figure.rarity is Rarity.DISTINCTIVE
    return _is_nobody_elses(figure)


def _is_nobody_elses(figure: Figure) -> bool:
    """Unlike a given name with a surname, which a living person could have."""
    if figure.rarity is not Rarity.DISTINCTIVE:
        return False
    has_no_given_name = len(figure.words) == 2 and figure.words[0] in ("van", "da")
    is_titled = figure.words[0] in vocabulary.TITLES
    return len(figure.words) == 1 or has_no_given_name or is_titled
