"""Decides whether a listed name means the famous person, or a private namesake.

A greeting, a field, a role or a personal value beside the name shows a namesake,
whatever the text is about. Elsewhere `verdicts` weighs the words around it.
"""

import re
from bisect import bisect_left
from collections.abc import Sequence

from coatcheck.cancellation import cancellable
from coatcheck.detect.dictionary import is_ordinary_word, plain, words_of
from coatcheck.detect.figures.enumerations import in_lists_with, task_around
from coatcheck.detect.figures.names import Figure, Rarity, built_in_list, key_of
from coatcheck.detect.figures.passage import Passage, is_about_own_affairs
from coatcheck.detect.figures.suspects import figure_inside, overlooked
from coatcheck.detect.figures.verdicts import (
    Verdict,
    has_a_subject,
    odds_of_a_figure,
    verdict_on,
)
from coatcheck.detect.findings import STRICT_LABELS, Finding, merged, touches
from coatcheck.detect.ordinary.lists import has_known_name
from coatcheck.detect.reading import Reading

Span = tuple[int, int]

_LONGEST_QUESTION = 160  # characters
_LONGEST_SHORT_TEXT = 300
_ODDS_FOR_A_LONE_WORD = 1.5
_MAY_ASK = re.compile(
    r"\?|언제|\b(?:wh[aeioy]\w{0,3}|how|did|does|there|meaning|origin|act(?:or|ress)"
    r"|voice|cast|song|season|episode)s?\b"
)


def with_figures(
    guesses: list[Finding],
    certain: Sequence[Finding],
    suspects: Sequence[Span],
    reading: Reading,
) -> tuple[list[Finding], frozenset[Finding]]:
    """The guesses with each listed name made whole, and those that are public here."""
    listed: dict[Finding, Figure] = {}
    others = []
    for guess in cancellable(guesses):
        figure = None
        if guess.label == "PERSON":
            figure = built_in_list().figure_at(reading.lower, guess.start, guess.end)
        if figure:
            listed[guess.at(figure.start, figure.end)] = figure
        elif figure := figure_inside(guess, reading):
            listed[guess] = figure
        else:
            others.append(guess)
    if suspects:
        listed |= overlooked(suspects, _spans([*guesses, *certain]), reading)
    whole = [*listed, *others]
    public: list[Finding] = []
    if listed:
        if _is_a_task_about(listed, reading.lower) and not _spans([*others, *certain]):
            return whole, frozenset(listed)
        public = _public(listed, others, certain, reading.lower)
        hidden = listed.keys() - public
        if public and hidden:  # namesakes in a list are all of one kind
            public = list(set(public) - in_lists_with(hidden, public, reading.lower))
            return whole, frozenset(public)
    if certain or len(reading.lower) > _LONGEST_SHORT_TEXT:
        return whole, frozenset(public)
    public += [each for each in others if _is_a_word_of_the_world(each, reading.lower)]
    if _is_a_short_question(reading.lower):
        public += _asked_about([each for each in whole if each not in public], reading)
    return whole, frozenset(public)


def _is_a_word_of_the_world(guess: Finding, lower: str) -> bool:
    """A famous surname, a place or an ordinary word, in a text that is surely not
    private. A lone word tells less of a person than a full name does."""
    written = lower[guess.start : guess.end]
    if guess.label != "PERSON" or not written.isalpha():
        return False
    word = plain(written)
    is_frequent = has_known_name(word)
    is_only_a_word = word.isascii() and not is_frequent and is_ordinary_word(word)
    if not (is_only_a_word or built_in_list().may_stand_alone(word)):
        return False
    passage = Passage(lower, guess.start, guess.end)
    if _stands_as_private(passage, []):
        return False
    if is_frequent and not has_a_subject(passage, [word]):
        return False
    return odds_of_a_figure(passage, [word]) >= _ODDS_FOR_A_LONE_WORD


def _is_a_short_question(lower: str) -> bool:
    if len(lower) > _LONGEST_QUESTION or "\n" in lower.strip():
        return False
    return _MAY_ASK.search(lower) is not None


def _asked_about(guesses: list[Finding], reading: Reading) -> list[Finding]:
    people = [guess for guess in guesses if guess.label == "PERSON"]
    if not people:
        return []
    # Its patterns would slow every start, and most texts never need them.
    from coatcheck.detect.figures.questions import is_public

    return [guess for guess in people if is_public(guess, reading)]


def _is_a_task_about(listed: dict[Finding, Figure], lower: str) -> bool:
    task = task_around(listed.values(), lower)
    return task is not None and not is_about_own_affairs(task)


def _public(
    listed: dict[Finding, Figure],
    others: list[Finding],
    certain: Sequence[Finding],
    lower: str,
) -> list[Finding]:
    values = _spans([*certain, *(each for each in others if each.label == "ADDRESS")])
    names_listed = sorted((each.start, key_of(each.words)) for each in listed.values())
    public, neutral = [], []
    for guess, figure in cancellable(listed.items()):
        passage = Passage(lower, figure.start, figure.end)
        if _is_surely_private(figure, passage, values):
            continue
        has_company = _has_company(figure, passage, names_listed)
        verdict = verdict_on(figure, passage, has_company)
        if verdict is Verdict.PUBLIC:
            public.append(guess)
        elif verdict is Verdict.OPEN:
            neutral.append(guess)
    if not public:
        return []
    names = {word for guess in public for word in _short_forms(listed[guess])}
    unlisted = [each for each in others if each.label == "PERSON"]
    for guess in cancellable([*neutral, *unlisted]):
        if _is_mentioned_again(guess, names, values, lower):
            public.append(guess)
    return public


def _is_surely_private(figure: Figure, passage: Passage, values: list[Span]) -> bool:
    """The more people share a name, the further away a personal value counts."""
    if _stands_as_private(passage, values):
        return True
    return figure.rarity is not Rarity.DISTINCTIVE and touches(values, *passage.near)


def _has_company(
    figure: Figure, passage: Passage, listed: list[tuple[int, str]]
) -> bool:
    """Whether its sentence has another listed name. Two namesakes seldom meet."""
    first, last = (bisect_left(listed, (place, "")) for place in passage.span)
    return any(figure.words[-1] not in name for _, name in listed[first:last])


def _spans(findings: Sequence[Finding]) -> list[Span]:
    personal = (each for each in findings if each.label not in STRICT_LABELS)
    return [(each.start, each.end) for each in merged(personal)]


def _stands_as_private(passage: Passage, values: list[Span]) -> bool:
    if passage.is_alone or passage.may_be_a_signature or passage.is_addressed_or_listed:
        return True
    return passage.has_a_private_role or touches(values, *passage.span)


def _short_forms(figure: Figure) -> list[str]:
    """How a text goes on to call them: by the whole name, or by its last word."""
    return [key_of(figure.words), figure.words[-1]]


def _is_mentioned_again(
    guess: Finding, names: set[str], values: list[Span], lower: str
) -> bool:
    words = words_of(lower[guess.start : guess.end])
    if not words or key_of(words) not in names:
        return False
    passage = Passage(lower, guess.start, guess.end)
    if not passage.is_prose or _stands_as_private(passage, values):
        return False
    return not is_about_own_affairs(passage.sentence)
