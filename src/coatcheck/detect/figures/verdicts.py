"""Weighs the words around a listed name, and then the classifier's opinion of them."""

from enum import Enum, auto

from coatcheck.detect.figures import frames, vocabulary
from coatcheck.detect.figures.classifier import chance_of_fame
from coatcheck.detect.figures.names import Figure, Rarity, built_in_list
from coatcheck.detect.figures.passage import ENOUGH, Passage, is_about_own_affairs
from coatcheck.detect.phrases import is_hangul

# The chance of fame that is needed where the words speak for it.
_TO_CONFIRM = 0.2
_TO_CONFIRM_A_RARE_NAME = 0.05
# And where they leave it open. A statement is more often of a namesake than a request.
_TO_DECIDE = 0.9
_TO_DECIDE_A_REQUEST = 0.8
_TO_DECIDE_A_REQUEST_WITH_A_RARE_NAME = 0.5


class Verdict(Enum):
    PUBLIC = auto()
    OPEN = auto()  # hidden, unless the text has shown elsewhere whom it means
    PRIVATE = auto()


def verdict_on(figure: Figure, passage: Passage, has_company: bool) -> Verdict:
    """`has_company` tells of another listed name in its sentence."""
    has_private_words = _has_private_words(figure, passage)
    if not has_private_words and _has_enough_evidence(figure, passage, has_company):
        is_public = chance_of_fame(passage) >= _chance_to_confirm(figure)
    else:
        is_public = _is_public_without_evidence(figure, passage)
    if is_public:
        return Verdict.PUBLIC
    return Verdict.PRIVATE if has_private_words else Verdict.OPEN


def _is_public_without_evidence(figure: Figure, passage: Passage) -> bool:
    if figure.rarity is Rarity.COMMON:
        return False
    # Unlike a single name, which any friend may have.
    is_whole = len(figure.words) > 1 or figure.rarity is Rarity.DISTINCTIVE
    if frames.is_framed(passage, is_a_full_name=is_whole):
        return not frames.holds_an_acquaintance(passage)
    # In other scripts the classifier is too often wrong to decide alone.
    if not (is_whole and figure.words[0].isascii()):
        return False
    if frames.tells_of_private_life(passage):
        return False
    return chance_of_fame(passage) >= _chance_to_decide(figure, passage)


def _chance_to_confirm(figure: Figure) -> float:
    is_rare = figure.rarity is Rarity.DISTINCTIVE
    return _TO_CONFIRM_A_RARE_NAME if is_rare else _TO_CONFIRM


def _chance_to_decide(figure: Figure, passage: Passage) -> float:
    if not frames.is_a_request(passage):
        return _TO_DECIDE
    if _is_nobody_elses(figure) or built_in_list().is_a_household_name(figure):
        return _TO_DECIDE_A_REQUEST_WITH_A_RARE_NAME
    return _TO_DECIDE_A_REQUEST


def _has_private_words(figure: Figure, passage: Passage) -> bool:
    """The more people share a name, the further away such a word counts."""
    sentence = passage.sentence
    if _is_nobody_elses(figure):
        if passage.asks_about_the_past:
            sentence = vocabulary.OF_ANY_LIFE.sub("", sentence)
        sentence = vocabulary.ASKS_FOR_A_BIRTHDAY.sub("", sentence)
    if is_about_own_affairs(sentence):
        return True
    is_shared = figure.rarity is not Rarity.DISTINCTIVE
    return is_shared and is_about_own_affairs(passage.surroundings)


def _has_enough_evidence(figure: Figure, passage: Passage, has_company: bool) -> bool:
    if passage.is_the_title_of_a_work:
        return True
    if figure.rarity is Rarity.COMMON and not passage.has_a_word_of_the_world:
        return False
    points = passage.points()
    if _is_nobody_elses(figure):
        says_nothing_else = points > 0 and not passage.other_words()
        return points + 1 >= ENOUGH or says_nothing_else or _only_asks(passage)
    if points + (has_company or _is_telling(figure, passage)) < ENOUGH:
        return False
    sentence = passage.sentence
    if _is_foreign_in_hangul(figure):  # seldom a namesake, so "born" is no sign of one
        sentence = sentence.replace("생년월일", "")
    if vocabulary.is_of_daily_life(sentence):
        return False
    if figure.rarity is Rarity.DISTINCTIVE and vocabulary.WHAT_IF.match(sentence):
        return True
    return has_company or len(figure.words) != 2 or not passage.may_be_of_daily_life


def _only_asks(passage: Passage) -> bool:
    return passage.may_ask and not vocabulary.is_of_daily_life(passage.sentence)


def _is_foreign_in_hangul(figure: Figure) -> bool:
    """A Korean name is written as one word."""
    return len(figure.words) > 1 and is_hangul(figure.words[0][0])


def _is_nobody_elses(figure: Figure) -> bool:
    """Unlike a given name with a surname, which a living person could have."""
    if figure.rarity is not Rarity.DISTINCTIVE:
        return False
    has_no_given_name = len(figure.words) == 2 and figure.words[0] in ("van", "da")
    is_titled = figure.words[0] in vocabulary.TITLES
    return len(figure.words) == 1 or has_no_given_name or is_titled


def _is_telling(figure: Figure, passage: Passage) -> bool:
    """Whether the name itself is evidence. A given name with a surname, which a living
    person could have, is so only in a sentence about the past or a life. A famous
    surname that others have too is so in a question about the past."""
    if figure.rarity is not Rarity.DISTINCTIVE:
        is_surname = len(figure.words) == 1 and figure.words[0].isascii()
        return is_surname and passage.asks_about_the_past
    if is_hangul(figure.words[0][0]):
        return True
    if vocabulary.IN_THE_PAST.search(passage.sentence):
        return True
    topics = passage.wording.of_a_life, passage.wording.of_the_world
    return any(words.found_in(passage.sentence) for words in topics)
