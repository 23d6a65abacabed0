"""Decides whether the famous bearer of a name is meant, or a private namesake.

The classifier reads the words around the name. How sure it must be depends on how many
people have that name, and on words of private life nearby. All amounts are log-odds.
"""

from enum import Enum, auto

from coatcheck.detect.figures import vocabulary
from coatcheck.detect.figures.classifier import odds_of_fame
from coatcheck.detect.figures.names import Figure, Rarity, built_in_list
from coatcheck.detect.figures.passage import (
    Passage,
    is_about_business,
    is_about_own_affairs,
)

_NEEDED_IF_NOBODY_ELSES = -3.5
_NEEDED_FOR_A_HOUSEHOLD_NAME = -1.5
_NEEDED = {Rarity.DISTINCTIVE: -1.5, Rarity.SHARED: 0.0, Rarity.COMMON: 1.0}
_FOR_COMPANY = 0.5
# The classifier does not know every word, so these lists speak against it.
_AGAINST_BUSINESS = 3.5
_AGAINST_DEALINGS = 2.5
_AGAINST_DEALINGS_NEARBY = 1.0
_AGAINST_DAILY_LIFE = 3.5
_SURELY_PRIVATE = -4.0


class Verdict(Enum):
    PUBLIC = auto()
    OPEN = auto()  # hidden, unless the text has shown elsewhere whom it means
    PRIVATE = auto()


def verdict_on(figure: Figure, passage: Passage, has_company: bool) -> Verdict:
    """`has_company` tells of another listed name in its sentence."""
    odds = odds_of_a_figure(passage) + _FOR_COMPANY * has_company
    if odds >= _odds_needed(figure):
        return Verdict.PUBLIC
    return Verdict.PRIVATE if odds < _SURELY_PRIVATE else Verdict.OPEN


def odds_of_a_figure(passage: Passage) -> float:
    """Whatever the name is."""
    odds = odds_of_fame(passage)
    sentence = vocabulary.OF_ANY_REQUEST.sub("", passage.sentence)
    if is_about_business(passage.surroundings):
        odds -= _AGAINST_BUSINESS
    elif is_about_own_affairs(sentence):
        odds -= _AGAINST_DEALINGS
    elif is_about_own_affairs(vocabulary.OF_ANY_REQUEST.sub("", passage.surroundings)):
        odds -= _AGAINST_DEALINGS_NEARBY
    return odds - _AGAINST_DAILY_LIFE * vocabulary.is_of_daily_life(sentence)


def _odds_needed(figure: Figure) -> float:
    if _is_nobody_elses(figure):
        return _NEEDED_IF_NOBODY_ELSES
    if built_in_list().is_a_household_name(figure):
        return _NEEDED_FOR_A_HOUSEHOLD_NAME
    return _NEEDED[figure.rarity]


def _is_nobody_elses(figure: Figure) -> bool:
    """Unlike a given name with a surname, which a living person could have."""
    if figure.rarity is not Rarity.DISTINCTIVE:
        return False
    has_no_given_name = len(figure.words) == 2 and figure.words[0] in ("van", "da")
    is_titled = figure.words[0] in vocabulary.TITLES
    return len(figure.words) == 1 or has_no_given_name or is_titled
