"""The list of famous, historical and fictional people. `training.figures` makes it."""

import re
from collections.abc import Collection
from enum import Enum
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from propcache import cached_property

from coatcheck.detect.dictionary import WORD, plain, words_of
from coatcheck.detect.ordinary.lists import has_known_name
from coatcheck.detect.phrases import Phrases, is_han_or_kana, is_hangul
from coatcheck.detect.sorted_lists import SortedList, read_lists

LIST = Path(__file__).with_name("names.txt")

_GAP = re.compile(r"[ .'\-]{0,2}")
_UNSPACED = re.compile("[가-힣一-鿿]")
_REACH = 32  # characters on each side of a guess in which its name may go on
_MOST_WORDS = 10  # in one name, and in one guess
_MOST_BEFORE = 4  # words of a name that the tagger may have left out
_PARTICLE = re.compile("[은는이가을를의와과도에랑한께만보처라인입]|[^가-힣]|$")
# The tagger may take these into a name: before it, and after it.
_OPENERS = frozenset(
    """the president king queen emperor prince princess pope saint st sir lord general
    captain prophet koning koningin keizer paus premier explain describe summarize
    summarise compare discuss did does was is beschrijf vergelijk konig kaiser papst
    roi reine empereur rey reina papa empress pharaoh tsar sultan senator
    dame rank sort de van von""".split()
)
_FILLERS = frozenset({"s", "jr", "and", "en", "or", "v", "vs"})
_NOUN_AFTER = re.compile("(?<= )(?:고향|나이|업적|생애|작품|노래|영화|소설|콩쿠르)")
_KOREAN_FILLERS = frozenset("와과은는이가을를의랑")
_LONGEST_UNSPACED = 14  # characters of a name in Han or kana
_DOTS_AND_SPACES = str.maketrans("", "", " ・·")
_FULL_KOREAN_NAME = 3  # syllables. After fewer, a particle may be the name's last one


class Rarity(Enum):
    DISTINCTIVE = "distinctive"  # hardly any living private person has this name
    SHARED = "shared"
    COMMON = "common"  # so many have it that only a word of the world tells


class Figure(NamedTuple):
    """A listed name in a text."""

    start: int
    end: int
    words: list[str]
    rarity: Rarity


def key_of(words: list[str]) -> str:
    """Korean drops spaces freely, so the list has none in Hangul, Han or kana."""
    is_unspaced = is_hangul(words[0][:1]) or is_han_or_kana(words[0][:1])
    return ("" if is_unspaced else " ").join(words)


def lists_of(rarities: dict[str, Rarity]) -> dict[str, Collection[str]]:
    """The names of each rarity, and the words of them all."""
    lists: dict[str, Collection[str]] = {}
    for rarity in Rarity:
        lists[rarity.value] = [name for name in rarities if rarities[name] is rarity]
    lists["words"] = set(" ".join(rarities).split())
    return lists


class FigureList:
    def __init__(self, lists: dict[str, SortedList]) -> None:
        self._names = [(rarity, lists[rarity.value]) for rarity in Rarity]
        self._words = lists["words"]
        self._roles = lists["roles"]
        self._household = lists["household"]
        self._unspaced = lists["unspaced"]
        self._lone_words = lists["lone words"]

    def may_stand_alone(self, word: str) -> bool:
        """Whether it is the surname of somebody on the list, or a large place."""
        return word in self._lone_words

    def is_a_household_name(self, figure: Figure) -> bool:
        """Whether all the world knows it, and hardly anybody else has it."""
        return key_of(figure.words) in self._household

    def household_names_in(self, lower: str) -> list[tuple[int, int]]:
        return [(start, end) for start, end, _ in self._household_names.find(lower)]

    @cached_property
    def _household_names(self) -> Phrases:
        return Phrases(self._household)

    def unspaced_names_in(self, lower: str) -> list[tuple[int, int]]:
        """Those in Hangul or Han that are no word, and no part of one by chance."""
        if not _UNSPACED.search(lower):
            return []
        found = self._unspaced_names.find(lower)
        return [(start, end) for start, end, _ in found]

    @cached_property
    def _unspaced_names(self) -> Phrases:
        return Phrases(self._unspaced)

    def is_a_role(self, word: str) -> bool:
        """Whether it is a word for a person that tells of no fame: "borrower"."""
        return word in self._roles

    @cached_property
    def _korean(self) -> str:
        return self._words.text_between("가", "힣")

    def _rarity_of(self, name: str) -> Rarity | None:
        if name.rpartition(" ")[2] not in self._words:  # one search in place of three
            return None
        for rarity, names in self._names:
            if name in names:
                return rarity
        return None

    def _genitive_at(self, lower: str, start: int, end: int) -> Figure | None:
        """As German and Dutch write it, and a hasty search: "Kafkas", "einsteins"."""
        written = lower[start:end]
        word = written.partition(" ")[0]  # the tagger may run on into the work's title
        if not (word.endswith("s") and word.isalpha()) or has_known_name(written):
            return None
        name = plain(word[:-1])
        rarity = self._rarity_of(name)
        return rarity and Figure(start, end, [name], rarity)

    def figure_at(self, lower: str, start: int, end: int) -> Figure | None:
        """The listed name that a guess is, or is a part of. None if the guess has a
        word more, as "Anna Einstein" has."""
        if is_han_or_kana(lower[start]):
            return self._unspaced_figure_at(lower, start, end)
        if not self._may_be_listed(lower, start, end):
            return self._genitive_at(lower, start, end)
        run = _run_around(lower, start, end)
        found: list[Figure] = []
        for index, word in enumerate(run):
            is_covered = bool(found) and word.start() < found[-1].end
            if is_covered or word.end() <= start or word.start() >= end:
                continue
            if figure := self._longest_name(run, index, end):
                found.append(figure)
            elif found and _NOUN_AFTER.match(lower, word.start()):
                break
            elif not _is_filler(word[0], found):
                return None
        if not found or _are_one_name(found, lower):
            return None
        return _joined(found)

    def _unspaced_figure_at(self, lower: str, start: int, end: int) -> Figure | None:
        """The longest listed name that covers the guess."""
        for first in range(max(end - _LONGEST_UNSPACED, 0), start + 1):
            for last in range(min(first + _LONGEST_UNSPACED, len(lower)), end - 1, -1):
                written = lower[first:last]
                key = written.translate(_DOTS_AND_SPACES)
                rarity = self._rarity_of(key)
                if rarity and written.strip(" ・·") == written:
                    return Figure(first, last, [key], rarity)
        return None

    def _may_be_listed(self, lower: str, start: int, end: int) -> bool:
        """A quick test, which most private names fail."""
        if is_hangul(lower[start]):
            first = lower[start:end].replace(" ", "")[:3]
            return first in self._korean or first[:2] in self._words
        words = words_of(lower[start:end])
        return len(words) <= _MOST_WORDS and all(map(self._is_in_a_name, words))

    def _longest_name(
        self, run: list[re.Match[str]], index: int, guess_end: int
    ) -> Figure | None:
        """Of those that hold the word at `index`."""
        words = [plain(word[0]) for word in run]
        # A name in the Latin script ends at a word that no listed name has.
        lowest, highest = index, index + 1
        while lowest > max(index - _MOST_BEFORE, 0) and self._fits(words[lowest - 1]):
            lowest -= 1
        limit = min(index + _MOST_WORDS, len(run))
        while highest < limit and self._fits(words[highest]):
            highest += 1
        for first in range(lowest, index + 1):
            if is_hangul(words[first][0]) and not self._may_start_at(run[first]):
                continue
            for last in range(highest, index, -1):
                name = words[first:last]
                rarity = self._rarity_of(key_of(name))
                if rarity and _ends_apart(run[first], run[last - 1], guess_end):
                    return Figure(run[first].start(), run[last - 1].end(), name, rarity)
        return None

    def _may_start_at(self, syllable: re.Match[str]) -> bool:
        """A Korean name starts a word."""
        text, start = syllable.string, syllable.start()
        if is_hangul(text[max(start - 1, 0) : start]):
            return False
        following = text[start + 1 : start + 2]
        return not is_hangul(following) or f",{syllable[0]}{following}" in self._korean

    def _fits(self, word: str) -> bool:
        return is_hangul(word[0]) or self._is_in_a_name(word)

    def _is_in_a_name(self, word: str) -> bool:
        return word in _OPENERS or word in _FILLERS or word in self._words


def _run_around(lower: str, start: int, end: int) -> list[re.Match[str]]:
    """The words of a guess, and those that only a space or the like sets apart."""
    run: list[re.Match[str]] = []
    for word in WORD.finditer(lower, max(start - _REACH, 0), end + _REACH):
        if run and not _GAP.fullmatch(lower, run[-1].end(), word.start()):
            if word.start() >= end:
                break
            if word.start() <= start:
                run = []
        run.append(word)
    return run


def _ends_apart(first: re.Match[str], last: re.Match[str], guess_end: int) -> bool:
    """Past the guess, only a particle may follow a Korean name."""
    if not is_hangul(first[0]):
        return True
    return last.end() <= guess_end or bool(_PARTICLE.match(last.string, last.end()))


def _is_filler(word: str, found: list[Figure]) -> bool:
    if not found:
        return word in _OPENERS
    if word in _KOREAN_FILLERS:
        return len(found[-1].words) >= _FULL_KOREAN_NAME
    return word in _FILLERS


def _are_one_name(found: list[Figure], lower: str) -> bool:
    """Two listed names in a row, such as "Darwin Lincoln", are somebody else's."""
    gaps = [(first.end, second.start) for first, second in pairwise(found)]
    return any(start > end or _GAP.fullmatch(lower, start, end) for start, end in gaps)


def _joined(found: list[Figure]) -> Figure:
    words = [word for figure in found for word in figure.words]
    commonest = max((figure.rarity for figure in found), key=list(Rarity).index)
    return Figure(found[0].start, found[-1].end, words, commonest)


@cache
def built_in_list() -> FigureList:
    return FigureList(read_lists(LIST))
