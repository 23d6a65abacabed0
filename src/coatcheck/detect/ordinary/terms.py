"""Words that the lists know as terms of computing or as rare English, and no name."""

import re

from coatcheck.detect.dictionary import is_ordinary_word
from coatcheck.detect.ordinary.lists import is_listed

_LONGEST = 32
_PARTS = re.compile(r"[A-Z]{2,}s?(?![a-z])|[A-Z]?[a-z]+|[A-Z]")
_ODD_CAPITALS = re.compile(
    r"[A-Z]{3,6}s|(?!Ma?c|[DL][aeiu]|V[ao]n|[AE]l)[A-Z]?[a-z]{1,2}[A-Z]{2,6}[a-z]?"
)
_PLURAL = re.compile(r"(?<![aeiou])s$")
_INFLECTION = re.compile(r"(?:e?s|ed|ing|able)$")
_EXAMPLE = re.compile(r"(?:my|your|some|example|sample|demo|dummy)([a-z]{4,20})")
_PARTY = re.compile(r"([a-z]{6,16})ors?")
_NAMED_AS_A_PROGRAM = re.compile(r"[a-z]+(?:[^aeiou]lib|ctl|utils?|config|lint|sql)")


def is_software(word: str) -> bool:
    """`word` is in lower case, here and below."""
    if is_listed(word, "names"):
        return False
    if is_listed(word, "products"):
        return not is_ordinary_word(word) and not is_software_with_a_name(word)
    if is_listed(word, "software") or is_listed(_PLURAL.sub("", word), "software"):
        return True
    return len(word) <= _LONGEST and _NAMED_AS_A_PROGRAM.fullmatch(word) is not None


def is_software_with_a_name(word: str) -> bool:
    if is_listed(word, "software named like people"):
        return True
    return is_listed(word, "products") and is_listed(word, "names")


def is_rare_english(word: str) -> bool:
    if is_listed(word, "names") or is_ordinary_word(word):
        return False
    stem = _INFLECTION.sub("", word)
    forms = [word, stem, stem + "e"] if len(word) > len(stem) > 5 else [word]
    return any(is_listed(form, "rare english") for form in forms)


def is_a_party(word: str) -> bool:
    """A role that a contract makes of a long verb: "assignor", "licensors"."""
    party = _PARTY.fullmatch(word)
    if not party or is_listed(word, "names"):
        return False
    return _is_plain(party[1]) or _is_plain(party[1] + "e")


def is_seldom_a_given_name(word: str) -> bool:
    """An ordinary word, though perhaps a surname: "hook", but not "grace"."""
    return is_ordinary_word(word) and not is_listed(word, "given names that are words")


def is_an_example(written: str) -> bool:
    """A word that is run on to "my" or the like: `mybucket`, `somevalue`."""
    example = _EXAMPLE.fullmatch(written)
    return bool(example and _is_plain(example[1]) and not is_listed(written, "names"))


def is_an_identifier(written: str) -> bool:
    """Words in camel case, of which one is nobody's name: `RotateKey`, `nodeIDs`."""
    parts = _PARTS.findall(written)
    if len(parts) < 2 or "".join(parts) != written:
        return False
    if len(parts[0]) < 4 and parts[0].lower() != "my":  # DeWitt, JiWoo, JKing
        return False
    words = [part.lower() for part in parts if not part.isupper()]
    if not all(is_seldom_a_given_name(word) or is_software(word) for word in words):
        return False
    return any(len(word) > 2 and _is_plain(word) for word in words)


def has_capitals_of_a_term(written: str) -> bool:
    """`ReLU`, `MyISAM`, `ENIs`; but not `McKAY`."""
    if not _ODD_CAPITALS.fullmatch(written):
        return False
    parts = [written, *_PARTS.findall(written)]
    return not any(len(part) > 2 and is_listed(part.lower(), "names") for part in parts)


def _is_plain(word: str) -> bool:
    is_a_word = is_ordinary_word(word) or is_listed(word, "software")
    return is_a_word and not is_listed(word, "names")
