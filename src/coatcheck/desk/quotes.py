"""Tells what a writer wrote from what they quoted. Nothing is discarded: quotes are only folded."""

import re
from itertools import groupby
from typing import NamedTuple

_ATTRIBUTION = re.compile(
    r"(?:(?:On|Op|Le|Am|Il) .{4,240}(?:wrote|schreef|geschreven|écrit|schrieb|scritto).{0,120}"
    r"|.{0,200}(?:님이 작성|작성함?|wrote|написал\S*)|\d{4}[년.\-/].{4,200}<\S{3,120}@\S{3,120}>) ?:\s*"
)
_ORIGINAL = re.compile(
    r"-{2,} ?(?:Original Message|Oorspronkelijk bericht|Origineel bericht|원본 메[시세]지|원본 메일"
    r"|Ursprüngliche Nachricht) ?-{2,}\s*",
    re.I,
)
_FORWARD = re.compile(
    r"forwarded message|doorgestuurd bericht|전달된 메[시세][지일]", re.IGNORECASE
)
_FROM = re.compile(r"\*?(?:From|Van|Von|De|보낸 ?사람) ?:\*? \S")
_FIELD = re.compile(
    r"\*?(?:Sent|Date|To|Subject|Verzonden|Datum|Aan|Onderwerp|Gesendet|An|Betreff|보낸 ?날짜|받는 ?사람|제목) ?:"
)
_CLOSING = re.compile(
    r"(?:--|(?:kind |best |warm |with kind )?regards|best(?: wishes)?|sincerely|cheers|thanks|thank you|many thanks"
    r"|(?:met )?(?:vriendelijke |hartelijke )?groet(?:en|jes)?|mvg|감사합니다|고맙습니다|.{0,30} (?:드림|올림)"
    r"|sent from my .{2,30}|verstuurd vanaf .{2,30}|.{2,20}에서 보냄)[,.!]?\s*",
    re.IGNORECASE,
)
_GREETING = re.compile(
    r"\A(?:hi|hello|hey|dear|good \w+|hoi|hallo|beste|geachte|dag|goede\w+|안녕하세요"
    r"|.{0,20}님,? 안녕하세요)\b.{0,40}\n+",
    re.IGNORECASE,
)
_SIGNATURE_LINES, _SIGNATURE_WIDTH = 8, 80


class Segment(NamedTuple):
    is_quote: bool
    text: str


def segments(text: str, subject: str = "") -> list[Segment]:
    lines = text.splitlines()
    quoted = [line.startswith(">") for line in lines]
    is_forward = (
        re.match(r"\s*(?:fwd?|전달|doorst\w*)\s?:", subject, re.IGNORECASE) is not None
    )
    for index, line in enumerate(lines):
        if is_forward or _FORWARD.search(line[:120]):
            quoted[index:] = [False] * (len(lines) - index)  # a forward is content
            break
        if quoted[index] or len(line) > 400:
            continue
        following = [each for each in lines[index + 1 : index + 5] if each.strip()]
        is_wrapped = (
            line.startswith(("On ", "Op "))
            and bool(following)
            and _ATTRIBUTION.fullmatch(f"{line} {following[0]}"[:400]) is not None
        )
        is_attribution = _ATTRIBUTION.fullmatch(line) is not None and any(
            map(str.isdigit, line)
        )
        if (is_attribution or is_wrapped) and any(
            each.startswith(">") for each in following[:2]
        ):
            quoted[index] = quoted[index + 1] = True
        elif (
            is_attribution
            or _ORIGINAL.fullmatch(line)
            or (
                _FROM.match(line)
                and sum(bool(_FIELD.match(each)) for each in following) > 1
            )
        ):
            quoted[index:] = [True] * (len(lines) - index)
            break
    solid = [
        (is_quote, "\n".join(line for _, line in run).strip("\n"))
        for is_quote, run in groupby(
            zip(quoted, lines, strict=True), lambda pair: pair[0]
        )
    ]
    found = [Segment(*each) for each in solid if each[1].strip()]
    return found if any(not each.is_quote for each in found) else [Segment(False, text)]


def own_words(text: str, subject: str = "") -> str:
    return "\n".join(
        segment.text for segment in segments(text, subject) if not segment.is_quote
    )


def without_signature(text: str) -> str:
    """A closing starts the signature only if nothing but short lines follows it."""
    lines = text.rstrip().splitlines()
    for index in range(max(len(lines) - _SIGNATURE_LINES, 1), len(lines)):
        is_tail = all(
            len(line) < _SIGNATURE_WIDTH
            and not re.search(r"\w+ \w+ \w+ \w+[.?!]$", line)
            for line in lines[index + 1 :]
        )
        if is_tail and _CLOSING.fullmatch(lines[index]):
            return "\n".join(lines[:index]).rstrip()
    return text.rstrip()


def bare(text: str, subject: str = "") -> str:
    """Without quotes, greeting and signature."""
    return _GREETING.sub(
        "", without_signature(own_words(text, subject)).lstrip(), count=1
    )


def before_forward(text: str) -> str:
    return _FORWARD.split(text, maxsplit=1)[0]
