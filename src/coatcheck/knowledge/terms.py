"""Text as search terms: stems of words, and pairs of Hangul syllables, which need no dictionary."""

import re
import threading
import unicodedata
from collections.abc import Iterator
from functools import lru_cache

from coatcheck.extras import needing
from coatcheck.gate.tokens import TOKEN

with needing("knowledge"):
    import Stemmer  # type: ignore[import-untyped,import-not-found,unused-ignore]

_UNSPACED = "가-힣\u3040-\u30ff\u4e00-\u9fff"
_RUN = re.compile(rf"[{_UNSPACED}]+|[^\W_{_UNSPACED}]{{1,64}}")
_IS_UNSPACED = re.compile(f"[{_UNSPACED}]").match
_CAMEL_PART = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_CAMEL = re.compile(r"[a-z][A-Z]|[A-Z]{2}[a-z]{2}")
_ACCENTS = re.compile("[\u0300-\u036f]")
_STEMMER, _STEMMER_LOCK = Stemmer.Stemmer("english", 0), threading.Lock()

_ASKING = frozenset(
    "a an the of to in on at by for with from and or is are was were be been do does did can could should would will "
    "i me my we our you your it its this that there what which who whom when where why how please "
    "de het een van en ik je u mijn hoe wat waar welke kan".split()
)
_ASKING_IN_KOREAN = re.compile(
    "(?:무엇|어떻|어떤|어떠|어디|언제|얼마|누구|알려|설명해|설명하)[가-힣]*|뭐[가-힣]{0,2}|왜|몇|및|대해|대한|대하여|주세요"
    "|[은는이가을를의에와과로도]|으로|에서|[하되있]는|[하되있]나요|인가요|합니까"
)
_ENDING = re.compile(
    "(?<=[가-힣])(?:(?:에서|에게|으로|부터|까지|[에로와과])[는도의]?|[은는이가을를의도]|이?란"
    "|(?:하|되|했|됐|인|한|할)?(?:나요|가요|까요|니까|는지|는가|려면|세요)|[하되](?:는|고|여|기|면|며|어야)|해야|습니다|합니다)$"
)
_MINOR = (
    0.3  # the weight of what is probably grammar, and of the parts of a longer word
)


def terms(text: str) -> str:
    """Joined by spaces, in the order of the text."""
    return " ".join(map(_terms_of, _runs(text)))


def token_term(token: str) -> str:
    """The same for each label, since a value in a question may be labelled otherwise than in a document."""
    return "0x" + re.sub(r"^<.*_|\W", "", token)


def weighted_terms(question: str) -> dict[str, float]:
    """In the order of the question. Words that only ask are left out, unless there are no others."""
    runs = _runs(question)
    telling = [
        run
        for run in runs
        if run.lower() not in _ASKING and not _ASKING_IN_KOREAN.fullmatch(run)
    ]
    weights: dict[str, float] = {}
    for run in telling or runs:
        for term, weight in _weighted(run):
            weights[term] = max(weight, weights.get(term, 0))
    return weights


def _runs(text: str) -> list[str]:
    text = TOKEN.sub(lambda token: f" {token_term(token[0])} ", text)
    return _RUN.findall(text if text.isascii() else unicodedata.normalize("NFKC", text))


def _weighted(run: str) -> Iterator[tuple[str, float]]:
    own = _terms_of(run).split()
    if not _IS_UNSPACED(run):
        yield from ((term, _MINOR if place else 1.0) for place, term in enumerate(own))
        return
    stem = _ENDING.sub("", run)
    yield (
        own[0],
        1.0 if len(run) == 1 or (len(stem) == 1 and run[-1] in "은는을를") else _MINOR,
    )
    # In a word of two syllables the second is as often part of the noun: 휴가, 결과.
    yield from (
        (pair, 1.0 if end <= max(len(stem), 2) else _MINOR)
        for end, pair in enumerate(own[1:], 2)
    )


@lru_cache(maxsize=1 << 17)
def _terms_of(run: str) -> str:
    if _IS_UNSPACED(
        run
    ):  # the first syllable too, for a noun of one syllable with its particle
        return " ".join([run[0], *(run[at : at + 2] for at in range(len(run) - 1))])
    if run.startswith("0x"):
        return run.lower()
    words = [run, *(_CAMEL_PART.findall(run) if _CAMEL.search(run) else ())]
    plain = [
        _ACCENTS.sub("", unicodedata.normalize("NFD", word.casefold()))
        for word in words
    ]
    with _STEMMER_LOCK:
        return " ".join(_STEMMER.stemWords(plain))
