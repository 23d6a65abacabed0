"""The words of English, Dutch, German, French and Spanish, and names from anywhere in Latin letters."""

import calendar
import json
import re
import string
from itertools import chain, compress
from pathlib import Path

import numpy as np
from wordfreq import get_frequency_dict, top_n_list

from coatcheck.detect.dictionary import ORDINARY, PLACE_OR_MONTH
from training import wordlists
from training.lexicon import kinds
from training.lexicon.kinds import FAMILY, GIVEN, OTHER
from training.lexicon.table import Table, group_means
from training.lexicon.vectors import Source, commonness
from training.wordnet import nouns

PACKAGES = {
    "en": ("en_core_web_lg", 96), "nl": ("nl_core_news_md", 48), "de": ("de_core_news_lg", 56),
    "fr": ("fr_core_news_md", 32), "es": ("es_core_news_md", 32),
}  # fmt: skip
COMMON = {"en": 4500, "nl": 2000, "de": 1800, "fr": 1400, "es": 1400}
WITH_OWN_ROW = {"en": 100_000, "nl": 50_000, "de": 50_000, "fr": 30_000, "es": 30_000}
CENSUS_FAMILY_NAMES = 40_000
RARE_RANK = 160_000  # past it in every language, only names and places are kept
SIGNS = [*string.punctuation, *"\n\t“”‘’„«»¿¡、。「」『』《》・·〒—€", "\n\n", "--", "..."]
_LATIN_WORD = re.compile("[a-zß-öø-ɏḀ-ỿ]{1,24}")


def parts(names: list[str]) -> set[str]:
    words = " ".join(names).lower().replace("-", " ").replace("'", " ").split()
    return {word for word in words if word.isalpha() and wordlists.is_alphabetic(word)}


def name_lists(data: Path) -> dict[str, set[str]]:
    def listed(name: str) -> list[str]:
        return wordlists.listed_names(data, name)

    popular_family = listed("world.family.popular") + listed("ko.family.popular")
    towns = [name for name, country, _ in wordlists.cities() if country in ("NL", "BE", "DE", "FR", "ES")]
    return {
        "given": parts(wordlists.all_faker_names("first") + wordlists.names_from_india("first")),
        "popular given": parts(listed("world.given.popular") + listed("en.given.census1990")),
        "family": parts(wordlists.all_faker_names("last") + wordlists.names_from_india("last") + popular_family),
        "census family": parts(listed("en.family.census1990")[:CENSUS_FAMILY_NAMES]),
        "city": parts([name for name in wordlists.cities_above(30_000) if " " not in name]),
        "town": parts([name for name in towns if " " not in name]),
    }


def frequent_words(counts: dict[str, int]) -> list[str]:
    words = chain.from_iterable(top_n_list(lang, count) for lang, count in counts.items())
    return list(dict.fromkeys(filter(_LATIN_WORD.fullmatch, words)))


class Usage:
    """How one language uses each of `words`: how often in lower case, with a capital and in capitals, and in all."""

    def __init__(self, lang: str, source: Source, spellings: list[list[str]]) -> None:
        self._source = source
        self.ranks = np.array([source.ranks(spelling) for spelling in spellings])
        self.lower, self.title, self.upper = commonness(self.ranks)
        frequencies = get_frequency_dict(lang)
        self.zipf = np.log10([frequencies.get(word.casefold(), 1e-9) for word in spellings[0]]) + 9

    def facts(self) -> list[np.ndarray]:
        amounts = 2 * np.array([self.lower, self.title, self.upper, self.zipf / 3], np.float16)
        return [self._source.at(self.ranks[1]), self._source.at(self.ranks[0]), amounts.T]

    def is_ordinary(self) -> np.ndarray:
        """Whether a word is common, and written in lower case about as often as with a capital."""
        return (self.zipf > 2.305) & (self.lower > np.maximum(self.title - 0.2, 0.9))


def word_classes(words: list[str], usages: dict[str, Usage]) -> dict[str, int]:
    calendar_names = [*calendar.month_name, *calendar.month_abbr, *calendar.day_name, "mei", "juni", "juli"]
    places = parts(wordlists.cities_above(250_000) + wordlists.countries() + calendar_names)
    classes = dict.fromkeys(compress(words, usages["en"].is_ordinary() | usages["nl"].is_ordinary()), ORDINARY)
    for word in places.intersection(words):
        classes[word] = classes.get(word, 0) | PLACE_OR_MONTH
    return classes


def word_pools(
    words: list[str], usages: dict[str, Usage], likely: np.ndarray, listed: np.ndarray
) -> dict[str, list[str]]:
    """Words of each kind, for the grammars to draw on."""

    def chosen(mask: np.ndarray) -> list[str]:
        return [word for word in compress(words, mask) if len(word) > 2]

    is_name = likely[:, GIVEN] + likely[:, FAMILY] > 0.93
    is_other = (likely[:, OTHER] > 0.9) & ~listed[:, GIVEN] & ~listed[:, FAMILY]
    english = usages["en"]
    pools = {
        "given": chosen(is_name & (likely[:, GIVEN] > 0.7)),
        "family": chosen(is_name & (likely[:, FAMILY] > 0.7) & (english.title > 0)),
        "proper": chosen(is_other & (english.title > english.lower + 0.1) & (english.zipf > 1.2)),
    }
    for lang, usage in usages.items():
        is_used = is_other & (usage.zipf > 2) & (usage.zipf < 5.3)
        pools[f"lower-{lang}"] = chosen(is_used & (usage.lower > usage.title))
        pools[f"title-{lang}"] = chosen(is_used & (usage.lower < usage.title))
    return pools


def wordnet_pools(wordnet: Path, lists: dict[str, set[str]]) -> dict[str, list[str]]:
    """Terms of one or more words, and the names of places, events, peoples, species and the like."""
    given = lists["given"] | lists["popular given"]
    people = {lemma.lower() for synset in nouns(wordnet) if synset.is_somebody for lemma in synset.lemmas}
    taken = people | given | lists["family"]
    lemmas = {lemma for synset in nouns(wordnet) if not synset.is_slang for lemma in synset.lemmas}
    kept = sorted(lemma for lemma in lemmas if lemma.lower() not in taken and lemma.split()[0].lower() not in given)
    named = [lemma for lemma in kept if not lemma.islower() and lemma.lower() not in lists["census family"]]
    return {"term": list(filter(str.islower, kept)), "named thing": named}


def rare_groups(usages: dict[str, Usage], likely: np.ndarray) -> np.ndarray:
    """Rare words share a row when they are alike in kind, language and case. -1 for those not worth keeping."""
    amounts = np.array([amount for usage in usages.values() for amount in (usage.lower, usage.title)])
    levels = (likely[:, 1:] * 4).round().astype(np.int64)
    groups = amounts.argmax(0) * 125 + levels @ [25, 5, 1]
    is_kept = (likely[:, OTHER] < 0.3) | (amounts.max(0) > commonness(np.array(RARE_RANK)))
    return np.where(is_kept, groups, -1)


def table(data: Path, wordnet: Path, vectors: Path, work: Path) -> Table:
    """Also writes `pools.json` into WORK."""
    sources = {lang: Source(vectors, *package) for lang, package in PACKAGES.items()}
    lists = name_lists(data)
    common = SIGNS + frequent_words(COMMON)
    own = list(dict.fromkeys(common + frequent_words(WITH_OWN_ROW) + sorted(set().union(*lists.values()))))
    attested = map(str.lower, chain.from_iterable(source.words for source in sources.values()))
    words = list(dict.fromkeys(chain(own, filter(_LATIN_WORD.fullmatch, attested))))

    spellings = [words, [word.capitalize() for word in words], [word.upper() for word in words]]
    usages = {lang: Usage(lang, source, spellings) for lang, source in sources.items()}
    facts = np.hstack([each for usage in usages.values() for each in usage.facts()])
    listed = kinds.known_kinds(words, lists, kinds.other_words(data, wordnet, list(sources)))
    has_vector = np.any([(usage.ranks >= 0).any(0) for usage in usages.values()], 0)
    likely = kinds.likely_kinds(facts, listed & has_vector[:, None]) * has_vector[:, None]
    pools = word_pools(words, usages, likely, listed) | wordnet_pools(wordnet, lists)
    (work / "pools.json").write_text(json.dumps(pools), "utf-8")

    groups = rare_groups(usages, likely)
    rare = len(own) + (groups[len(own) :] >= 0).nonzero()[0]
    shared_facts, shared_rows = group_means(np.hstack([facts[rare], 3 * likely[rare]], dtype=np.float16), groups[rare])
    own_facts = np.hstack([facts[: len(own)], 3 * likely[: len(own)]], dtype=np.float16)
    memberships = np.array([[2 * (word in members) for word in own] for members in lists.values()], np.float16).T
    rows = np.vstack([np.hstack([own_facts, memberships]), np.pad(shared_facts, [(0, 0), (0, len(lists))])])
    shared = {words[index]: row for index, row in zip(rare.tolist(), shared_rows.tolist(), strict=True)}
    return Table(own, rows, shared, word_classes(own, usages), len(common))
