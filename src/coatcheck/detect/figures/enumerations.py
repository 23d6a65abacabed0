"""Famous names in a list. Each lacks a sentence, but three namesakes seldom meet."""

import re
from collections.abc import Iterable
from itertools import pairwise
from operator import attrgetter

from coatcheck.detect.dictionary import words_of
from coatcheck.detect.figures import vocabulary
from coatcheck.detect.figures.names import Figure, Rarity, built_in_list, key_of
from coatcheck.detect.findings import Finding
from coatcheck.detect.phrases import is_hangul

_FEWEST = 3
_LONGEST_TASK = 200  # characters before and after the list, together
_BETWEEN = re.compile(
    r"(?:[\s,;/&*•·()\-]|\b(?:\d{1,2}|[a-e])[.)]|\b(?:and|or|vs|en|of)\b"
    r"|[와과랑]|이랑|그리고){1,12}"
)
_JOINS = re.compile(r"(?:,? (?:and|or|en|of|und|oder|et|ou|y|o|&)|[,와과랑]|이랑) ?|、")
_SETS_A_TASK = re.compile(
    r"(?:^|[.:\n] ?)(?:(?:please|can you|could you) )?(?:who|which|what|write|generate"
    r"|give|tell|describe|summari[sz]e|explain|compare|rank|sort|select|pick|choose"
    r"|classify|match|put|make|wie|welke|wat|schrijf|geef|vertel|beschrijf|vergelijk"
    r"|sorteer|rangschik|kies|zet)\b|누구|누가|설명|비교|소개|정렬|요약|골라|알려|공통점"
)
# A task about the living has only these, besides words of the world and of a life.
_OF_SUCH_A_TASK = frozenset(
    """write generate rank sort select pick choose classify match put these those each
    following given people person figures short brief sentence paragraph line bio fun
    fact facts common oldest youngest tallest richest better net never chronologically
    description summary odd one out date birth younger older taller richer popular
    successful influential similar similarities difference differences profession
    occupation celebrities here trivia question schrijf geef vertel beschrijf vergelijk
    sorteer rangschik kies zet elk volgende mensen personen korte zin oudst oudste
    jongst jongste gemeen schilders schrijvers""".split()
)


def task_around(figures: Iterable[Figure], lower: str) -> str | None:
    """The question or instruction, if the text is just that and a list of figures."""
    # Two rules may have guessed the same name.
    in_order = sorted({each.start: each for each in figures}.values())
    telling = {
        key_of(each.words) for each in in_order if each.rarity is not Rarity.COMMON
    }
    if len(telling) < _FEWEST:
        return None
    start, end = in_order[0].start, in_order[-1].end
    if start + len(lower) - end > _LONGEST_TASK:
        return None
    for first, second in pairwise(in_order):
        if not _BETWEEN.fullmatch(lower, first.end, second.start):
            return None
    task = f"{lower[:start]}_{lower[end:]}".strip()
    if not _SETS_A_TASK.search(task) or vocabulary.is_of_daily_life(task):
        return None
    other_words = _other_words(task)
    if all(each.rarity is Rarity.DISTINCTIVE for each in in_order):
        return None if _has_a_private_role(task, other_words) else task
    return task if _is_of_the_world(task, other_words) else None


def in_lists_with(
    hidden: Iterable[Finding], names: Iterable[Finding], lower: str
) -> set[Finding]:
    """The `names` that a comma, an "and" or the like joins to a hidden one."""
    is_hidden = set(hidden)
    joined: set[Finding] = set()
    runs: list[list[Finding]] = []
    for name in sorted({*is_hidden, *names}, key=attrgetter("start")):
        if runs and _JOINS.fullmatch(lower, runs[-1][-1].end, name.start):
            runs[-1].append(name)
        else:
            runs.append([name])
    for run in runs:
        if not is_hidden.isdisjoint(run):
            joined.update(run)
    return joined - is_hidden


def _other_words(task: str) -> set[str]:
    words = {word for word in words_of(task) if word.isascii() and word.isalpha()}
    for listed in (vocabulary.OF_THE_WORLD, vocabulary.OF_A_LIFE):
        words -= listed.found_in(task)
    return words - vocabulary.SMALL_WORDS - _OF_SUCH_A_TASK - set("abcde")


def _has_a_private_role(task: str, words: set[str]) -> bool:
    singular = [word.removesuffix(ending) for word in words for ending in ("s", "en")]
    is_korean_role = vocabulary.KOREAN_ROLE.search(task) is not None
    return is_korean_role or any(map(built_in_list().is_a_role, singular))


def _is_of_the_world(task: str, other_words: set[str]) -> bool:
    """No list holds every word of private life, so an unlisted word counts as one."""
    if other_words or vocabulary.KOREAN_ROLE.search(task):
        return False
    if not any(map(is_hangul, task)):
        return True
    return "인물" in task or bool(vocabulary.OF_THE_WORLD.found_in(task))
