"""Korean particles, whose form depends on the sound before them.

A model cannot hear how a hidden value ends, so it guesses: 김서윤는 for 김서윤은.
"""

import re
from enum import Enum, auto
from typing import NamedTuple

_FINALS = 28  # of a Hangul syllable; the first is none
_RIEUL = 8
_FINAL_OF_DIGIT = {"0": "영", "1": "일", "3": "삼", "6": "육", "7": "칠", "8": "팔"}
_SAID_WITH_RIEUL = re.compile(r"(?:l|[aeiouy]le|\.kr)\Z")
_SAID_WITH_CONSONANT = re.compile(
    r"(?:[mn]|ng|ck|[aeiouy][mn]e|[^aeiou][aeiou][kpt])\Z"
)
_LAST_LETTER = re.compile(r"[^\W_](?=[\W_]*\Z)")

# The form after a consonant, the form after a vowel, and what may follow either.
_PARTICLES = [
    ("은", "는", "요?"),
    ("을", "를", "요?"),
    ("이", "가", ""),
    ("과", "와", "(?:는|도|의|만)?"),
    ("으로", "로", "(?:서|써|부터)?(?:는|도|의|만|요)?"),
    ("이랑", "랑", "(?:은|도)?"),
    ("이라", "라", "(?:고요?|는|면|서|도|며|니)"),
    ("이란", "란", ""),
    ("이나", "나", ""),
    ("이며", "며", ""),
    ("이고", "고", "요?"),
    ("이에요", "예요", ""),
    ("이었", "였", "[가-힣]{1,5}"),
    ("이", "", "(?:세요|시[가-힣]{1,4}|죠|네요|군요)"),
    ("이야", "야", ""),
]
_CALLING_A_NAME = ("아", "야", "")
_MARKS = re.compile("[*_`'’”)]{0,3}(?=[가-힣(])")
_LONGEST = 12
REACH = 3 + _LONGEST  # how far past a token a correction looks


class _Sound(Enum):
    VOWEL = auto()
    RIEUL = auto()
    CONSONANT = auto()


class Correction(NamedTuple):
    """What stands straight after a token, and what should."""

    wrong: str
    right: str


def _pattern(after_consonant: str, after_vowel: str, rest: str) -> re.Pattern[str]:
    """Either form, or both as forms write them: 은(는), (으)로."""
    forms = [after_consonant, after_vowel]
    forms += [f"{after_consonant}({after_vowel})", f"{after_vowel}({after_consonant})"]
    forms.append(f"({after_consonant[0]}){after_consonant[1:]}")
    either = "|".join(map(re.escape, sorted(forms, key=len, reverse=True)))
    return re.compile(f"(?:{either})(?={rest}(?![가-힣]))")


_PATTERNS = {each: _pattern(*each) for each in (_CALLING_A_NAME, *_PARTICLES)}


def correction(value: str, text: str, at: int, *, is_name: bool) -> Correction | None:
    """None unless a particle at `at` would be wrong after the value."""
    marks = _MARKS.match(text, at)
    if marks is None:
        return None
    following = text[marks.end() : marks.end() + _LONGEST]
    for particle, pattern in _PATTERNS.items():
        written = pattern.match(following)
        if written and (is_name or particle is not _CALLING_A_NAME):
            right = _form(particle[0], particle[1], _last_sound(value))
            if right == written[0]:
                return None
            return Correction(marks[0] + written[0], marks[0] + right)
    return None


def _form(after_consonant: str, after_vowel: str, sound: _Sound) -> str:
    if sound is _Sound.VOWEL or (sound is _Sound.RIEUL and after_vowel == "로"):
        return after_vowel
    return after_consonant


def _last_sound(value: str) -> _Sound:
    """Latin letters are judged by how Korean usually writes such an ending."""
    last = _LAST_LETTER.search(value[-_LONGEST:])
    if last is None:
        return _Sound.VOWEL
    letter = _FINAL_OF_DIGIT.get(last[0], last[0])
    if "가" <= letter <= "힣":
        final = (ord(letter) - ord("가")) % _FINALS
        return {0: _Sound.VOWEL, _RIEUL: _Sound.RIEUL}.get(final, _Sound.CONSONANT)
    ending = last.string[: last.end()].lower()
    if _SAID_WITH_RIEUL.search(ending):
        return _Sound.RIEUL
    if _SAID_WITH_CONSONANT.search(ending):
        return _Sound.CONSONANT
    return _Sound.VOWEL
