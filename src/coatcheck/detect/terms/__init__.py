"""Health and belief: listed terms, where the sentence is about a person."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

from coatcheck.detect.findings import Finding
from coatcheck.detect.phrases import Phrases
from coatcheck.detect.reading import Reading
from coatcheck.detect.rules.recognizer import words

_REACH = 160
_SENTENCE_END = re.compile(r"[.!?]\s|\n")
_PERSON = re.compile(
    r"\b(?:i|im|me|my|he|she|his|her|him|you|your|patient|customer|caller|client|member|employee|wife|husband|son|daughter|mother"
    r"|father|child|diagnos\w+|prescri\w+|suffer\w*|taking|takes|treated|treatment|recovering|sick|off work|reason"
    r"|history of|voted|we are|we're"
    r"|ik|mij|mijn|m'n|mn|hij|zij|ze|haar|u|uw|je|jij|patiënte?|cliënte?|klant|mevrouw|meneer|mw|dhr|zoon|dochter|moeder|vader"
    r"|lijdt|ziek|thuis met|behandeling|controle|reden|slikt|gebruikt|voorgeschreven|we zijn|wij zijn)\b"
    r"|저[는희도]|제가|나는|내가|본인|환자|고객|님|씨|남편|아내|아들|딸|어머니|아버지|엄마|아빠|아이|진단|앓|복용|처방|투약|치료|입원|수술|판정|병력"
    r"|소견|때문|걸[려렸린]|먹[고는어]|있[어으는습고]|중[이입인]|[이]?라서?|신자|다[니녀닙]|믿|지지|당원|입니다|이에요|인데"
)
# Endings that medicine gives its diseases and drugs, so that the lists need not hold each one.
_ENDING = re.compile(
    r"(?:itis|osis|aemia|emia|opathy|opathie|ectomy|ectomie|plasia|algia|carcinoma|carcinoom|sarcoma|kanker|stoornis|allergie"
    r"|opril|ipril|april|sartan|statine?|olol|dipine|prazole?|cillin|cilline|[mc]ycine?|oxacine?|azepam|zolam|oxetine|triptan"
    r"|gliptine?|gliflozine?|glutide|[zxl][ui]mab|tinib|xaban|apine|idone?|codone?|isolone?)\b"
)
_NOT_MEDICAL = frozenset(
    "diagnosis prognosis osmosis symbiosis metamorphosis academia bohemia nostalgia hypnosis apotheosis".split()
)
_WORD_START = re.compile(r"[^\W\d_]{2,30}$")


@cache
def _terms() -> tuple[Phrases, dict[str, str]]:
    labels: dict[str, str] = {}
    for label in ("HEALTH", "BELIEF"):
        lines = (
            Path(__file__)
            .with_name(f"{label.lower()}.txt")
            .read_text(encoding="utf-8")
            .splitlines()
        )
        labels |= dict.fromkeys(
            words(",".join(line for line in lines if not line.startswith("#"))), label
        )
    return Phrases(labels), labels


def find_terms(reading: Reading, people: Sequence[int]) -> Iterator[Finding]:
    """`people` holds the sorted places where a name starts."""
    text = reading.lower
    phrases, labels = _terms()
    candidates = [(start, end, labels[term]) for start, end, term in phrases.find(text)]
    for ending in _ENDING.finditer(text):
        stem = _WORD_START.search(text, max(ending.start() - 30, 0), ending.start())
        if stem and text[stem.start() : ending.end()] not in _NOT_MEDICAL:
            candidates.append((stem.start(), ending.end(), "HEALTH"))
    for start, end, label in candidates:
        first, last = _sentence(text, start, end)
        named = bisect_left(people, first) < bisect_left(people, last)
        if named or _PERSON.search(text, first, last):
            yield Finding(
                start, end, label, 0.8, f"{label.lower()} term said of a person"
            )


def _sentence(text: str, start: int, end: int) -> tuple[int, int]:
    first = max(start - _REACH, 0)
    first = max(
        (stop.end() for stop in _SENTENCE_END.finditer(text, first, start)),
        default=first,
    )
    stop = _SENTENCE_END.search(text, end, end + _REACH)
    return first, stop.start() if stop else end + _REACH
