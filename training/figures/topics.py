"""Compiles the words of each well-known person's own subject."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from coatcheck.detect.dictionary import plain, words_of
from coatcheck.detect.figures import vocabulary
from coatcheck.detect.figures.topics import entry_for
from training.corpus import read_lines

WRITTEN = Path(__file__).with_name("written") / "topics"


def written_topics() -> Iterator[tuple[str, list[str]]]:
    for path in sorted(WRITTEN.glob("*.txt")):
        for line in read_lines(path):
            name, _, words = line.partition(": ")
            if words and not line.startswith("#"):
                yield name, words.lower().split()


def topic_entries() -> list[str]:
    topics = defaultdict(set)
    for name, words in written_topics():
        topics[tuple(words_of(name))].update(map(plain, filter(_is_telling, words)))
    return [entry_for(list(name), topic - set(name)) for name, topic in topics.items() if name]


def _is_telling(word: str) -> bool:
    """A word of business shows a namesake, even if a famous film has it for a title."""
    if not word.isalnum() or len(word) < 2 or word in vocabulary.SMALL_WORDS:
        return False
    return not vocabulary.OF_BUSINESS.found_in(word) and not vocabulary.OF_ANY_REQUEST.fullmatch(word)
