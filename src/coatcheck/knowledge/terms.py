"""Text as search terms.

Those are stems of words, and pairs of Hangul syllables, which need no dictionary.
"""

import re
import threading
import unicodedata
from collections.abc import Iterator
from functools import lru_cache

from coatcheck.extras import needing
from coatcheck.gate import tokens

with needing("knowledge"):
    import Stemmer  # type: ignore[import-untyped,import-not-found,unused-ignore]

_UNSPACED = "가-힣\u3040-\u30ff\u4e00-\u9fff"
_RUN = re.compile(rf"[{_UNSPACED}]+|[^\W_{_UNSPACED}]{{1,64}}")
_IS_UNSPACED = re.compile(f"[{_UNSPACED}]").match
_CAMEL_PART = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_CAMEL = re.compile(r"[a-z][A-Z]|[A-Z]{2}[a-z]{2}")
_ACCENTS = re.compile("[\u0300-\u036f]")
_TOKEN_MARKUP = re.compile(r"^<.*_|\W")
_STEMMER = Stemmer.Stemmer("english", 0)
_STEMMER_LOCK = threading.Lock()

_STOP_WORDS = frozenset(
    "a an the of to in on at by for with from and or is are was were be been do does "
    "did can could should would will i me my we our you your it its this that there "
    "what which who whom when where why how please "
    "de het een van en ik je u mijn hoe wat waar welke kan".split()
)
_KOREAN_STOP_WORD = re.compile(
    "(?:무엇|어떻|어떤|어떠|어디|언제|얼마|누구|알려|설명해|설명하)[가-힣]*"
    "|뭐[가-힣]{0,2}|왜|몇|및|대해|대한|대하여|주세요"
    "|[은는이가을를의에와과로도]|으로|에서|[하되있]는|[하되있]나요|인가요|합니까"
)
_KOREAN_ENDING = re.compile(
    "(?<=[가-힣])(?:"
    "(?:에서|에게|으로|부터|까지|[에로와과])[는도의]?|[은는이가을를의도]|이?란"
    "|(?:하|되|했|됐|인|한|할)?(?:나요|가요|까요|니까|는지|는가|려면|세요)"
    "|[하되](?:는|고|여|기|면|며|어야)|해야|습니다|합니다"
    ")$"
)
_MINOR = 0.3  # the weight of what is probably grammar, and of a longer word's parts


def terms(text: str) -> str:
    """The text's terms in their order, joined by spaces."""
    return " ".join(map(_terms_of, _runs(text)))


def token_term(token: str) -> str:
    """A token's term, without its label, on which question and document may differ."""
    return "0x" + _TOKEN_MARKUP.sub("", token)


def weighted_terms(question: str) -> dict[str, float]:
    """A question's terms in their order. Stop words count only if there is no other."""
    runs = _runs(question)
    telling = [run for run in runs if not _is_stop_word(run)]
    weights: dict[str, float] = {}
    for run in telling or runs:
        for term, weight in _weighted(run):
            weights[term] = max(weight, weights.get(term, 0))
    return weights


def _is_stop_word(run: str) -> bool:
    return run.lower() in _STOP_WORDS or _KOREAN_STOP_WORD.fullmatch(run) is not None


def _runs(text: str) -> list[str]:
    """Words, and unbroken stretches of the scripts that need no spaces."""
    text = tokens.replace(text, lambda token: f" {token_term(token)} ")
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text)
    return _RUN.findall(text)


def _weighted(run: str) -> Iterator[tuple[str, float]]:
    if _IS_UNSPACED(run):
        yield from _weighted_syllables(run)
        return
    for place, term in enumerate(_terms_of(run).split()):
        yield term, _MINOR if place else 1.0


def _weighted_syllables(run: str) -> Iterator[tuple[str, float]]:
    first, *pairs = _terms_of(run).split()
    stem = _KOREAN_ENDING.sub("", run)
    first_is_noun = len(run) == 1 or (len(stem) == 1 and run[-1] in "은는을를")
    yield first, 1.0 if first_is_noun else _MINOR
    # In a word of two syllables the second is as often part of the noun: 휴가, 결과.
    in_stem = max(len(stem), 2) - 1
    yield from ((pair, 1.0) for pair in pairs[:in_stem])
    yield from ((pair, _MINOR) for pair in pairs[in_stem:])


@lru_cache(maxsize=1 << 17)
def _terms_of(run: str) -> str:
    if _IS_UNSPACED(run):
        # The first syllable too, for a noun of one syllable with its particle.
        pairs = (run[at : at + 2] for at in range(len(run) - 1))
        return " ".join([run[0], *pairs])
    if run.startswith("0x"):
        return run.lower()
    words = [run]
    if _CAMEL.search(run):
        words += _CAMEL_PART.findall(run)
    with _STEMMER_LOCK:
        return " ".join(_STEMMER.stemWords([_folded(word) for word in words]))


def _folded(word: str) -> str:
    return _ACCENTS.sub("", unicodedata.normalize("NFD", word.casefold()))
