"""Chooses the words that the tagger knows, and gathers what public sources say about each.

    python -m training.lexicon DATA VECTORS WORK

VECTORS is the folder that holds the three spaCy packages; only their word vectors are read.
"""

import calendar
import math
import string
import sys
from collections import Counter
from collections.abc import Callable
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
ENGLISH_WORDS, DUTCH_WORDS, CENSUS_FAMILY_NAMES, KOREAN_WORDS = 100_000, 60_000, 40_000, 55_000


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
        return 0.0 if rank is None else 3.5 - math.log(rank + 10) / 4.5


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
    words = {part for name in names for part in name.lower().replace("-", " ").replace("'", " ").split()}
    return {word for word in words if word.isalpha() and is_alphabetic(word)}


def name_lists(data: Path) -> dict[str, set[str]]:
    listed = wordlists.listed_names
    given, family = ([n for names in wordlists.faker_names(kind).values() for n in names] for kind in ("first", "last"))
    return {
        "given": parts(given),
        "popular given": parts(listed(data, "world.given.popular") + listed(data, "en.given.census1990")),
        "family": parts(family + listed(data, "world.family.popular") + listed(data, "ko.family.popular")),
        "census family": parts(listed(data, "en.family.census1990")[:CENSUS_FAMILY_NAMES]),
        "city": parts([name for name, _, people in wordlists.cities() if people > 30_000 and " " not in name]),
        "town": parts([name for name, country, _ in wordlists.cities() if country in ("NL", "BE") and " " not in name]),
    }


def alphabetic_table(words: list[str], lists: dict[str, set[str]], english: Source, dutch: Source) -> np.ndarray:
    titled = [word.capitalize() for word in words]
    facts: list[Callable[[str], float]] = [members.__contains__ for members in lists.values()]
    for source in (english, dutch):
        facts += [lambda word, s=source, c=case: s.commonness(c(word)) for case in (str.lower, str.title, str.upper)]
    for frequencies in (get_frequency_dict("en"), get_frequency_dict("nl")):
        facts.append(lambda word, known=frequencies: (math.log10(known.get(word, 1e-9)) + 9) / 3)
    known = np.array([[1.0] + [fact(word) for fact in facts] for word in words], np.float32)
    return np.hstack([english.of(titled), english.of(words), dutch.of(titled), dutch.of(words), 2 * known])


def alphabetic_classes(word: str, sources: dict[str, Source], places: set[str]) -> int:
    """A word is ordinary if it is common, and written in lower case about as often as with a capital."""
    ordinary = any(
        zipf_frequency(word, lang) > 2.3 and source.commonness(word) > max(source.commonness(word.title()) - 0.2, 0.9)
        for lang, source in sources.items()
    )
    return ORDINARY * ordinary | PLACE_OR_MONTH * (word in places)


def korean_vocabulary(source: Source, classes: dict[str, list[str]]) -> list[str]:
    """Frequent words first, then the dictionary words that begin most forms in the vectors' corpus."""
    dictionary = {word for name in ("person", "place", "proper", "noun") for word in classes[name]}
    stems = Counter(form[:n] for form in source.strings for n in KOREAN_LENGTHS[: max(len(form) - 1, 0)].tolist())
    ranked = top_n_list("ko", 30_000) + [stem for stem, _ in stems.most_common() if stem in dictionary]
    return [word for word in dict.fromkeys(ranked) if is_hangul(word) and len(word) in KOREAN_LENGTHS][:KOREAN_WORDS]


def main(data: Path, vectors: Path, work: Path) -> None:
    korean = Source(vectors, "ko_core_news_lg")
    classes = {**wordlists.korean_words(), "frequent": top_n_list("ko", 12_000)}
    syllables = [
        s for s, _ in Counter("".join(classes["noun"] + classes["person"] + classes["predicate"])).most_common(1800)
    ]
    hangul = syllables + korean_vocabulary(korean, classes)

    lists = name_lists(data)
    common = [*string.punctuation, *"\n\t“”‘’", "\n\n", "--", "...", *top_n_list("en", 4500), *top_n_list("nl", 2500)]
    rest = top_n_list("en", ENGLISH_WORDS) + top_n_list("nl", DUTCH_WORDS) + sorted(set().union(*lists.values()))
    alphabetic = list(dict.fromkeys(common + [word for word in rest if word.isalpha() and is_alphabetic(word)]))

    # Syllables and common words come first: `features.COMMON_WORDS` counts from the top.
    words = ["", *syllables, *alphabetic, *hangul[len(syllables) :]]
    sources = {"en": Source(vectors, "en_core_web_lg"), "nl": Source(vectors, "nl_core_news_md")}
    left = alphabetic_table(alphabetic, lists, sources["en"], sources["nl"])
    right = korean.of(hangul)
    table = np.zeros((len(words), left.shape[1] + COMPONENTS), np.float16)
    rows = {word: row for row, word in enumerate(words)}
    table[[rows[word] for word in alphabetic], : left.shape[1]] = left
    table[[rows[word] for word in hangul], left.shape[1] :] = right
    np.save(work / "facts.npy", table)

    entries = {word: row << 8 for word, row in rows.items() if word}
    large = [name for name, _, people in wordlists.cities() if people > 250_000]
    calendar_names = [*calendar.month_name, *calendar.month_abbr, *calendar.day_name, "mei", "juni", "juli"]
    places = parts(large + wordlists.countries() + calendar_names)
    for word in alphabetic:
        entries[word] |= alphabetic_classes(word, sources, places)
    for bit, name in enumerate(wordlists.KOREAN_CLASSES):
        for word in classes[name]:
            if len(word) in KOREAN_LENGTHS:
                entries[word] = entries.get(word, 0) | 1 << bit
    keys, first = np.unique(np.array([key_of(word) for word in entries], np.uint32), return_index=True)
    np.savez_compressed(work / "lexicon.npz", keys=keys, entries=np.array(list(entries.values()), np.uint32)[first])
    print(f"{len(words)} words with vectors, {len(keys)} keys", file=sys.stderr)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
