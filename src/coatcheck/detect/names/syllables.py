"""Chinese, Korean and Vietnamese names in Latin letters: "he jing", "Kim So Ra".

Many of their syllables are English words too, so the tagger misses them or stops short.
"""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence

from coatcheck.cancellation import cancellable
from coatcheck.detect.findings import Finding
from coatcheck.detect.reading import Reading

Span = tuple[int, int]

_REASON = "the syllables of a name"
_REACH = 16  # characters on each side of a syllable in which its name may go on
# No frequent word in any language that the tagger reads.
_TELLING = frozenset(
    """bao chen cheng dong feng gao guo hao hong hua huang hui jia jian jiang jie jin
    jing kai lan li liang lin ling liu luo mei ming peng qi qian qiang qin qing rui wang
    wei wen wu xia xiang xiao xie xin xiu xu xue yan yang yao yi ying yong yu yuan yue
    yun zhang zhao zhen zheng zhi zhou zhu cheung kwok lau leung ng wai wong
    choi eun hee hye hyun jae jeong ji jung kang kim ra seo seung soo sook woo yeon yoon
    hoang huynh linh minh ngoc nguyen pham thanh thi tran""".split()
)
_SURNAMES_THAT_ARE_WORDS = frozenset(
    "fan fang he hu lu ma pan shi song sun tan tang ho lam lee park".split()
)
_OTHERS_THAT_ARE_WORDS = frozenset(
    """ah an bin bo chun da di do ha jun ka le long man mi min my na ping so su to van
    won young""".split()
)
_ANY = _TELLING | _SURNAMES_THAT_ARE_WORDS | _OTHERS_THAT_ARE_WORDS
_WORD_BEFORE = re.compile(r"(?<![\w'])([a-z]{2,5}) \Z")
_WORD_AFTER = re.compile(r" ([a-z]{2,6})(?![\w'])")
_LINE_END = re.compile(r"[.,]? ?(?:\r?\n|\Z)")


def romanised_names(
    reading: Reading, guesses: Sequence[Finding], maybe_names: Sequence[Span]
) -> Iterator[Finding]:
    """Whole names, around a guess or a syllable that the tagger half takes for one."""
    lower = reading.lower
    people = sorted(
        (each.start, each.end) for each in guesses if each.label == "PERSON"
    )
    for start, end in cancellable(people):
        following = _WORD_AFTER.match(lower, end)
        if following and _goes_on_with(following, reading):
            yield Finding(start, following.end(), "PERSON", 0.7, _REASON)
    for start, end in cancellable(maybe_names):
        if lower[start:end] not in _TELLING:
            continue
        first = _start_of_name(lower, start)
        last = _end_of_name(lower, end)
        if (first, last) != (start, end) and not _is_covered(first, last, people):
            yield Finding(first, last, "PERSON", 0.7, _REASON)


def _is_covered(start: int, end: int, spans: list[Span]) -> bool:
    index = bisect_left(spans, (start + 1, 0)) - 1
    return index >= 0 and spans[index][1] >= end


def _goes_on_with(word: re.Match[str], reading: Reading) -> bool:
    """A syllable with a capital, or a surname before the writer's next clause."""
    if word[1] in _SURNAMES_THAT_ARE_WORDS and word.string.startswith(
        " i ", word.end()
    ):
        return True
    is_title_case = reading.text[word.start(1) : word.end()].istitle()
    return is_title_case and word[1] in _ANY


def _start_of_name(lower: str, start: int) -> int:
    word = _WORD_BEFORE.search(lower, max(start - _REACH, 0), start)
    if word and (word[1] in _TELLING or word[1] in _SURNAMES_THAT_ARE_WORDS):
        return word.start()
    return start


def _end_of_name(lower: str, end: int) -> int:
    """A syllable that is a word counts before a telling one, or at a line's end."""
    at = end
    for _ in range(2):
        word = _WORD_AFTER.match(lower, at)
        if not word or word[1] not in _ANY:
            break
        at = word.end()
        if word[1] in _TELLING or _LINE_END.match(lower, at):
            end = at
    return end
