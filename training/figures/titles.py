"""Sorts titles by how easily their words could stand for a private person or in a private text."""

from collections.abc import Iterator
from pathlib import Path

from coatcheck.detect.dictionary import SURNAME_PARTICLES, is_ambiguous_as_name, is_ordinary_word
from coatcheck.detect.figures import vocabulary
from coatcheck.detect.figures.titles import LONGEST_TITLE, OPENINGS, Kind, title_key
from coatcheck.detect.ordinary.lists import has_known_name
from training import wordlists, wordnet
from training.corpus import read_lines
from training.figures.private_names import ANY, COMMON, VERY_COMMON, PrivateNames
from training.figures.sources import FAKER_WITH_CHARACTERS, from_faker, most_read_articles

WRITTEN = Path(__file__).with_name("written") / "titles"
BEST_KNOWN = WRITTEN / "best_known_works.txt"
_IN_A_NAME = SURNAME_PARTICLES | {"s", "and", "jr", "la", "le", "di", "da", "al", "el", "bin"}
_OF_A_FIRM = {"company", "group", "times", "post", "journal", "telegraph", "school", "university", "foundation", "band"}
_PRONOUNS = {"i", "me", "my", "you", "your", "we", "us", "our"}


def title_lists(
    articles: Path, faker: Path, wordnet_folder: Path, private: PrivateNames, unique: set[str]
) -> dict[str, set[str]]:
    """`unique` are the names that the list of figures has as distinctive."""
    lists: dict[Kind, set[str]] = {kind: set() for kind in Kind}
    most_read = _keys(most_read_articles(articles))
    stage = _keys(from_faker(faker, "show", "musical"))
    films_and_books = _keys(from_faker(faker, "movie", "title") + from_faker(faker, "book", "title"))
    in_a_dictionary = _keys([lemma for synset in wordnet.nouns(wordnet_folder) for lemma in synset.lemmas])
    in_a_dictionary |= _keys(wordlists.cities_above(0) + wordlists.countries())
    for key in stage | films_and_books | set(filter(_is_like_a_work, most_read)):
        if _is_telling(key) and key.removeprefix("the ") not in in_a_dictionary:
            lists[Kind.WORK].add(key)
    lists[Kind.STAGE] |= stage
    for key, kind in _written():
        lists[kind].add(key)
        if kind is Kind.STAGE:
            lists[Kind.EVERYDAY_WORK].add(key)
    works = lists[Kind.WORK] | lists[Kind.EVERYDAY_WORK]

    characters = _keys([name for each in FAKER_WITH_CHARACTERS for name in from_faker(faker, each, "character")])
    for key in most_read | characters | works:
        if key in unique and _has_an_unknown_word(key, private):
            lists[Kind.THING].add(key)
        elif kind_of_article := _kind_of_article(key, private):
            lists[kind_of_article].add(key)
    openings = {" ".join(key.split()[:2]) for key in works}
    return {OPENINGS: openings, **{kind.value: keys for kind, keys in lists.items()}}


def _keys(titles: list[str]) -> set[str]:
    keys = map(title_key, titles)
    return {key for key in keys if "_" not in key and 0 < len(key.split()) <= LONGEST_TITLE}


def _written() -> Iterator[tuple[str, Kind]]:
    for path in sorted(WRITTEN.glob("*.txt")):
        for line in read_lines(path):
            if line.startswith("["):
                kind = Kind(line.strip("[]"))
            elif not line.startswith("#"):
                for key in _keys(line.split(", ")):
                    is_everyday = kind is Kind.WORK and path != BEST_KNOWN and _is_everyday(key)
                    yield key, Kind.EVERYDAY_WORK if is_everyday else kind


def _is_like_a_work(key: str) -> bool:
    """Wikipedia starts a title with an article, or has a pronoun in it, only if it is a work's own."""
    words = key.split()
    if words[-1] in _OF_A_FIRM:
        return False
    return words[0] in ("the", "a") or bool(_PRONOUNS.intersection(words[:-1]))


def _is_telling(key: str) -> bool:
    """Whether a private text would hardly have these words by chance."""
    return len(key.split()) >= (4 if _is_of_own_affairs(key) else 3) and not _is_everyday(key)


def _is_of_own_affairs(key: str) -> bool:
    return bool(vocabulary.OF_DEALINGS.found_in(key) or vocabulary.OF_BUSINESS.found_in(key))


def _is_everyday(key: str) -> bool:
    words = key.split()
    return len(words) <= 3 and all(is_ambiguous_as_name(word) or has_known_name(word) for word in words)


def _has_an_unknown_word(key: str, private: PrivateNames) -> bool:
    """Whether a name of several words has one that nobody is called: "Luke Skywalker"."""
    words = key.split()
    unknown = [word for word in words if private.is_unmistakable(word) and not private.has_surname(word, ANY)]
    return len(words) > 1 and any(not has_known_name(word) for word in unknown)


def _kind_of_article(key: str, private: PrivateNames) -> Kind | None:
    """None if too many people have that name."""
    words = key.split()
    if len(words) == 1:
        return Kind.NAME if private.is_unmistakable(key) and not has_known_name(key) else None
    telling = [word for word in words if word not in vocabulary.SMALL_WORDS | _IN_A_NAME]
    if len(telling) < 2:  # "What About Bob?"
        return None
    if private.has_full_name(words, VERY_COMMON):
        return None
    if private.has_full_name(words, COMMON) or all(word in private.given for word in telling):
        return Kind.COMMON_NAME
    if len(words) <= 3 and has_known_name(words[0]) and has_known_name(words[-1]):
        # The family name comes first in East Asia.
        is_first = words[0] not in private.given and private.has_surname(words[0], COMMON)
        is_common = private.has_surname(words[-1], COMMON) or is_first or words[0] in ("kim", "lee")
        return Kind.COMMON_NAME if is_common else Kind.NAME
    nouns = [word for word in telling if len(word) > 3 and is_ordinary_word(word)]
    nouns = [word for word in nouns if not private.has_single_name(word)]
    if not nouns or (_is_of_own_affairs(key) and len(words) < 5):
        return Kind.NAME
    if len(telling) > 2:
        return Kind.THING
    has_a_given_name = any(word in private.given or has_known_name(word) for word in telling)
    return Kind.NAME if has_a_given_name or all(private.has_surname(word, ANY) for word in nouns) else Kind.THING
