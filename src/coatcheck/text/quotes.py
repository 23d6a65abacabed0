"""Tells what the writer of a mail wrote from what they quoted or forwarded."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

_ATTRIBUTION = re.compile(
    r"(?:(?:On|Op|Le|Am|Il) .{4,240}"
    r"(?:wrote|schreef|geschreven|écrit|schrieb|scritto).{0,120}"
    r"|.{0,200}(?:님이 작성|작성함?|wrote|написал\S*)"
    r"|\d{4}[년.\-/].{4,200}<\S{3,120}@\S{3,120}>) ?:\s*"
)
_ORIGINAL = re.compile(
    r"-{2,} ?(?:Original Message|Oorspronkelijk bericht|Origineel bericht"
    r"|원본 메[시세]지|원본 메일|Ursprüngliche Nachricht) ?-{2,}\s*",
    re.IGNORECASE,
)
_FORWARD = re.compile(
    r"forwarded message|doorgestuurd bericht|전달된 메[시세][지일]", re.IGNORECASE
)
_FORWARD_SUBJECT = re.compile(r"\s*(?:fwd?|전달|doorst\w*)\s?:", re.IGNORECASE)
_SUBJECT_PREFIXES = re.compile(
    r"^(?:\s*(?:re|fwd?|aw|antw|답장|회신|전달)\s?:)+", re.IGNORECASE
)
_FROM = re.compile(r"\*?(?:From|Van|Von|De|보낸 ?사람) ?:\*? \S")
_FIELD = re.compile(
    r"\*?(?:Sent|Date|To|Subject|Verzonden|Datum|Aan|Onderwerp|Gesendet|An|Betreff"
    r"|Cc|CC|Importance|Urgentie|Attachments|Bijlagen"
    r"|보낸 ?날짜|받는 ?사람|제목|참조|중요도) ?:"
)
_SUBJECT_FIELD = re.compile(r"[>\s*]{0,20}(?:Subject|Onderwerp|Betreff|제목) ?:\*?(.*)")
_LONGEST_ATTRIBUTION = 400


class Segment(NamedTuple):
    is_quote: bool
    text: str


def segments(text: str, subject: str = "") -> list[Segment]:
    """The text in runs of quoted and unquoted lines. It is never all quote."""
    lines = text.splitlines()
    marked = zip(_mark_quotes(lines, subject), lines, strict=True)
    found = []
    for is_quote, run in groupby(marked, lambda pair: pair[0]):
        joined = "\n".join(line for _, line in run).strip("\n")
        if joined.strip():
            found.append(Segment(is_quote, joined))
    if all(segment.is_quote for segment in found):
        return [Segment(False, text)]
    return found


def _mark_quotes(lines: list[str], subject: str) -> list[bool]:
    """For each line, whether it is quoted. A forwarded mail is content, not a quote."""
    if has_forward_prefix(subject):
        return [False] * len(lines)
    quoted = [line.startswith(">") for line in lines]
    for index, line in enumerate(lines):
        lines_left = len(lines) - index
        if _FORWARD.search(line[:120]):
            return quoted[:index] + [False] * lines_left
        if quoted[index] or len(line) > _LONGEST_ATTRIBUTION:
            continue
        following = [each for each in lines[index + 1 : index + 5] if each.strip()]
        if _introduces_marked_quote(line, following):
            quoted[index] = quoted[index + 1] = True
        elif _introduces_unmarked_quote(line, following):
            return quoted[:index] + [True] * lines_left
    return quoted


def _is_attribution(line: str) -> bool:
    """Whether the line reads like "On 3 May, Ann wrote:"."""
    return bool(_ATTRIBUTION.fullmatch(line)) and any(map(str.isdigit, line))


def _introduces_marked_quote(line: str, following: list[str]) -> bool:
    """An attribution, perhaps wrapped over two lines, above lines that start with >."""
    if not any(each.startswith(">") for each in following[:2]):
        return False
    if _is_attribution(line):
        return True
    unwrapped = f"{line} {following[0]}"[:_LONGEST_ATTRIBUTION]
    return line.startswith(("On ", "Op ")) and bool(_ATTRIBUTION.fullmatch(unwrapped))


def _introduces_unmarked_quote(line: str, following: list[str]) -> bool:
    """An attribution, a divider or a block of headers, below which all is quoted."""
    if _is_attribution(line) or _ORIGINAL.fullmatch(line):
        return True
    if not _FROM.match(line):
        return False
    fields = [each for each in following if _FIELD.match(each)]
    return len(fields) > 1


def own_words(text: str, subject: str = "") -> str:
    """The text without its quotes."""
    return "\n".join(
        segment.text for segment in segments(text, subject) if not segment.is_quote
    )


def bare_subject(subject: str) -> str:
    """The subject in lower case, without "Re:" and the like."""
    return _SUBJECT_PREFIXES.sub("", subject).strip().lower()


def borrowed_lines(text: str, subject: str = "") -> list[tuple[str, bool]]:
    """Each line with its ending, and whether it is quoted or forwarded."""
    lines = text.splitlines()
    borrowed = _mark_quotes(lines, "")
    has_mark = False
    for index, line in enumerate(lines):
        has_mark = has_mark or bool(_FORWARD.search(line[:120]))
        borrowed[index] |= has_mark
    if has_forward_prefix(subject) and not any(borrowed):
        borrowed = [True] * len(lines)
    return list(zip(text.splitlines(keepends=True), borrowed, strict=True))


def written(text: str, subject: str = "") -> str:
    """Only what the writer wrote: no quote, and nothing that they forwarded."""
    lines = borrowed_lines(text, subject)
    return "".join(line for line, is_borrowed in lines if not is_borrowed).strip()


def has_forward_prefix(subject: str) -> bool:
    """Whether the subject starts with "Fwd:" or the like."""
    return bool(_FORWARD_SUBJECT.match(subject))


def is_forward(text: str, subject: str) -> bool:
    """Whether the mail passes another on, by its subject or by a line of its text."""
    return has_forward_prefix(subject) or bool(_FORWARD.search(text))


def is_header(line: str) -> bool:
    """Whether it is a line such as "From:" or "Subject:" above a quoted mail."""
    bare_line = line.lstrip("> ")
    return bool(_FROM.match(bare_line) or _FIELD.match(bare_line))


def introduces_a_mail(line: str) -> bool:
    """Whether it is a divider, a "From:" or a "... wrote:" above a quoted mail."""
    text = line.strip()[:_LONGEST_ATTRIBUTION]
    if _FORWARD.search(text) or _ORIGINAL.fullmatch(text):
        return True
    return bool(_FROM.match(text)) or _is_attribution(text)


def subject_in(line: str) -> str:
    """The bare subject that a quoted mail's header line gives, if any."""
    field = _SUBJECT_FIELD.match(line)
    return bare_subject(field[1]) if field else ""


def attributed(
    lines: Sequence[str], names_them: Callable[[str], bool]
) -> Iterator[bool]:
    """For each line, whether the "From:" or "... wrote:" above it names the person."""
    theirs_by_depth: dict[int, bool] = {}
    previous = ""
    for index, line in enumerate(lines):
        depth = _depth(line)
        text = line.lstrip("> \t").rstrip()[:_LONGEST_ATTRIBUTION]
        if _FORWARD.search(text) or _ORIGINAL.fullmatch(text):
            theirs_by_depth[depth] = False
        if _FROM.match(text):
            theirs_by_depth[depth] = names_them(text)
        yield theirs_by_depth.get(depth, False)
        if text.endswith(":"):
            whole = text if _is_attribution(text) else f"{previous} {text}"
            if _is_attribution(whole):
                below = max(map(_depth, lines[index + 1 : index + 3]), default=depth)
                theirs_by_depth[min(below, depth + 1)] = names_them(whole)
        previous = text


def _depth(line: str) -> int:
    return line[: len(line) - len(line.lstrip("> \t"))].count(">")
