"""How strong a cue must be to make a capitalised word a name."""

from enum import IntEnum

from coatcheck.detect.dictionary import is_ambiguous_as_name
from coatcheck.detect.ordinary.lists import has_known_name, is_listed

NAME = r"[A-Z][a-zà-ÿ]{2,19}+(?:-[A-Z][a-z]{1,19}+)?"
# Few people have these surnames, and many sentences these words.
_SMALL_WORDS = frozenset(
    "just still even ever long well then never she null able free good link".split()
)


class Strength(IntEnum):
    """Of a cue, by the words that it makes a name."""

    WEAK = 1  # a known name that is nothing else
    FAIR = 2  # any known name, and an unknown word
    STRONG = 3  # a product's name too
    NONE_SUFFICES = 4


def needed_for(word: str) -> Strength:
    """The strength of cue that makes it a name."""
    lower = word.lower()
    is_a_thing = is_listed(lower, "products") or is_listed(lower, "eponyms")
    is_ambiguous = is_a_thing or is_ambiguous_as_name(lower)
    if has_known_name(lower) and lower not in _SMALL_WORDS:
        return Strength.FAIR if is_ambiguous else Strength.WEAK
    if not is_ambiguous:
        return Strength.FAIR
    return Strength.STRONG if is_a_thing else Strength.NONE_SUFFICES
