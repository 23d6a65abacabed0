"""Makes tokens, finds them, and nearly finds them. Nothing else knows their shape.

A token is a code, with a word for its kind in two of the styles, between brackets:

    labelled  [EMAIL_k3f9x2]
    typed     <EMAIL_a3b2c1d0>
    opaque    {k3v9x2m7qa4d}
    uuid      {a3f1c8de-52b7-4c0e-9a41-7d3e6f20b9c5}
"""

import hashlib
import re
import string
import threading
import uuid
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from coatcheck.detect import HIDDEN_LABELS
from coatcheck.settings import TokenStyle

HIDDEN = "[hidden]"
ERASED = "[erased]"
LONGEST = 38
SENSITIVE_HINT = (
    "Some may hide a condition, a medicine, a belief or the like. If your answer "
    "depends on such a one, say that you cannot see it, and do not advise around it."
)

_OPAQUE = "[a-z0-9]{12}"
_UUID = "[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
_KIND = "[A-Z][A-Z_]{0,23}"
_TYPED = "[0-9a-f]{8}"
_LABELLED = "[a-z][0-9][a-z0-9]{4}"
TOKEN = re.compile(
    rf"\{{{_OPAQUE}\}}|\{{{_UUID}\}}|<{_KIND}_{_TYPED}>|\[{_KIND}_{_LABELLED}\]"
)
PATTERN_OF_MASKED = f"{TOKEN.pattern}|{re.escape(HIDDEN)}"  # for a JSON schema

_ALONE = "(?<![A-Za-z0-9])({})(?![A-Za-z0-9])".format
_CODE_ALONE = re.compile(_ALONE(f"(?i:{_UUID}|{_OPAQUE})"))
# The parts of a Korean name touch, so another token's kind may follow at once.
_SHORT_CODE_ALONE = re.compile(
    r"[2-9](?<=([A-Za-z]).)(?<![A-Za-z0-9]..)[A-Za-z0-9]{4}"  # a digit is found sooner
    r"(?:(?![A-Za-z0-9])|(?=[A-Z]{4,12}\\?_))"
)
_CODE_AFTER_KIND = re.compile(rf"_((?i:{_TYPED}))(?![A-Za-z0-9])")
_ANY_KIND = re.compile(
    r"(?<=\[)(?:[^\W\d_]|\\?[_\-]){1,28}\\?_\Z"
    r"|(?<![A-Za-z])(?:[A-Z]{1,12}\\?_){1,3}\Z"
)
_PATTERN_BY_BRACKET = {"[": _SHORT_CODE_ALONE, "<": _CODE_AFTER_KIND, "{": _CODE_ALONE}
# A digit is found sooner than a word. Most numbers are too short to be a code.
_FROM_A_DIGIT = re.compile("[0-9](?:(?<=[A-Za-z].)|[A-Za-z0-9]{2})[A-Za-z0-9]*+")
_MANGLED_LENGTHS = range(3, 17)
_END_OF_KIND = re.compile(r"([A-Za-z]{1,24})\\?[_\- ]\Z")
_MARKDOWN_TARGET = re.compile(r"\((?:mailto|tel|https?):")
_CHARACTERS = string.ascii_letters + string.digits + "_-\\%[]{}<>"
_UNFINISHED = re.compile(r"[{<\[][\w\-]{1,36}\Z")
_PERCENT_ENCODED = re.compile(r"%(7B|3C|5B)([\w\-]{8,40})%(?:7D|3E|5D)", re.IGNORECASE)
_BRACKETS = {"7B": ("{", "}"), "3C": ("<", ">"), "5B": ("[", "]")}

_ALPHABET = ((string.ascii_lowercase + string.digits) * 8)[:256].encode()
_MIXED = re.compile(r"[a-z]+\d+[a-z]+\d")  # so no token reads as a word or a number
_LETTERS = "abcdefghjkmnpqrstuvwxyz"  # none that looks like a digit
_DIGITS = "23456789"
# With a third character past "f", no colour or short hash is ever a code.
_SHORT_CODE = (_LETTERS, _DIGITS, _LETTERS[6:], *[_LETTERS + _DIGITS] * 3)
_PARTS_OF_NAMES = ("FIRSTNAME", "MIDDLENAME", "LASTNAME")
_KNOWN_KINDS = frozenset({*HIDDEN_LABELS, *_PARTS_OF_NAMES} - {"PERSON"})
_ALSO_CALLED = {"NAME": _PARTS_OF_NAMES, "STREET": ("ADDRESS",)}
_LETTER_CASE = re.compile(r"_(?:UPPER|LOWER|MIXED)\Z")
_TELLING = 7  # characters of a code that do not meet by chance
_TELLING_AFTER_KIND = 3
# Told to copy each token exactly, a small model copies the sentence around it too.
_LABELLED_HINT = (
    "Names and other private values have been replaced by tokens in square brackets. "
    "Each token is a real value, not a blank to fill in. Follow the request as usual, "
    "in the language that it asks for. Where you need a value, write its whole token."
)
_DESCRIPTIONS = {
    "opaque": "short codes in curly braces",
    "uuid": "UUIDs in curly braces",
    "typed": "codes in angle brackets",
}


class Occurrence(NamedTuple):
    start: int
    end: int
    token: str


def make(digest: bytes, style: TokenStyle, kind: str) -> str:
    if style == "labelled":
        picks = zip(_SHORT_CODE, digest, strict=False)
        code = "".join([choices[byte % len(choices)] for choices, byte in picks])
        return f"[{kind}_{code}]"
    if style == "uuid":
        return f"{{{uuid.UUID(bytes=digest[:16], version=4)}}}"
    if style == "typed":
        return f"<{kind}_{digest[:4].hex()}>"
    while not _MIXED.match(code := digest[:12].translate(_ALPHABET).decode()):
        digest = hashlib.sha256(digest).digest()
    return f"{{{code}}}"


def for_given_name_of(token: str) -> str | None:
    """A labelled token's code, under the kind of a given name."""
    return f"[FIRSTNAME_{code_of(token)}]" if is_labelled(token) else None


def in_case_of(value: str, token: str) -> str | None:
    """A labelled token's code, under a kind that also tells this letter case."""
    if not is_labelled(token):
        return None
    case = "MIXED"
    if value.isupper():
        case = "UPPER"
    elif value.islower():
        case = "LOWER"
    return f"[{_LETTER_CASE.sub('', kind_of(token))}_{case}_{code_of(token)}]"


def style_for_storing(style: TokenStyle) -> TokenStyle:
    """The style of tokens in indexes and vectors, where a kind would match any text
    that has a value of that kind."""
    return "opaque" if style == "labelled" else style


def hint(style: TokenStyle) -> str:
    """The line that tells a model what tokens are."""
    if style == "labelled":
        return _LABELLED_HINT
    return (
        "Some values in this conversation have been replaced by placeholders: "
        f"{_DESCRIPTIONS[style]}. Use each one as you would the value, and copy it "
        "exactly, brackets included. Never invent or change one."
    )


def without_brackets(masked: str) -> str:
    """For a field that allows no brackets."""
    return replace(masked, lambda token: token[1:-1]).replace(HIDDEN, HIDDEN[1:-1])


def kind_of(token: str) -> str:
    """The word that tells what the token stands for. Empty if its style has none."""
    return token[1:-1].rpartition("_")[0]


def is_of_a_name(token: str) -> bool:
    kind = _LETTER_CASE.sub("", kind_of(token))
    return kind in ("PERSON", "NAME", *_PARTS_OF_NAMES)


def code_of(token: str) -> str:
    return token[1:-1].rpartition("_")[2]


def short_codes_in(text: str) -> set[str]:
    """The words that would open as a labelled token, if one had that code."""
    matches = _SHORT_CODE_ALONE.finditer(text)
    return {text[match.start(1) : match.end()].lower() for match in matches}


def is_uuid(token: str) -> bool:
    return token.startswith("{") and len(token) == LONGEST


def is_labelled(token: str) -> bool:
    return token.startswith("[")


def precedes_link_target(text: str, end: int) -> bool:
    """Whether a labelled token that ends here reads as a Markdown link's text."""
    return _MARKDOWN_TARGET.match(text, end) is not None


def may_hold(text: str) -> bool:
    """False only if no token stands in the text with its brackets."""
    return "{" in text or "<" in text or "[" in text


def find(text: str) -> list[str]:
    """Everything that has a token's shape, whoever issued it."""
    return TOKEN.findall(text)


def split(text: str) -> list[str]:
    """The text in pieces, of which every second one is a token or a redaction."""
    return re.split(f"({PATTERN_OF_MASKED})", text)


def could_be_made_here(token: str) -> bool:
    """`{k8snamespace}` has a token's shape, but no token reads as words."""
    is_opaque = token.startswith("{") and not is_uuid(token)
    return not is_opaque or _MIXED.match(token, 1) is not None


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


def possible_beginning(text: str) -> int:
    """Where the last characters start that could yet grow into a token."""
    start = len(text.rstrip(_CHARACTERS))
    bracket = text.find("[", max(len(text) - LONGEST, 0), start)  # before any script
    return start if bracket < 0 else len(text[:bracket].rstrip("\\"))


def without_unfinished(text: str) -> str:
    """The text without the beginning of a token at its very end."""
    unfinished = _UNFINISHED.search(text, max(len(text) - LONGEST, 0))
    return text[: unfinished.start()] if unfinished else text


def percent_decoded(url: str) -> str:
    """The URL with the brackets of its tokens, and nothing else, decoded."""

    def decoded(match: re.Match[str]) -> str:
        opening, closing = _BRACKETS[match[1].upper()]
        token = f"{opening}{match[2]}{closing}"
        return token if TOKEN.fullmatch(token) else match[0]

    return _PERCENT_ENCODED.sub(decoded, url)


class Issued:
    """A scope's tokens. It only grows, so any thread may search while one adds."""

    def __init__(self, tokens: Iterable[str] = ()) -> None:
        self.in_order: list[str] = []
        self._by_code: dict[str, list[str]] = {}
        self._patterns: tuple[re.Pattern[str], ...] = ()
        self._fragments: set[str] = set()
        self._ends: set[str] = set()  # a word with neither of them has no fragment
        self._with_ends = 0
        self._with_fragments = 0
        self._lock = threading.Lock()
        for token in tokens:
            self.add(token)

    def add(self, token: str) -> None:
        self.in_order.append(token)
        self._by_code.setdefault(code_of(token), []).append(token)
        pattern = _PATTERN_BY_BRACKET[token[0]]
        if pattern not in self._patterns:
            self._patterns += (pattern,)

    def has_code(self, code: str) -> bool:
        return code in self._by_code

    def find(self, text: str) -> list[Occurrence]:
        """Where they stand, in any letter case, with or without their brackets, and
        with or without Markdown's escapes. A labelled one may have lost its kind."""
        found = []
        for pattern in self._patterns:
            for match in pattern.finditer(text):
                occurrence = self._occurrence(text, match.start(1), match.end())
                if occurrence:
                    found.append(occurrence)
        return sorted(found)

    def near_misses(self, text: str) -> Iterator[str]:
        """The words that keep one end of an issued code. The text is to be without the
        tokens that `find` knows."""
        with self._lock:
            for token in self.in_order[self._with_ends :]:
                self._with_ends += 1
                self._ends.update(_short_ends(code_of(token).partition("-")[0]))
        for start, word in _words_with_a_digit(text):
            code = word.lower()
            if self._ends.isdisjoint(_short_ends(code)):
                continue
            kind = _END_OF_KIND.search(text[max(start - LONGEST, 0) : start])
            fragments = _fragments(kind[1] if kind else "", code)
            if code in self._by_code or self._has_any_of(fragments):
                yield word

    def _has_any_of(self, fragments: list[str]) -> bool:
        with self._lock:
            for token in self.in_order[self._with_fragments :]:
                self._with_fragments += 1
                self._fragments.update(_fragments(kind_of(token), code_of(token)))
            return not self._fragments.isdisjoint(fragments)

    def _occurrence(self, text: str, code_start: int, end: int) -> Occurrence | None:
        tokens = self._by_code.get(text[code_start:end].lower(), ())
        for token in tokens:
            if text.endswith(token, 0, end + 1):  # as nearly always
                return Occurrence(end + 1 - len(token), end + 1, token)
        for token in sorted(tokens, key=len, reverse=True):
            start = _start_of_kind(text, code_start, kind_of(token))
            if start is not None:
                return Occurrence(*_with_brackets(text, start, end, token), token)
        for token in filter(is_labelled, tokens):
            start = _start_of_other_kind(text, code_start, kind_of(token))
            if start is not None:
                return Occurrence(*_with_brackets(text, start, end, token), token)
        return None


def _words_with_a_digit(text: str) -> Iterator[tuple[int, str]]:
    for rest in _FROM_A_DIGIT.finditer(text):
        reach = max(rest.start() - _MANGLED_LENGTHS.stop, 0)
        start = reach + len(text[reach : rest.start()].rstrip(string.ascii_letters))
        if rest.end() - start in _MANGLED_LENGTHS:
            yield start, text[start : rest.end()]


def _start_of_kind(text: str, code_start: int, kind: str) -> int | None:
    """None unless this kind stands before the code."""
    if not kind:
        return code_start
    plain = f"{kind}_".lower()
    for written in (plain, plain.replace("_", "\\_")):
        start = code_start - len(written)
        if start >= 0 and text[start:code_start].lower() == written:
            return start
    return None


def _start_of_other_kind(text: str, code_start: int, kind: str) -> int | None:
    """Models drop, shorten and translate a kind. But None if it is another that the
    gate knows: the model then meant another value, and would get a wrong one."""
    written = _ANY_KIND.search(text, max(code_start - LONGEST, 0), code_start)
    if written is None:
        return code_start
    other = written[0].upper().replace("\\", "").removesuffix("_")
    is_another = other in _KNOWN_KINDS and other not in _ALSO_CALLED.get(kind, ())
    return None if is_another else written.start()


def _with_brackets(text: str, start: int, end: int, token: str) -> tuple[int, int]:
    """Widens a token's place to its own brackets, if it has both."""
    opening = token[0]
    closing = token[-1]
    for before, after in (
        (f"\\{opening}", f"\\{closing}"),
        (opening, closing),
        (f"%{ord(opening):X}", f"%{ord(closing):X}"),
    ):
        if text.endswith(before, 0, start) and text.startswith(after, end):
            return start - len(before), end + len(after)
    return start, end


def _fragments(kind: str, code: str) -> list[str]:
    """The two ends of a code. A mangled copy nearly always keeps one."""
    code = code.partition("-")[0]
    fragments = []
    if len(code) >= _TELLING:
        fragments += [code[:_TELLING], code[-_TELLING:]]
    if kind:
        last_word = kind.rpartition("_")[2].lower()
        fragments += [f"{last_word}_{each}" for each in _short_ends(code)]
    return fragments


def _short_ends(code: str) -> tuple[str, str]:
    return code[:_TELLING_AFTER_KIND], code[-_TELLING_AFTER_KIND:]
