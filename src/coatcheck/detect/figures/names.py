"""The list of famous, historical and fictional people. `training.figures` makes it."""

import re
import unicodedata
from enum import Enum
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from coatcheck.detect.phrases import is_hangul

LIST = Path(__file__).with_name("names.txt")

_WORD = re.compile(r"[가-힣]|[^\W\d_가-힣]+")  # each Hangul syllable is one
_GAP = re.compile(r"[ .'\-]{0,2}")
_ACCENT = re.compile("[\u0300-\u036f]")
_REACH = 32  # characters on each side of a guess in which its name may go on
_MOST_WORDS = 10  # in one name, and in one guess
_MOST_BEFORE = 4  # words of a name that the tagger may have left out
_PARTICLE = re.compile("[은는이가을를의와과도에랑한께만보처라인입]|[^가-힣]|$")
# The tagger may take these into a name: before it, and after it.
_OPENERS = frozenset(
    """the president king queen emperor prince princess pope saint st sir lord general
    captain prophet koning koningin keizer paus premier explain describe summarize
    summarise compare discuss did does was is beschrijf vergelijk""".split()
)
_FILLERS = frozenset({"s", "jr", "and", "en", "or"})
_KOREAN_FILLERS = frozenset("와과은는이가을를의랑")
_FULL_KOREAN_NAME = 3  # syllables. After fewer, a particle may be the name's last one


class Rarity(Enum):
    DISTINCTIVE = "distinctive"  # hardly any living private person has this name
    SHARED = "shared"


class Figure(NamedTuple):
    """A listed name in a text."""

    start: int
    end: int
    words: list[str]
    rarity: Rarity


def words_of(name: str) -> list[str]:
    """As the list spells them: in lower case, without accents or punctuation."""
    return [_plain(word) for word in _WORD.findall(name.lower())]


def _plain(word: str) -> str:
    if word.isascii() or is_hangul(word[0]):
        return word
    return _ACCENT.sub("", unicodedata.normalize("NFD", word))


def key_of(words: list[str]) -> str:
    """Korean drops spaces freely, so the list has none in Hangul."""
    return ("" if is_hangul(words[0][:1]) else " ").join(words)


class FigureList:
    """`text` has a name on each line, under a heading for each rarity."""

    def __init__(self, text: str) -> None:
        self._rarities: dict[str, Rarity] = {}
        for section in text.split("\n[")[1:]:
            heading, _, names = section.partition("]\n")
            self._rarities |= dict.fromkeys(names.splitlines(), Rarity(heading))
        self._words = {*" ".join(self._rarities).split(), *_OPENERS, *_FILLERS}
        korean = [name for name in self._rarities if is_hangul(name[0])]
        self._korean_starts = {name[:3] for name in korean}

    def figure_at(self, lower: str, start: int, end: int) -> Figure | None:
        """The listed name that a guess is, or is a part of. None if the guess has a
        word more, as "Anna Einstein" has."""
        if not self._may_be_listed(lower, start, end):
            return None
        run = _run_around(lower, start, end)
        found: list[Figure] = []
        for index, word in enumerate(run):
            is_covered = bool(found) and word.start() < found[-1].end
            if is_covered or word.end() <= start or word.start() >= end:
                continue
            if figure := self._longest_name(run, index, end):
                found.append(figure)
            elif not _is_filler(word[0], found):
                return None
        if not found or _are_one_name(found, lower):
            return None
        return _joined(found)

    def _may_be_listed(self, lower: str, start: int, end: int) -> bool:
        """A quick test, which most private names fail."""
        if is_hangul(lower[start]):
            near = lower[max(start - _MOST_BEFORE, 0) : start + 4].replace(" ", "")
            parts = [near[at : at + 2] for at in range(len(near))]
            parts += [near[at : at + 3] for at in range(len(near))]
            return not self._korean_starts.isdisjoint(parts)
        words = words_of(lower[start:end])
        return len(words) <= _MOST_WORDS and self._words.issuperset(words)

    def _longest_name(
        self, run: list[re.Match[str]], index: int, guess_end: int
    ) -> Figure | None:
        """Of those that hold the word at `index`."""
        words = [_plain(word[0]) for word in run]
        for first in range(max(index - _MOST_BEFORE, 0), index + 1):
            for last in range(min(first + _MOST_WORDS, len(run)), index, -1):
                name = words[first:last]
                rarity = self._rarities.get(key_of(name))
                if rarity and _stands_apart(run[first], run[last - 1], guess_end):
                    return Figure(run[first].start(), run[last - 1].end(), name, rarity)
        return None


def _run_around(lower: str, start: int, end: int) -> list[re.Match[str]]:
    """The words of a guess, and those that only a space or the like sets apart."""
    run: list[re.Match[str]] = []
    for word in _WORD.finditer(lower, max(start - _REACH, 0), end + _REACH):
        if run and not _GAP.fullmatch(lower, run[-1].end(), word.start()):
            if word.start() >= end:
                break
            if word.start() <= start:
                run = []
        run.append(word)
    return run


def _stands_apart(first: re.Match[str], last: re.Match[str], guess_end: int) -> bool:
    """A Korean name starts a word. Past the guess, only a particle may follow it."""
    if not is_hangul(first[0]):
        return True
    if is_hangul(first.string[max(first.start() - 1, 0) : first.start()]):
        return False
    return last.end() <= guess_end or bool(_PARTICLE.match(last.string, last.end()))


def _is_filler(word: str, found: list[Figure]) -> bool:
    if not found:
        return word in _OPENERS
    if word in _KOREAN_FILLERS:
        return len(found[-1].words) >= _FULL_KOREAN_NAME
    return word in _FILLERS


def _are_one_name(found: list[Figure], lower: str) -> bool:
    """Two listed names in a row, such as "Darwin Lincoln", are somebody else's."""
    return any(_GAP.fullmatch(lower, a.end, b.start) for a, b in pairwise(found))


def _joined(found: list[Figure]) -> Figure:
    words = [word for figure in found for word in figure.words]
    is_shared = any(figure.rarity is Rarity.SHARED for figure in found)
    rarity = Rarity.SHARED if is_shared else Rarity.DISTINCTIVE
    return Figure(found[0].start, found[-1].end, words, rarity)


@cache
def built_in_list() -> FigureList:
    return FigureList(LIST.read_text("utf-8"))
