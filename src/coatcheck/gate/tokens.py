"""Makes tokens, finds them, and nearly finds them. Nothing else knows their shape."""

import hashlib
import re
import string
import uuid
from collections.abc import Callable, Container, Iterator, Mapping
from typing import NamedTuple

from coatcheck.settings import TokenStyle

HIDDEN = "[hidden]"
ERASED = "[erased]"
LONGEST = 38
SPECIMEN = "{x0x0x0x0x0x0}"  # reads as a token does, where no real one is at hand

_OPAQUE = "[a-z0-9]{12}"
_UUID = "[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
_TYPED = "[A-Z][A-Z_]{0,23}_[0-9a-f]{8}"
TOKEN = re.compile(rf"\{{{_OPAQUE}\}}|\{{{_UUID}\}}|<{_TYPED}>")
PATTERN_OF_MASKED = f"{TOKEN.pattern}|{re.escape(HIDDEN)}"  # for a JSON schema

_ALONE = "(?<![A-Za-z0-9])(?:{})(?![A-Za-z0-9])".format
_TOKEN_OR_CODE = re.compile(
    f"{TOKEN.pattern}|{_ALONE(f'{_UUID}|{_TYPED}|(?i:{_OPAQUE})')}"
)
_TOKEN_OR_WORD = re.compile(f"{TOKEN.pattern}|{_ALONE('[A-Za-z0-9]{7,16}')}")
_OPENING = re.compile("[{<]")
_UNFINISHED = re.compile(r"[{<][\w\-]{1,36}\Z")
_PERCENT_ENCODED = re.compile(r"%(7B|3C)([\w\-]{10,40})%(?:7D|3E)", re.IGNORECASE)
_ALPHABET = ((string.ascii_lowercase + string.digits) * 8)[:256].encode()
_MIXED = re.compile(r"[a-z]+\d+[a-z]+\d")  # so no token reads as a word or a number
_TELLING = 7  # characters of a code that do not meet by chance
_DESCRIPTIONS = {
    "opaque": "short codes in curly braces",
    "uuid": "UUIDs in curly braces",
    "typed": "codes in angle brackets",
}


class Occurrence(NamedTuple):
    start: int
    end: int
    token: str


def make(digest: bytes, style: TokenStyle, label: str) -> str:
    if style == "uuid":
        return f"{{{uuid.UUID(bytes=digest[:16], version=4)}}}"
    if style == "typed":
        return f"<{label}_{digest[:4].hex()}>"
    while not _MIXED.match(code := digest[:12].translate(_ALPHABET).decode()):
        digest = hashlib.sha256(digest).digest()
    return f"{{{code}}}"


def hint(style: TokenStyle) -> str:
    """The line that tells a model what tokens are."""
    return (
        "Some values in this conversation have been replaced by placeholders: "
        f"{_DESCRIPTIONS[style]}. Use each one as you would the value, and copy it "
        "exactly, brackets included. Never invent or change one."
    )


def code_of(token: str) -> str:
    """The token without its brackets."""
    return token[1:-1]


def is_uuid(token: str) -> bool:
    return len(token) == LONGEST


def may_hold(text: str) -> bool:
    """False only if no token stands in the text. Far quicker than `find`."""
    return "{" in text or "<" in text


def first_opening(text: str, start: int = 0) -> int | None:
    """Where a token could begin."""
    opening = _OPENING.search(text, start)
    return opening.start() if opening else None


def find(text: str) -> list[str]:
    """Everything that has a token's shape, whoever issued it."""
    return TOKEN.findall(text)


def find_issued(
    text: str, issued: Container[str], bare: Mapping[str, str] | None = None
) -> list[Occurrence]:
    """Where issued tokens stand. `bare` has those that count without their brackets
    too, by their code in lower case."""
    if not bare:
        matches = TOKEN.finditer(text) if may_hold(text) else ()
        return [
            Occurrence(*each.span(), each[0]) for each in matches if each[0] in issued
        ]
    occurrences = []
    for match in _TOKEN_OR_CODE.finditer(text):
        token = bare.get(match[0].lower(), match[0])
        if token in issued:
            occurrences.append(Occurrence(*match.span(), token))
    return occurrences


def replace(text: str, replacement: Callable[[str], str]) -> str:
    """The text with `replacement(token)` for everything that has a token's shape."""
    if not may_hold(text):
        return text
    return TOKEN.sub(lambda match: replacement(match[0]), text)


def token_across(text: str, cut: int) -> Occurrence | None:
    """The token that cutting the text at `cut` would split."""
    for match in TOKEN.finditer(text, max(cut - LONGEST, 0), cut + LONGEST):
        if match.start() < cut < match.end():
            return Occurrence(*match.span(), match[0])
    return None


def without_unfinished(text: str) -> str:
    """The text without the beginning of a token at its very end."""
    unfinished = _UNFINISHED.search(text, max(len(text) - LONGEST, 0))
    return text[: unfinished.start()] if unfinished else text


def percent_decoded(url: str) -> str:
    """The URL with the brackets of its tokens, and nothing else, decoded."""

    def decoded(match: re.Match[str]) -> str:
        return f"<{match[2]}>" if match[1].upper() == "3C" else f"{{{match[2]}}}"

    return _PERCENT_ENCODED.sub(decoded, url)


def fragments_of(token: str) -> tuple[str, str]:
    """The two ends of its random part. A mangled copy nearly always keeps one."""
    random_part = code_of(token).rpartition("_")[2].partition("-")[0]
    return random_part[:_TELLING], random_part[-_TELLING:]


def near_misses(
    text: str, fragments: Container[str], could_be_meant: Callable[[str], bool]
) -> Iterator[str]:
    """Words with a fragment of an issued token, and tokens that `could_be_meant` as
    one. The text is to be without those that are exactly right."""
    for match in _TOKEN_OR_WORD.finditer(text):
        found = match[0]
        if found[0] in "{<":
            first, last = fragments_of(found)
            is_variable = text.endswith("$", 0, match.start())
            if not is_variable and could_be_meant(found):
                yield found
                continue
        else:
            first, last = found[:_TELLING].lower(), found[-_TELLING:].lower()
        if first in fragments or last in fragments:
            yield found


def letter_runs(token: str) -> list[str]:
    """The runs of letters in an opaque token, which may be a template's placeholder."""
    is_opaque = token.startswith("{") and not is_uuid(token)
    return re.findall("[a-z]+", token) if is_opaque else []
