"""The sensitive labels: listed terms, where the sentence is about a person."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from ahocorasick_rs import Implementation

from coatcheck.cancellation import checkpoint
from coatcheck.detect.findings import SENSITIVE_LABELS, Finding
from coatcheck.detect.phrases import Automaton, is_whole
from coatcheck.detect.rules.recognizer import words
from coatcheck.detect.terms.subjects import Sentence, sentence_around
from coatcheck.text import LINE_BREAK, Rewritten

_LONGEST_STEM = 30
_CONVICTION_STEP = 60  # a word this near the last was read with its whole statement
_BREAK = re.compile(LINE_BREAK)
_ENGLISH_PERSON = (
    "i|im|me|my|he|she|his|her|him|you|your|patient|customer|caller|client|member"
    r"|employee|wife|husband|son|daughter|mother|father|child|diagnos\w+|prescri\w+"
    r"|suffer\w*|taking|takes|treated|treatment|recovering|sick|off work|reason"
    "|history of|voted|we are|we're|our (?:\\w+ ){1,2}(?:has|is|was)"
)
_DUTCH_PERSON = (
    "ik|mij|mijn|m'n|mn|hij|zij|ze|haar|u(?![.]s)|uw|je|jij|patiënte?|cliënte?|klant|mevrouw"
    "|meneer|mw|dhr|zoon|dochter|moeder|vader|lijdt|ziek|thuis met|behandeling"
    "|controle|reden|slikt|gebruikt|voorgeschreven|we zijn|wij zijn"
    "|onze (?:\\w+ ){1,2}(?:heeft|is|was)"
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
_NOT_AN_ILLNESS = ("the great depression", "economic depression", "tropical depression")
_WORD_CHARACTER = re.compile(r"\w")
_STEM = re.compile(r"[^\W\d_]{2,30}$")
# A request for an explanation names its asker, and tells nothing about them.
_ASKS = re.compile(
    r"\b(?:(?:can|could|would|will|do) you|(?:explain(?: to)?|tell|teach) me"
    r"|i(?: want|'d like| would like) to (?:know|learn|understand)"
    r"|(?:kun|kan|kunt|weet) (?:je|jij|u)(?: mij)?|(?:leg|vertel) mij)\b"
)
_ASKED_ABOUT = re.compile(
    r"\b(?:what(?: is| are|'s| causes)?|how|explain|about"
    r"|wat(?: is| zijn)?|hoe|over) \Z"
)
_KOREAN_ORIGINS = ("계", "인", " 사람", " 출신")


class _Term(NamedTuple):
    label: str
    doubt: str = ""  # its mark in the list


@cache
def _terms() -> tuple[Automaton, list[_Term]]:
    """An automaton of the terms and then the endings, and what each term is."""
    terms: dict[str, _Term] = {}
    for label in sorted(SENSITIVE_LABELS):
        for listed in _listed(f"{label.lower()}.txt"):
            term = _Term(label, listed[0] if listed[0] in "?!" else "")
            terms |= dict.fromkeys(_forms(listed.lstrip("?!"), label), term)
    automaton = Automaton([*terms, *_ENDINGS], Implementation.ContiguousNFA)
    return automaton, list(terms.values())


def _forms(term: str, label: str) -> list[str]:
    if term.startswith("+"):
        return [term[1:] + ending for ending in _KOREAN_ORIGINS]
    if label == "ETHNIC_ORIGIN" and term.endswith("s"):
        return [term, f"{term}e"]
    return [term]


def _listed(name: str) -> Iterator[str]:
    for line in Path(__file__).with_name(name).read_text("utf-8").splitlines():
        if not line.startswith("#"):
            yield from words(line)


def find_terms(
    text: str, people: Sequence[int], wraps: Sequence[tuple[int, int]] = ()
) -> Iterator[Finding]:
    """`text` is in lower case. `people` holds the sorted places where a name starts.

    A term or a sentence goes on over the line breaks in `wraps`.
    """
    if not wraps:
        yield from _in_sentences(text, people)
        return
    ends = {end for _, end in wraps}
    joined = Rewritten(text, _BREAK, lambda cut: " " if cut.end() in ends else cut[0])
    for finding in _in_sentences(joined.text, list(map(joined.offset_of, people))):
        yield finding.at(*joined.source_span(finding.start, finding.end))


def _in_sentences(text: str, people: Sequence[int]) -> Iterator[Finding]:
    convictions_read = 0
    for start, end, term in _candidates(text):
        checkpoint()
        if term.label == "CONVICTION" and end <= convictions_read:
            continue
        sentence = sentence_around(text, start, end, people)
        if term.label == "CONVICTION":
            convictions_read = min(sentence.end, end + _CONVICTION_STEP)
        for span in _said_of_a_person(sentence, start, end, term):
            reason = f"{term.label.lower().replace('_', ' ')} term said of a person"
            yield Finding(*span, term.label, 0.8, reason)


def _said_of_a_person(
    sentence: Sentence, start: int, end: int, term: _Term
) -> Iterator[tuple[int, int]]:
    """The grammars load at their first term, since they take long to compile."""
    if term.label in ("HEALTH", "BELIEF"):
        if _mentions_a_person(sentence, start):
            yield start, end
    elif term.label == "CONVICTION":
        from coatcheck.detect.terms.convictions import convictions_in

        yield from convictions_in(sentence)
    else:
        from coatcheck.detect.terms.traits import end_of_trait

        if trait_end := end_of_trait(sentence, start, end, term.doubt):
            yield start, trait_end


def _mentions_a_person(sentence: Sentence, term_start: int) -> bool:
    text, first, last, _ = sentence
    if text.endswith(_NOT_AN_ILLNESS, first, term_start + len("depression")):
        return False
    if sentence.last_name_before(last) is not None:
        return True
    if not _PERSON.search(text, first, last):
        return False
    if _ASKED_ABOUT.search(text, max(first, term_start - 12), term_start):
        return _PERSON.search(_ASKS.sub("", text[first:last])) is not None
    return True


def _candidates(text: str) -> Iterator[tuple[int, int, _Term]]:
    automaton, terms = _terms()
    last_ending = 0
    for index, start, end in automaton.find(text):
        if index < len(terms):
            if is_whole(text, start, end):
                yield start, end, terms[index]
        elif end > last_ending and not _WORD_CHARACTER.match(text, end):
            last_ending = end  # of `aemia` and `emia`, the longer comes first
            stem = _STEM.search(text, max(start - _LONGEST_STEM, 0), start)
            if stem and text[stem.start() : end] not in _NOT_MEDICAL:
                yield stem.start(), end, _Term("HEALTH")
