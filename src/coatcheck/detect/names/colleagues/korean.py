"""Korean names before a familiar particle, a rank at work, or a thing of theirs."""

import re
from collections.abc import Iterator

from coatcheck.cancellation import cancellable
from coatcheck.detect.dictionary import (
    KOREAN_GIVEN_NAME,
    KOREAN_NOUN,
    classes_of,
    is_ordinary_word,
)
from coatcheck.detect.ordinary.korean import is_full_name

_CUE = re.compile("이(?:가|한테)(?![가-힣])| (?:브랜치|커밋|노트북|자리|책상|계정)")
# Not the surnames that also mean "former", "one", "new" or the like before a noun.
_SURNAME_WITH_A_RANK = re.compile(
    "[김이박최정강조윤장임오권황송홍류손백허심곽](?<![가-힣].)"
    "(?=(?: ?(?:대리|과장|차장|부장|팀장|실장|주임)|(?<!이) (?:사장|선생))"
    "(?:[님이은을의과도가는를와한께에]|(?![가-힣]| 운전| 광고)))"
)
_AFTER_A_RELATION = re.compile(
    "(?:내|제|우리|저희) (?:친구|동생|딸|아들|조카) ([가-힣]{2})"
    "(?=이?(?:가|는|랑|한테|를)(?![가-힣]))"
)
_NAME = re.compile(r"(?<![가-힣])[가-힣]{2,3}\Z")


def names_in(text: str) -> Iterator[tuple[int, int]]:
    if text.isascii():
        return
    yield from (surname.span() for surname in _SURNAME_WITH_A_RANK.finditer(text))
    for given in cancellable(_AFTER_A_RELATION.finditer(text)):
        if classes_of(given[1]) & KOREAN_GIVEN_NAME:  # even if it is a word or a town
            yield given.span(1)
    for cue in cancellable(_CUE.finditer(text)):
        name = _NAME.search(text, max(cue.start() - 3, 0), cue.start())
        if name and _is_a_name(name[0], before_a_noun=cue[0][0] == " "):
            yield name.span()


def _is_a_name(word: str, *, before_a_noun: bool) -> bool:
    if len(word) == 3:
        return before_a_noun and is_full_name(word) and word[-1] not in "은는이가의"
    if not classes_of(word) & KOREAN_GIVEN_NAME:
        return False
    if before_a_noun:
        return not is_ordinary_word(word)
    return not classes_of(f"{word}이") & KOREAN_NOUN  # 어린이, 고양이
