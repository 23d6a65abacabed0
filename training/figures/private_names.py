"""The names that many private people have."""

from collections import Counter
from functools import cache
from pathlib import Path

from coatcheck.detect.dictionary import is_ambiguous_as_name, words_of
from coatcheck.detect.ordinary.korean import SURNAMES
from training import wordlists

# Ranks among the surnames of the US census.
VERY_COMMON, COMMON, FAMILIAR, ANY = 100, 3000, 12_000, 100_000
COMMONEST_KOREAN_SURNAMES = "김이박최정"
# With how many surnames the dictionary has a given name.
REAL_KOREAN_GIVEN_NAME, COMMON_KOREAN_GIVEN_NAME = 8, 30


class PrivateNames:
    def __init__(self, data: Path) -> None:
        def listed(name: str) -> list[str]:
            return [line.lower() for line in wordlists.listed_names(data, name)]

        in_any_country = wordlists.all_faker_names("first") + wordlists.all_faker_names("last")
        self._in_any_country = {word for name in in_any_country for word in words_of(name)}
        self.given = {*listed("en.given.census1990"), *listed("world.given.popular")}
        self.korean_given = set(listed("ko.given.popular"))
        self._ranks = {name: rank for rank, name in enumerate(listed("en.family.census1990"))}
        for name in listed("world.family.popular"):
            self._ranks[name] = min(self._ranks.get(name, COMMON - 1), COMMON - 1)

    def has_surname(self, word: str, within: int) -> bool:
        return self._ranks.get(word, within) < within

    def has_full_name(self, words: list[str], within: int) -> bool:
        return len(words) == 2 and words[0] in self.given and self.has_surname(words[1], within)

    def has_single_name(self, word: str) -> bool:
        return word in self.given or word in self._in_any_country or self.has_surname(word, FAMILIAR)

    def is_common(self, name: str) -> bool:
        """Whether the name alone would more often mean a private person."""
        if wordlists.is_hangul(name):
            is_given = name[-2:] in self.korean_given or korean_bearers()[name[-2:]] >= COMMON_KOREAN_GIVEN_NAME
            return is_given and (len(name) == 2 or (len(name) == 3 and name[0] in COMMONEST_KOREAN_SURNAMES))
        words = words_of(name)
        if len(words) == 1:
            return self.has_single_name(words[0])
        return self.has_full_name(words, VERY_COMMON)

    def is_unmistakable(self, word: str) -> bool:
        """Whether this one word can mean nobody and nothing but its famous bearer."""
        return len(word) > 4 and not self.has_single_name(word) and not is_ambiguous_as_name(word)


@cache
def koreans_in_mecab() -> list[str]:
    entries = list(wordlists.korean_entries())
    other_words = {word for word, _, meaning in entries if meaning != "인명"}
    people = {word for word, _, meaning in entries if meaning == "인명"} - other_words
    return [name for name in people if len(name) == 3 and name[0] in SURNAMES]


@cache
def korean_bearers() -> Counter[str]:
    return Counter(name[1:] for name in koreans_in_mecab())
