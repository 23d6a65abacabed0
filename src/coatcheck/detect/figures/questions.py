"""Figures in a text that is one short question.

Such a text holds no other sentence that could show a namesake, so it may go by the
longer list of titles, and by the place of a name that no list has.
"""

import re

from coatcheck.detect.figures import vocabulary
from coatcheck.detect.figures.characters import is_known_by_its_place, without_fiction
from coatcheck.detect.figures.names import built_in_list
from coatcheck.detect.figures.passage import (
    Passage,
    is_about_business,
    is_about_own_affairs,
)
from coatcheck.detect.figures.titles import (
    Kind,
    Title,
    is_listed_as,
    title_around,
    title_key,
    work_in,
)
from coatcheck.detect.figures.verdicts import odds_of_a_figure
from coatcheck.detect.findings import Finding
from coatcheck.detect.ordinary.lists import has_known_name
from coatcheck.detect.reading import Reading

_ODDS_NEEDED = {Kind.THING: -1.0, Kind.NAME: 1.5, Kind.COMMON_NAME: 3.0}
# In these, `_` stands for the name.
_AS_A_WORD = re.compile(
    r"\W{0,3}(?:what(?: is|'s) the (?:meaning|origin|history)(?: and \w{6,7})? of"
    r"|where (?:does|did|is)|what (?:does|nationality is)|how (?:common|popular) is"
    r"|(?:meaning|origin) of) the (?:last |first |family |given |sur)?name (?:of )?_"
    r"(?: (?:come|originate)s?)?(?: from| mean)?(?: in (?:the )?[a-z]{4,10})?\W{0,2}"
)
_NAMED_AFTER = re.compile(
    r"(?: (?:International|Memorial|National))? (?:Airport|Stadium|Arena|Bridge|Tunnel"
    r"|Expressway|Museum|University|Institute|Observatory|Trophy|Prize|Day)"
    r"(?:\W{0,2}$| (?:in|to|from|located|built|founded|have)\b)"
)
_WHOSE_SONG = re.compile(
    r"\W{0,3}(?:(?:who wrote(?! the)|.{0,40}\bthe song) .{1,80}(?<!ed)(?<!sent) by"
    r"|who s[ai]ngs? (?!.{0,80}\b(?:at|in|on) ).{8,80} with) _\W{0,2}"
)


def is_public(guess: Finding, reading: Reading) -> bool:
    """Of a guessed person in a text that holds no other personal value."""
    lower = reading.lower
    if _names_a_thing(guess, reading):
        return True
    if _is_told_by_its_place(lower, guess.start, guess.end):
        return True
    title = title_around(lower, guess.start, guess.end)
    return title is not None and _is_asked_about(title, lower)


def _names_a_thing(guess: Finding, reading: Reading) -> bool:
    """Whether a famous name goes on as an airport's or a prize's does."""
    if not _NAMED_AFTER.match(reading.text, guess.end):
        return False
    figure = built_in_list().figure_at(reading.lower, guess.start, guess.end)
    if not figure or len(figure.words) == 1:
        return False
    passage = Passage(reading.lower, guess.start, guess.end)
    if passage.is_addressed_or_listed or passage.has_a_private_role:
        return False
    return passage.may_ask and not is_about_business(reading.lower)


def _is_told_by_its_place(lower: str, start: int, end: int) -> bool:
    """Listed or not."""
    written, sentence = lower[start:end], f"{lower[:start]}_{lower[end:]}"
    if _AS_A_WORD.fullmatch(sentence):  # a name that thousands have is nobody's
        return written.isalpha() and has_known_name(written)
    if vocabulary.ASKS_FOR_A_BIRTHDAY.match(sentence):
        return is_listed_as(title_key(written), Kind.STAR)
    if vocabulary.WHAT_IF_THEY_HAD_LIVED.match(sentence):
        return is_listed_as(title_key(written), Kind.MOURNED)
    if not is_known_by_its_place(written, sentence):
        return False
    if Passage(lower, start, end).has_a_private_role and not work_in(sentence):
        return False
    return not _is_of_own_life(without_fiction(sentence))


def _is_asked_about(title: Title, lower: str) -> bool:
    passage = Passage(lower, title.start, title.end)
    sentence = passage.sentence
    if sentence != f"{lower[: title.start]}_{lower[title.end :]}".strip():
        return False
    is_a_singer = _WHOSE_SONG.fullmatch(sentence) is not None
    if is_a_singer:
        sentence = vocabulary.IN_LYRICS.sub("", sentence)
    if passage.has_a_private_role:
        return False
    if title.kind is not Kind.THING and passage.is_addressed_or_listed:
        return False
    if is_a_singer or (title.kind is Kind.THING and passage.asks):
        return not _is_of_own_life(without_fiction(sentence))
    return odds_of_a_figure(passage, title.key.split()) >= _ODDS_NEEDED[title.kind]


def _is_of_own_life(sentence: str) -> bool:
    return is_about_own_affairs(sentence) or vocabulary.is_of_daily_life(sentence)
