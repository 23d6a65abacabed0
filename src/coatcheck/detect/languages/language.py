"""What Coatcheck has to know of a language, as plain words and uncompiled patterns."""

from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

ByLabel = dict[str, str]

_UNACCENTED = str.maketrans("àâáäçéèêëíîïñóôöúùûü", "aaaaceeeeiiinooouuuu")
_UMLAUTS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "ß": "ss"})


class Questions(NamedTuple):
    """Words that spaces set apart, but for `spoken`."""

    requests: str  # these make a sentence ask for something
    warnings: str  # and these undo that: "never tell anybody your PIN"
    spoken: ByLabel  # phrases that ask for a value without naming its field
    talk: str  # a reply with one of these is no bare value


class Terms(NamedTuple):
    """The sensitive labels. Patterns read lower case."""

    listed: ByLabel  # phrases
    person: str  # a pattern: the sentence is about somebody
    trait: str  # a pattern, with `_` for the term: it is what somebody is


class Names(NamedTuple):
    """Phrases before a name in the Latin script."""

    titles: str  # any capitalised word after one is a name
    introductions: str  # any word is
    greetings: str  # a known name is
    closings: str  # the next line is
    others: str  # words, set apart by spaces, that stand there and are no names


class Figures(NamedTuple):
    """As in `figures.vocabulary`: four lists of words, and then patterns."""

    of_the_world: str
    of_a_life: str
    of_business: str
    of_dealings: str
    polite: str
    asks: str
    private: str  # around `_`, it addresses or introduces a private person


class Language(NamedTuple):
    """All is in lower case. `phrases_in` reads the phrases."""

    code: str
    common: str  # frequent words, set apart by spaces, that English and Dutch lack
    signs: str  # other parts of words that show it, with `_` for a space
    fields: ByLabel  # phrases that name a field, or a value in a sentence
    whole_names: ByLabel  # phrases that count only as a field's whole name
    announcements: ByLabel  # phrases before a value that name no field
    verbs: str  # a pattern: the "is" of "my number is"
    links: str  # a pattern: other words between a name and its value
    states: str  # what a password is said to be, such as "wrong"
    references: str  # phrases that name a number which is nobody's
    questions: Questions
    terms: Terms
    figures: Figures
    names: Names | None = None

    @property
    def is_spaced(self) -> bool:
        """Whether spaces set its words apart."""
        return self.code not in ("ja", "zh")

    def phrases(self, listed: str) -> list[str]:
        """As they are written, and as they are typed without accents."""
        joiner = " " if self.is_spaced else ""
        written = (joiner.join(words) for words in phrases_in(listed))
        return [each for phrase in written for each in spellings(phrase)]


def phrases_in(listed: str) -> Iterator[list[str]]:
    """The words of each phrase. Commas part the phrases.

    `a|b c|d` is each of `a c`, `a d`, `b c` and `b d`, and an empty choice makes its
    word optional.
    """
    for phrase in listed.replace("\n          |", "|").split(","):
        choices = [word.split("|") for word in phrase.split()]
        for words in product(*choices):
            if any(words):
                yield list(filter(None, words))


def spellings(phrase: str) -> list[str]:
    """With its accents and without. French `né` keeps its own, since `ne` is "not"."""
    if phrase.isascii() or phrase[-1] > "\u024f" or phrase.partition(" ")[0] == "né":
        return [phrase]
    forms = phrase, phrase.translate(_UNACCENTED), phrase.translate(_UMLAUTS)
    return list(dict.fromkeys(forms))
