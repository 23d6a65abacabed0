"""Famous names in a list. Each lacks a sentence, but three namesakes seldom meet."""

import re
from collections.abc import Iterable
from itertools import pairwise

from coatcheck.detect.figures.names import Figure, Rarity, key_of
from coatcheck.detect.figures.passage import Passage

_FEWEST = 3
_LONGEST_TASK = 200  # characters before and after the list, together
_BETWEEN = re.compile(
    r"(?:[\s,;/&*•·()\-]|\b(?:\d{1,2}|[a-e])[.)]|\b(?:and|or|vs|en|of)\b"
    r"|[와과랑]|이랑|그리고){1,12}"
)
_SETS_A_TASK = re.compile(
    r"(?:^|[.:\n] ?)(?:(?:please|can you|could you) )?(?:who|which|what|write|generate"
    r"|give|tell|describe|summari[sz]e|explain|compare|rank|sort|select|pick|choose"
    r"|classify|match|put|make|wie|welke|wat|schrijf|geef|vertel|beschrijf|vergelijk"
    r"|sorteer|rangschik|kies|zet)\b|누구|누가|설명|비교|소개|정렬|요약|골라|알려|공통점"
)


def task_around(figures: Iterable[Figure], lower: str) -> Passage | None:
    """The list as one name, if the text is just a list of figures and a task."""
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
    task = Passage(lower, start, end)
    return task if _SETS_A_TASK.search(task.surroundings) else None
