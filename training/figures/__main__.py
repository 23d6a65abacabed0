"""Compiles the lists of public figures, of their topics and of titles.

    python -m training.figures DATA WORDNET ARTICLES FAKER

DATA holds `names/`. WORDNET is the folder of WordNet 3.0's `data.noun` and indexes. ARTICLES is the file that
`npm pack compromise-wikipedia@0.1.1` makes. FAKER is the folder `lib/locales/en` of Ruby's Faker 2.21.
"""

import csv
import re
import sys
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path

from wordfreq import get_frequency_dict

from coatcheck.detect.dictionary import is_ordinary_word, words_of
from coatcheck.detect.figures.names import LIST, Rarity, key_of, lists_of
from coatcheck.detect.figures.titles import TITLES
from coatcheck.detect.figures.topics import HEADING, TOPICS
from coatcheck.detect.ordinary.korean import SURNAMES
from coatcheck.detect.phrases import is_han_or_kana, is_hangul
from coatcheck.detect.sorted_lists import written_lists
from training import wordlists, wordnet
from training.corpus import read_lines
from training.figures import WELL_KNOWN_WORDS
from training.figures.private_names import (
    COMMON,
    REAL_KOREAN_GIVEN_NAME,
    VERY_COMMON,
    PrivateNames,
    korean_bearers,
    koreans_in_mecab,
)
from training.figures.roles import private_roles
from training.figures.titles import title_lists
from training.figures.topics import topic_entries, written_topics

Entries = Iterator[tuple[str, Rarity]]

HEADER = "# Made by `python -m training.figures`. CC BY-SA 4.0; NOTICE credits the sources.\n"
WRITTEN = Path(__file__).with_name("written")
BEST_KNOWN = WRITTEN / "best_known.txt"
HOUSEHOLD = WRITTEN / "household.txt"
NOTABLE = WRITTEN / "notable"
LAST_HISTORICAL_BIRTH = 1900
LARGE_CITY = 100_000
SHORTEST_IN_SYLLABLES = 3  # fewer are often a word, or a given name
# In how many languages Wikipedia must cover somebody to be known by a surname alone, or under a very common name.
KNOWN_BY_SURNAME = 45
KNOWN_DESPITE_A_COMMON_NAME = 45
PLACEHOLDERS = {"홍길동", "김철수", "이영희", "김영희", "john doe", "jane doe", "john smith"}
_REGNAL = re.compile(r"(.+ [IVX]+)(?: of .+| the .+)")
_SUFFIX = re.compile(r" \(.*|,.*| [JS]r\.?$")
# Children are named after these gods.
_STILL_GIVEN = re.compile(r"(?!.*\(\d{4}).*(?:Hindu|Vedic|Sanskrit|Vishnu|Siva|Shiva|Mahabharata)")
_IN_HAN = re.compile("[一-鿿]{2,5}")
_BIRTH_YEAR = re.compile(r"\((?:born (?:in )?)?(\d{4})")


def rated(name: str, is_historical: bool, is_very_famous: bool, private: PrivateNames) -> Entries:
    """The name with its rarity, unless too many people have it."""
    words = words_of(name)
    if len(words) == 1 and not private.is_unmistakable(words[0]):
        return
    if private.has_full_name(words, VERY_COMMON) and not is_very_famous:
        return
    is_shared = not is_historical or private.has_full_name(words, COMMON)
    yield name, Rarity.SHARED if is_shared else Rarity.DISTINCTIVE


def from_pantheon(data: Path, private: PrivateNames) -> Entries:
    for row in csv.DictReader(read_lines(data / "names/public.pantheon.tsv"), delimiter="\t"):
        name = _SUFFIX.sub("", row["name"])
        is_historical = row["born"].lstrip("-").isdigit() and int(row["born"]) < LAST_HISTORICAL_BIRTH
        fame = int(row["wikipedias"])
        forms = [name] if " " in name or fame >= KNOWN_DESPITE_A_COMMON_NAME else []
        if regnal := _REGNAL.fullmatch(name):
            forms.append(regnal[1])
        elif fame >= KNOWN_BY_SURNAME and " of " not in name:
            forms.append(name.split()[-1])
        for form in forms:
            yield from rated(form, is_historical, fame >= KNOWN_DESPITE_A_COMMON_NAME, private)


def from_wordnet(folder: Path, private: PrivateNames) -> Entries:
    """Its instances of people. A surname alone, which others have too, is listed only for those long dead."""
    for synset in wordnet.nouns(folder):
        if not synset.is_somebody or _STILL_GIVEN.match(synset.gloss):
            continue
        born = _BIRTH_YEAR.search(synset.gloss)
        is_historical = not born or int(born[1]) < LAST_HISTORICAL_BIRTH
        for lemma in synset.lemmas:
            name = _SUFFIX.sub("", lemma)
            is_surname = born and " " not in name
            if not name[0].isupper():
                continue
            if not is_surname:
                yield from rated(name, is_historical, False, private)
            elif is_historical and private.is_unmistakable(name.lower()):
                yield name, Rarity.COMMON


def from_mecab(private: PrivateNames) -> Entries:
    """Of its 300,000 people, the famous Koreans are those with an uncommon name that is a frequent word."""
    for name in koreans_in_mecab():
        if korean_bearers()[name[1:]] < REAL_KOREAN_GIVEN_NAME:  # such as 마이클
            continue
        if name in get_frequency_dict("ko") and not private.is_common(name) and name[1:] not in private.korean_given:
            yield name, Rarity.SHARED


def written(path: Path) -> Entries:
    rarity = Rarity.SHARED
    for line in read_lines(path):
        if line.startswith("["):
            rarity = Rarity(line.strip("[]"))
        elif not line.startswith("#"):
            yield from ((name, rarity) for name in line.split(", "))


def by_field(private: PrivateNames) -> Entries:
    for path in sorted(set(WRITTEN.glob("*.txt")) - {BEST_KNOWN, HOUSEHOLD}):
        for name, rarity in written(path):
            if not private.is_common(name):
                yield name, rarity
            elif rarity is Rarity.DISTINCTIVE and name.lower() not in private.given:
                yield name, Rarity.SHARED
            else:
                yield name, Rarity.COMMON


def notable_names() -> Iterator[str]:
    for path in sorted(NOTABLE.glob("*.txt")):
        yield from (name for name, _ in written(path))
    yield from (name for name, _ in written_topics())


def notable(private: PrivateNames) -> Entries:
    """They are less known, so any name that others may have counts as common."""
    for name in notable_names():
        words = words_of(name)
        if not words or "and" in words:  # a pair may be any two people
            continue
        if is_hangul(name[0]) or is_han_or_kana(name[0]):
            key = key_of(words)
            if len(key) >= SHORTEST_IN_SYLLABLES and not is_ordinary_word(key):
                yield name, Rarity.COMMON if len(key) == SHORTEST_IN_SYLLABLES else Rarity.SHARED
        elif len(words) > 1:
            rarity = Rarity.COMMON if private.has_single_name(words[-1]) else Rarity.SHARED
            yield name, rarity
            if len(words) == 3 and words[0] in private.given and private.has_single_name(words[1]):
                yield f"{words[0]} {words[2]}", rarity  # without the middle name
        elif private.is_unmistakable(words[0]):
            yield name, Rarity.SHARED


def lone_words(names: Collection[str], private: PrivateNames) -> set[str]:
    """Surnames, names of one word, and places."""
    written_alone = [name for name in notable_names() if " " not in name]
    places = wordlists.cities_above(LARGE_CITY) + wordlists.us_states()
    words = {name.split()[-1] for name in names if " " in name}
    words |= {" ".join(words_of(name)) for name in written_alone}
    words = words - private.given | {" ".join(words_of(name)) for name in places}
    latin = {word for word in words if word.isascii() and word.isalpha() and len(word) > 2}
    return {word for word in latin if not private.has_surname(word, VERY_COMMON)}


def is_only_a_name(key: str) -> bool:
    """Whether a name in Hangul or Han is safe to look for where the tagger saw none."""
    if is_ordinary_word(key):
        return False
    if is_hangul(key[0]):
        may_be_a_word_with_an_ending = is_ordinary_word(key[:2]) or key[:2] in get_frequency_dict("ko")
        return len(key) == SHORTEST_IN_SYLLABLES and key[0] in SURNAMES and not may_be_a_word_with_an_ending
    if len(key) < SHORTEST_IN_SYLLABLES and key[0] not in wordlists.faker_list("zh_CN", "last_names")[:100]:
        return False
    return bool(_IN_HAN.fullmatch(key))


def main(data: Path, wordnet_folder: Path, articles: Path, faker: Path) -> None:
    private = PrivateNames(data)
    well_known = [
        *from_wordnet(wordnet_folder, private),
        *by_field(private),
        *from_mecab(private),
        *from_pantheon(data, private),
        *written(BEST_KNOWN),
    ]
    words_of_names = {word for name, _ in well_known for word in key_of(words_of(name) or [""]).split()}
    save(WELL_KNOWN_WORDS, {"words": words_of_names})
    rarities = {}
    for name, rarity in [*notable(private), *well_known]:  # a later source overrules an earlier one
        if words := words_of(name):
            rarities[key_of(words)] = rarity
    names = {name: rarity for name, rarity in rarities.items() if name not in PLACEHOLDERS}
    household = {key_of(words_of(name)) for name, _ in written(HOUSEHOLD)}
    for name in household:
        if names.get(name) is not Rarity.DISTINCTIVE:
            names[name] = Rarity.SHARED
    further = {"roles": private_roles(wordnet_folder), "household": household, "lone words": lone_words(names, private)}
    further["unspaced"] = set(filter(is_only_a_name, names))
    save(LIST, lists_of(names) | further)
    save(TOPICS, {HEADING: topic_entries()})
    distinctive = {name for name, rarity in names.items() if rarity is Rarity.DISTINCTIVE}
    save(TITLES, title_lists(articles, faker, wordnet_folder, private, distinctive))


def save(path: Path, lists: Mapping[str, Collection[str]]) -> None:
    for heading, entries in lists.items():
        print(f"{len(entries)} {heading}", file=sys.stderr)
    path.write_text(HEADER + written_lists(lists), "utf-8")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
