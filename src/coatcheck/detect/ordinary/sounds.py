"""A rough key that an English phrase shares with its spelling in Hangul."""

import re

# The consonants that open and close a syllable, in Unicode's order. `-` is silent.
_INITIALS = "kknttlmppss-sssktp-"
_FINALS = "-kkknnntllllllllmppttnttktp-"
_ALIKE = str.maketrans("bfvdgcqxjzr", "ppptkkkkssl")
_SILENT = re.compile(r"[aeiouywh]|(?<=[aeiou])r(?![aeiou])")
_LENGTH = 2  # consonants of each word; later ones differ too often


def key_of_english(words: list[str]) -> str:
    consonants = [_SILENT.sub("", word).translate(_ALIKE) for word in words]
    return " ".join(each[:_LENGTH] for each in consonants)


def key_of_hangul(words: list[str]) -> str:
    consonants = ["".join(map(_consonants, word)).replace("-", "") for word in words]
    return " ".join(each[:_LENGTH] for each in consonants)


def _consonants(syllable: str) -> str:
    index = ord(syllable) - ord("가")
    return _INITIALS[index // (21 * 28)] + _FINALS[index % 28]
