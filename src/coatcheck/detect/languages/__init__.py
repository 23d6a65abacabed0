"""German, French, Spanish, Japanese and Chinese, and which of them a text may hold.

Their patterns are compiled and run only for such a text.
"""

import re
from functools import cache

from ahocorasick_rs import Implementation

from coatcheck.detect.languages import chinese, french, german, japanese, spanish
from coatcheck.detect.languages.language import Language
from coatcheck.detect.phrases import Automaton

SPACED = (german.LANGUAGE, french.LANGUAGE, spanish.LANGUAGE)
UNSPACED = (japanese.LANGUAGE, chinese.LANGUAGE)
LANGUAGES = {language.code: language for language in SPACED + UNSPACED}

_HAN_OR_KANA = re.compile("[\u3041-\u30ff\u3400-\u9fff]")
_KANA = re.compile("[\u3041-\u30fa]")
_WORD = re.compile(r"[^\W\d_]+")
_ENGLISH_AND_DUTCH = frozenset(
    """the who what which when where why how did does is of and to for with has have
    wie wat welke wanneer waar waarom hoe het een van heeft werd zijn""".split()
)


def languages_in(lower: str) -> list[str]:
    """The codes of those that have a sign in the text, which is in lower case."""
    automaton, codes = _signs()
    padded = f" {lower} ".replace("\n", " ")
    found = {codes[index] for index, _, _ in automaton.find(padded)}
    if has_han_or_kana(lower):  # an address or a form may have no kana at all
        found.update(language.code for language in UNSPACED)
    return sorted(found)


def language_of(sentence: str) -> str | None:
    """The code of the one that a short text is written in, if it is one of these."""
    if has_han_or_kana(sentence):
        return "ja" if _KANA.search(sentence) else "zh"
    words = set(_WORD.findall(sentence))
    best, most = None, len(words & _ENGLISH_AND_DUTCH)
    for code, common in _common_words().items():
        count = len(words & common)
        if count > most:
            best, most = code, count
    return best


def has_han_or_kana(text: str) -> bool:
    return not text.isascii() and _HAN_OR_KANA.search(text) is not None


@cache
def _common_words() -> dict[str, frozenset[str]]:
    return {each.code: frozenset(each.common.split()) for each in SPACED}


@cache
def _signs() -> tuple[Automaton, list[str]]:
    """An automaton, and the language of each of its signs."""
    signs: list[str] = []
    codes: list[str] = []
    for language in SPACED:
        own = _signs_of(language)
        signs += own
        codes += [language.code] * len(own)
    return Automaton(signs, Implementation.DFA), codes


def _signs_of(language: Language) -> list[str]:
    signs = [f" {word} " for word in language.common.split()]
    return signs + [sign.replace("_", " ") for sign in language.signs.split()]
