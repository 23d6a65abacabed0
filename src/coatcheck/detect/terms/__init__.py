"""Health and belief: listed terms, where the sentence is about a person."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

from ahocorasick_rs import Implementation

from coatcheck.cancellation import checkpoint
from coatcheck.detect.findings import Finding
from coatcheck.detect.phrases import Automaton, is_whole
from coatcheck.detect.rules.recognizer import words

_REACH = 160
_LONGEST_STEM = 30
_SENTENCE_END = re.compile(r"[.!?]\s|\n")
_ENGLISH_PERSON = (
    "i|im|me|my|he|she|his|her|him|you|your|patient|customer|caller|client|member"
    r"|employee|wife|husband|son|daughter|mother|father|child|diagnos\w+|prescri\w+"
    r"|suffer\w*|taking|takes|treated|treatment|recovering|sick|off work|reason"
    "|history of|voted|we are|we're"
)
_DUTCH_PERSON = (
    "ik|mij|mijn|m'n|mn|hij|zij|ze|haar|u|uw|je|jij|patiënte?|cliënte?|klant|mevrouw"
    "|meneer|mw|dhr|zoon|dochter|moeder|vader|lijdt|ziek|thuis met|behandeling"
    "|controle|reden|slikt|gebruikt|voorgeschreven|we zijn|wij zijn"
)
_KOREAN_PERSON = (
    "저[는희도]|제가|나는|내가|본인|환자|고객|님|씨|남편|아내|아들|딸|어머니|아버지"
    "|엄마|아빠|아이|진단|앓|복용|처방|투약|치료|입원|수술|판정|병력|소견|때문"
    "|걸[려렸린]|먹[고는어]|있[어으는습고]|중[이입인]|[이]?라서?|신자|다[니녀닙]|믿"
    "|지지|당원|입니다|이에요|인데"
)
_PERSON = re.compile(rf"\b(?:{_ENGLISH_PERSON}|{_DUTCH_PERSON})\b|{_KOREAN_PERSON}")
# Medicine gives these to its diseases and drugs, so the lists need not hold each one.
_ENDINGS = """itis osis aemia emia opathy opathie ectomy ectomie plasia algia carcinoma
    carcinoom sarcoma kanker stoornis allergie opril ipril april sartan statin statine
    olol dipine prazol prazole cillin cilline mycin mycine cycin cycine oxacin oxacine
    azepam zolam oxetine triptan gliptin gliptine gliflozin gliflozine glutide zumab
    zimab xumab ximab lumab limab tinib xaban apine idon idone codon codone isolon
    isolone""".split()
_NOT_MEDICAL = frozenset(
    """diagnosis prognosis osmosis symbiosis metamorphosis academia bohemia nostalgia
    hypnosis apotheosis""".split()
)
_WORD_CHARACTER = re.compile(r"\w")
_STEM = re.compile(r"[^\W\d_]{2,30}$")


@cache
def _terms() -> tuple[Automaton, list[str]]:
    """An automaton of the terms and then the endings, and the label of each term."""
    labels: dict[str, str] = {}
    for label in ("HEALTH", "BELIEF"):
        labels |= dict.fromkeys(_listed(f"{label.lower()}.txt"), label)
    automaton = Automaton([*labels, *_ENDINGS], Implementation.ContiguousNFA)
    return automaton, list(labels.values())


def _listed(name: str) -> Iterator[str]:
    for line in Path(__file__).with_name(name).read_text("utf-8").splitlines():
        if not line.startswith("#"):
            yield from words(line)


def find_terms(text: str, people: Sequence[int]) -> Iterator[Finding]:
    """`text` is in lower case. `people` holds the sorted places where a name starts."""
    for start, end, label in _candidates(text):
        checkpoint()
        first, last = _sentence(text, start, end)
        is_named = bisect_left(people, first) < bisect_left(people, last)
        if is_named or _PERSON.search(text, first, last):
            reason = f"{label.lower()} term said of a person"
            yield Finding(start, end, label, 0.8, reason)


def _candidates(text: str) -> Iterator[tuple[int, int, str]]:
    automaton, labels = _terms()
    last_ending = 0
    for index, start, end in automaton.find(text):
        if index < len(labels):
            if is_whole(text, start, end):
                yield start, end, labels[index]
        elif end > last_ending and not _WORD_CHARACTER.match(text, end):
            last_ending = end  # of `aemia` and `emia`, the longer comes first
            stem = _STEM.search(text, max(start - _LONGEST_STEM, 0), start)
            if stem and text[stem.start() : end] not in _NOT_MEDICAL:
                yield stem.start(), end, "HEALTH"


def _sentence(text: str, start: int, end: int) -> tuple[int, int]:
    first = max(start - _REACH, 0)
    for earlier_stop in _SENTENCE_END.finditer(text, first, start):
        first = earlier_stop.end()
    if stop := _SENTENCE_END.search(text, end, end + _REACH):
        return first, stop.start()
    return first, end + _REACH
