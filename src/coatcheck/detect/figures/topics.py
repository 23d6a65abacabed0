"""The words of a well-known person's own subject: "rates" for Jerome Powell.

`training.figures` makes the list.
"""

from collections.abc import Iterable
from functools import cache
from pathlib import Path

from coatcheck.detect.dictionary import words_of
from coatcheck.detect.figures.names import key_of
from coatcheck.detect.phrases import is_hangul
from coatcheck.detect.sorted_lists import SortedList, read_lists

TOPICS = Path(__file__).with_name("topics.txt")
HEADING = "topics"


def entry_for(name: list[str], topic: Iterable[str]) -> str:
    return f"{_surname_first(name)}={' '.join(sorted(topic))}"


def topic_of(name: list[str]) -> set[str]:
    """A surname alone has the topics of all its bearers."""
    key = _surname_first(name)
    topic: set[str] = set()
    for entry in _list().text_between(key, f"{key}=").split(","):
        bearer, _, words = entry.partition("=")
        if key in (bearer, bearer.partition(" ")[0]):
            topic.update(words.split())
    return topic


def mentioned_in(lower: str, topic: set[str]) -> set[str]:
    """Korean words have endings, so they count inside a word."""
    korean = {word for word in topic if is_hangul(word[0]) and word in lower}
    return korean | topic.intersection(words_of(lower))


def _surname_first(name: list[str]) -> str:
    return " ".join(reversed(key_of(name).split()))


@cache
def _list() -> SortedList:
    return read_lists(TOPICS)[HEADING]
