"""What the rest of a text shows about a word."""

import re
from collections.abc import Callable, Iterator
from itertools import islice
from typing import NamedTuple

from propcache import cached_property

from coatcheck.detect.dictionary import is_ordinary_word
from coatcheck.detect.ordinary.lists import is_listed
from coatcheck.detect.ordinary.people import may_be_a_person
from coatcheck.detect.ordinary.sounds import key_of_english
from coatcheck.detect.reading import Reading

_REACH = 60  # characters on each side of a mention that are read
_SHORTEST_MANUAL = 600
_FEWEST_MARKS = 4
# Each search reads the whole text, so their number is bounded.
_MOST_WORDS = 48
_MOST_MENTIONS = 200
_MARKUP = re.compile(r"`|\][(\[]|\n(?:#{1,4} |\.\. |====|----|~~~~)")
_TITLE = re.compile(r"([A-Z][a-z]{2,16}) ?(?=([A-Z][a-z]{2,16}))")
_OWNS_CODE = re.compile(r"'s (?:`|object|default|built-in|api\b|documentation)")


class Mention(NamedTuple):
    """A word as it is written in one place, with the lower-case text on each side."""

    before: str
    written: str
    after: str

    @property
    def is_a_whole_word(self) -> bool:
        return not _is_a_letter(self.before[-1:]) and not _is_a_letter(self.after[:1])


Sign = Callable[[Mention], bool]


class Document:
    """Nothing is searched until it is asked for, and nothing twice."""

    def __init__(self, reading: Reading) -> None:
        self._reading = reading
        self._mentions: dict[str, list[Mention]] = {}
        self._shown: dict[tuple[str, Sign], bool] = {}

    @cached_property
    def is_a_manual(self) -> bool:
        """Whether it has the length and the markup of documentation."""
        text = self._reading.text
        if len(text) < _SHORTEST_MANUAL:
            return False
        marks = list(islice(_MARKUP.finditer(text), _FEWEST_MARKS))
        return len(marks) == _FEWEST_MARKS

    @cached_property
    def english_titles(self) -> set[str]:
        """The sounds of its pairs of plain words with capitals, as in "Data Loader"."""
        text = self._reading.text
        pairs = [[word.lower() for word in pair] for pair in set(_TITLE.findall(text))]
        return {key_of_english(pair) for pair in pairs if all(map(_is_plain, pair))}

    def shows(self, word: str, sign: Sign) -> bool:
        """Whether a lower-case word has the sign somewhere, in any case.

        Never if it may be a person anywhere, or if too many words were asked for.
        """
        if (word, sign) not in self._shown:
            self._shown[word, sign] = any(map(sign, self._mentions_as_a_thing(word)))
        return self._shown[word, sign]

    def _mentions_as_a_thing(self, word: str) -> list[Mention]:
        if word not in self._mentions and len(self._mentions) < _MOST_WORDS:
            mentions = list(islice(self._find(word), _MOST_MENTIONS))
            self._mentions[word] = [] if any(map(_is_personal, mentions)) else mentions
        return self._mentions.get(word, [])

    def _find(self, word: str) -> Iterator[Mention]:
        text, lower = self._reading.text, self._reading.lower
        end = 0
        while (start := lower.find(word, end)) >= 0:
            end = start + len(word)
            before = lower[max(start - _REACH, 0) : start]
            yield Mention(before, text[start:end], lower[end : end + _REACH])


def _is_plain(word: str) -> bool:
    return is_ordinary_word(word) and not is_listed(word, "names")


def _is_a_letter(character: str) -> bool:
    """Hangul is not, since a particle follows a Latin word without a space."""
    return character.isascii() and character.isalpha()


def _is_personal(mention: Mention) -> bool:
    if not mention.written.istitle() or not mention.is_a_whole_word:
        return False
    if mention.before.endswith(" the ") or _OWNS_CODE.match(mention.after):
        return False
    return may_be_a_person(mention.before, mention.after)
