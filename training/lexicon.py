"""Chooses the words that the tagger knows, and gathers what public sources say about each.

    python -m training.lexicon DATA VECTORS WORK

VECTORS is the folder that holds the three spaCy packages; only their word vectors are read.
"""

import calendar
import math
import string
import sys
from collections import Counter
from pathlib import Path

import numpy as np
from spacy.strings import StringStore
from spacy.vectors import Vectors
from wordfreq import get_frequency_dict, top_n_list, zipf_frequency

from coatcheck.detect.dictionary import ORDINARY, PLACE_OR_MONTH
from coatcheck.detect.tagger.features import KOREAN_LENGTHS
from coatcheck.detect.tagger.units import key_of
from training import wordlists
from training.wordlists import is_alphabetic, is_hangul

COMPONENTS = 96
ENGLISH_WORDS = 100_000
DUTCH_WORDS = 60_000
CENSUS_FAMILY_NAMES = 40_000
KOREAN_WORDS = 55_000


class Source:
    """One language's pretrained vectors. Their order is their frequency rank."""

    def __init__(self, folder: Path, package: str) -> None:
        vocab = next(folder.glob(f"{package}/*/vocab"))
        self.strings = StringStore().from_disk(vocab / "strings.json")
        self.vectors = Vectors(strings=self.strings).from_disk(vocab, exclude=["strings"])
        self._ranks = {key: rank for rank, key in enumerate(self.vectors.key2row)}

    def of(self, words: list[str]) -> np.ndarray:
        if self.vectors.mode == "floret":
            return principal_components(self.vectors.get_batch(words))
        rows = self.vectors.find(keys=[self.strings[word] for word in words])
        return principal_components(self.vectors.data[rows] * (rows >= 0)[:, None])

    def commonness(self, word: str) -> float:
        rank = self._ranks.get(self.strings[word])
        if rank is None:
            return 0.0
        return 3.5 - math.log(rank + 10) / 4.5


def principal_components(vectors: np.ndarray) -> np.ndarray:
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    known = lengths[:, 0] > 0
    centred = vectors[known] / lengths[known]
    centred -= centred.mean(0)
    variances, axes = np.linalg.eigh(centred.T @ centred / len(centred))
    scaled = centred @ axes[:, -COMPONENTS:] / variances[-COMPONENTS:] ** 0.25
    result = np.zeros((len(vectors), COMPONENTS), np.float32)
    result[known] = 0.5 * scaled / scaled.std()
    return result


def parts(names: list[str]) -> set[str]:
    words = " ".join(names).lower().replace("-", " ").replace("'", " ").split()
    return {word for word in words if word.isalpha() and is_alphabetic(word)}


def name_lists(data: Path) -> dict[str, set[str]]:
    def listed(name: str) -> list[str]:
        return wordlists.listed_names(data, name)

    popular_family = listed("world.family.popular") + listed("ko.family.popular")
    towns = [name for name, country, _ in wordlists.cities() if country in ("NL", "BE")]
    return {
        "given": parts(wordlists.all_faker_names("first")),
        "popular given": parts(listed("world.given.popular") + listed("en.given.census1990")),
        "family": parts(wordlists.all_faker_names("last") + popular_family),
        "census family": parts(listed("en.family.census1990")[:CENSUS_FAMILY_NAMES]),
        "city": parts([name for name in wordlists.cities_above(30_000) if " " not in name]),
        "town": parts([name for name in towns if " " not in name]),
    }


def facts_about(word: str, lists: dict[str, set[str]], sources: dict[str, Source]) -> list[float]:
    facts = [1.0]
    facts += [word in members for members in lists.values()]
    for source in sources.values():
        facts += map(source.commonness, (word.lower(), word.title(), word.upper()))
    for lang in sources:
        frequency = get_frequency_dict(lang).get(word, 1e-9)
        facts.append((math.log10(frequency) + 9) / 3)
    return facts


def alphabetic_table(words: list[str], lists: dict[str, set[str]], sources: dict[str, Source]) -> np.ndarray:
    titled = [word.capitalize() for word in words]
    vectors = []
    for source in sources.values():
        vectors += [source.of(titled), source.of(words)]
    facts = np.array([facts_about(word, lists, sources) for word in words], np.float32)
    return np.hstack([*vectors, 2 * facts])


def is_ordinary(word: str, lang: str, source: Source) -> bool:
    """Whether a word is common, and written in lower case about as often as with a capital."""
    needed = max(source.commonness(word.title()) - 0.2, 0.9)
    return zipf_frequency(word, lang) > 2.3 and source.commonness(word) > needed


def alphabetic_classes(word: str, sources: dict[str, Source], places: set[str]) -> int:
    classes = 0
    if any(is_ordinary(word, lang, source) for lang, source in sources.items()):
        classes |= ORDINARY
    if word in places:
        classes |= PLACE_OR_MONTH
    return classes


def alphabetic_vocabulary(lists: dict[str, set[str]]) -> list[str]:
    """Signs and common words first."""
    signs = [*string.punctuation, *"\n\t“”‘’", "\n\n", "--", "..."]
    common = top_n_list("en", 4500) + top_n_list("nl", 2500)
    names = sorted(set().union(*lists.values()))
    rest = top_n_list("en", ENGLISH_WORDS) + top_n_list("nl", DUTCH_WORDS) + names
    readable = [word for word in rest if word.isalpha() and is_alphabetic(word)]
    return list(dict.fromkeys(signs + common + readable))


def korean_syllables(classes: dict[str, list[str]]) -> list[str]:
    counts = Counter("".join(classes["noun"] + classes["person"] + classes["predicate"]))
    return [syllable for syllable, _ in counts.most_common(1800)]


def korean_vocabulary(source: Source, classes: dict[str, list[str]]) -> list[str]:
    """Frequent words first, then the dictionary words that begin most forms in the vectors' corpus."""
    dictionary = {*classes["person"], *classes["place"], *classes["proper"], *classes["noun"]}
    lengths = KOREAN_LENGTHS.tolist()
    stems: Counter[str] = Counter()
    for form in source.strings:
        stems.update(form[:length] for length in lengths if length <= len(form))
    ranked = top_n_list("ko", 30_000) + [stem for stem, _ in stems.most_common() if stem in dictionary]
    words = [word for word in dict.fromkeys(ranked) if is_hangul(word) and len(word) in lengths]
    return words[:KOREAN_WORDS]


def places_and_months() -> set[str]:
    calendar_names = [*calendar.month_name, *calendar.month_abbr, *calendar.day_name, "mei", "juni", "juli"]
    return parts(wordlists.cities_above(250_000) + wordlists.countries() + calendar_names)


def add_korean_classes(entries: dict[str, int], classes: dict[str, list[str]]) -> None:
    for bit, name in enumerate(wordlists.KOREAN_CLASSES):
        for word in classes[name]:
            if len(word) in KOREAN_LENGTHS:
                entries[word] = entries.get(word, 0) | 1 << bit


def save_entries(path: Path, entries: dict[str, int]) -> None:
    """Of two words with one key, the first is kept."""
    all_keys = np.array([key_of(word) for word in entries], np.uint32)
    keys, first = np.unique(all_keys, return_index=True)
    np.savez_compressed(path, keys=keys, entries=np.array(list(entries.values()), np.uint32)[first])


def main(data: Path, vectors: Path, work: Path) -> None:
    korean = Source(vectors, "ko_core_news_lg")
    classes = {**wordlists.korean_words(), "frequent": top_n_list("ko", 12_000)}
    syllables = korean_syllables(classes)
    korean_words = korean_vocabulary(korean, classes)
    hangul = syllables + korean_words
    lists = name_lists(data)
    alphabetic = alphabetic_vocabulary(lists)

    # Syllables and common words come first: `features.COMMON_WORDS` counts from the top.
    words = ["", *syllables, *alphabetic, *korean_words]
    rows = {word: row for row, word in enumerate(words)}
    sources = {"en": Source(vectors, "en_core_web_lg"), "nl": Source(vectors, "nl_core_news_md")}
    left = alphabetic_table(alphabetic, lists, sources)
    table = np.zeros((len(words), left.shape[1] + COMPONENTS), np.float16)
    table[[rows[word] for word in alphabetic], : left.shape[1]] = left
    table[[rows[word] for word in hangul], left.shape[1] :] = korean.of(hangul)
    np.save(work / "facts.npy", table)

    entries = {word: row << 8 for word, row in rows.items() if word}
    places = places_and_months()
    for word in alphabetic:
        entries[word] |= alphabetic_classes(word, sources, places)
    add_korean_classes(entries, classes)
    save_entries(work / "lexicon.npz", entries)
    print(f"{len(words)} words with vectors, {len(entries)} in all", file=sys.stderr)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
