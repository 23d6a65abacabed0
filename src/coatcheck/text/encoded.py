"""Finds the stretches of a text that are other text, in Base64 or quoted-printable."""

import binascii
import re
import string
from collections.abc import Callable, Iterator
from typing import NamedTuple

from coatcheck.cancellation import cancellable
from coatcheck.text.offsets import Rewritten, words_around
from coatcheck.text.wrapping import LINE_BREAK

ENCODINGS = BASE64, ENCODED_WORD, QUOTED_PRINTABLE = (
    "Base64",
    "an encoded word",
    "quoted-printable",
)

_SHORTEST = 11  # characters of Base64: eight bytes
_SAMPLE = 256  # so much of a run shows whether it is text
_LAST_WORD = 12
_CHARACTERS_A_STRAY = 50
_LONGEST_PATH = 2048
_REACH = 200  # around an escape of quoted-printable

_ALPHABET = string.ascii_letters + string.digits + "+/_-"
_ONE_LETTER = bytes.maketrans(_ALPHABET.encode(), b"a" * len(_ALPHABET))
_BY_CASE = bytes.maketrans(
    (string.ascii_lowercase + string.digits + string.ascii_uppercase).encode(),
    b"a" * 36 + b"A" * 26,
)
_LONG_RUN = re.compile(b"a" * _SHORTEST + b"+")
_NEXT_LINE = re.compile(rf"{LINE_BREAK}([A-Za-z0-9+/_\-]++)(?![^\s=\"'<,;)\]}}])")
_PADDING = re.compile(rf"(?:(?:{LINE_BREAK})?=){{1,2}}(?![\w=])|={{0,2}}")
_PATH_PARTS = (re.compile(rf"[^/]{{{_SHORTEST},}}"), re.compile("[A-Za-z0-9+]{11,}"))
_NUMBER = re.compile("[0-9]{3}")
_URL_SAFE = str.maketrans("-_", "+/")
_NOT_TEXT = re.compile(r"[\x00-\x08\x0e-\x1a\x1c-\x1f\x7f-\x9f\ufffd]")
_KOREAN_WORD = re.compile("[가-힣]{2}")  # random bytes often make one syllable
_NOT_KOREAN = re.compile(r"[^\x00-\x7f가-힣ㄱ-ㅣ·“”‘’]")

_ENCODED_WORD = re.compile(r"=\?([\w\-]{1,32})\?([BbQq])\?([!->@-~]{1,1000})\?=")
# Before a field, a line's last sign is an empty setting or the padding of Base64.
_NO_FIELD = r"(?![\w\-]{1,40}(?::\s|=(?![0-9A-F]{2}|\r?\n)))"
_SOFT_BREAK = rf"=\r?\n{_NO_FIELD}(?:>[> ]{{0,8}})?"
# What code and query strings seldom have, unlike `width=40` and `id=A7`.
_SIGN_OF_QUOTING = re.compile(
    r"""=(?: (?<=[^\s=]=)(?<![^\n]{88})\r?\n | (?<=[\w,.:]\ =)\r?\n(?=[\w>])
           | [0-9A-F]{2}=[0-9A-F\r\n] | 3D | 0[AD] | 20(?=[A-Za-z+(])
           | 40[\w\-]{1,63}(?:\.|=2E)[A-Za-z] | 2[0BDE](?=\d{1,12}(?:=2|\b)(?<!=20\d\d))
           | 2E[a-z] | (?<=[A-Za-z]=)[C-F][0-9A-F](?=[a-z ]) )""",
    re.VERBOSE,
)
_BYTE = "=[0-9A-F]{2}"
_TAIL = f"(?:{_SOFT_BREAK})?=[89AB][0-9A-F]"
# A character at a time, so that a value maps back to its own escapes only.
_ESCAPES = {
    "utf-8": re.compile(
        rf"=[CD][0-9A-F]{_TAIL}|=E[0-9A-F](?:{_TAIL}){{2}}|=F[0-4](?:{_TAIL}){{3}}"
        rf"|=[0-7][0-9A-F]|{_SOFT_BREAK}"
    ),
    "euc-kr": re.compile(
        rf"=[A-F][0-9A-F](?:{_SOFT_BREAK})?{_BYTE}|=[0-7][0-9A-F]|{_SOFT_BREAK}"
    ),
    "cp1252": re.compile(f"{_BYTE}|{_SOFT_BREAK}"),
}
_HEX_PAIR = re.compile("=([0-9A-F]{2})")
_SOFT_BREAKS = re.compile(_SOFT_BREAK)


class Encoded(NamedTuple):
    """A stretch of a text, and what it says."""

    start: int
    end: int
    text: str
    encoding: str
    rewritten: Rewritten | None = None  # where parts can be told apart

    def source_span(self, start: int, end: int) -> tuple[int, int]:
        """Where `text[start:end]` is written. For Base64 that is the whole stretch."""
        if not self.rewritten:
            return self.start, self.end
        start, end = self.rewritten.source_span(start, end)
        return self.start + start, self.start + end


def encoded_in(text: str) -> Iterator[Encoded]:
    """Each stretch that decodes to text. Hashes, keys and pictures do not."""
    yield from _base64_in(text)
    if "=" in text:
        yield from _encoded_words_in(text)
        yield from _quoted_printable_in(text)


def _base64_in(text: str) -> Iterator[Encoded]:
    data = text.encode("ascii", "replace")
    if b"aA" not in data.translate(_BY_CASE):  # most prose ends here
        return
    letters = data.translate(_ONE_LETTER)
    done = 0
    for run in cancellable(_LONG_RUN.finditer(letters)):
        start, end = run.span()
        if start < done or _is_word_or_number(text[start:end]):
            continue
        lines = _lines_from(text, start, end)
        done = lines[-1][1]
        yield from _base64_of_lines(text, lines)


def _is_word_or_number(run: str) -> bool:
    """Base64 mixes both cases, or else capitals and single digits."""
    rest = run[1:]
    if rest == rest.lower():
        return True
    return rest.isupper() and _NUMBER.search(rest) is not None


def _lines_from(text: str, start: int, end: int) -> list[tuple[int, int]]:
    """A run, and the lines that it may be wrapped onto.

    The first may start inside a line. The others have one width, but for the last.
    """
    lines = [(start, end)]
    while following := _NEXT_LINE.match(text, lines[-1][1]):
        if len(following[1]) > _SHORTEST and following[1].islower():
            break
        lines.append(following.span(1))
        width = len(following[1])
        if width < _SHORTEST or width < lines[1][1] - lines[1][0]:
            break
    if _ends_in_prose(text, lines):
        lines.pop()
    return lines


def _ends_in_prose(text: str, lines: list[tuple[int, int]]) -> bool:
    """Whether the last line is a word, and spoils what is UTF-8 without it."""
    *earlier, last = (text[start:end] for start, end in lines)
    if not earlier or not (last.isalpha() and last[1:].islower()):
        return False
    without = "".join(earlier)
    return _is_utf_8(without) and not _is_utf_8(without + last)


def _is_utf_8(base64: str) -> bool:
    return "\ufffd" not in _bytes_of(base64).decode("utf-8", "replace")


def _base64_of_lines(text: str, lines: list[tuple[int, int]]) -> Iterator[Encoded]:
    """The last line may be a word of prose, or each line a value of its own."""
    if whole := _base64(text, lines):
        yield whole
    elif len(lines) > 2 and (all_but_last := _base64(text, lines[:-1])):
        yield all_but_last
        yield from _base64_of_line(text, *lines[-1])
    else:
        for start, end in cancellable(lines):
            yield from _base64_of_line(text, start, end)


def _base64_of_line(text: str, start: int, end: int) -> Iterator[Encoded]:
    """The line, or parts of it: slashes and hyphens also join it to a path or name."""
    if whole := _base64(text, [(start, end)]):
        yield whole
        return
    if end - start > _LONGEST_PATH:
        return
    spans: set[tuple[int, int]] = set()
    for parts in _PATH_PARTS:
        spans.update(part.span() for part in parts.finditer(text, start, end))
    for span in sorted(spans - {(start, end)}):
        if part := _base64(text, [span]):
            yield part


def _base64(text: str, lines: list[tuple[int, int]]) -> Encoded | None:
    written = "".join(text[start:end] for start, end in lines)
    if len(written) < _SHORTEST:
        return None
    if len(written) > _SAMPLE and not _as_text(_bytes_of(written[:_SAMPLE])):
        return None
    decoded = _as_text(_bytes_of(written))
    if not decoded:
        return None
    padding = _PADDING.match(text, lines[-1][1])
    assert padding  # the pattern matches the empty string too
    return Encoded(lines[0][0], padding.end(), decoded, BASE64)


def _bytes_of(base64: str) -> bytes:
    """A run that was cut short gives what it still holds."""
    whole = base64.rstrip("=").translate(_URL_SAFE)
    if len(whole) % 4 == 1:
        whole = whole[:-1]
    try:
        return binascii.a2b_base64(whole + "==")
    except binascii.Error:
        return b""


def _as_text(data: bytes) -> str:
    """The text that the bytes are, or nothing."""
    text = data.decode(_charset_of(data), "replace")
    text = text.removesuffix("\ufffd")  # it may be cut inside a character
    text = text.replace("\x00", " ", 2)  # a mail login has two zeros
    # A long text may hold a stray byte. At its end, that is a word taken for Base64.
    if _NOT_TEXT.search(text[-_LAST_WORD:]):
        return ""
    readable, strays = _NOT_TEXT.subn(" ", text)
    return readable if strays * _CHARACTERS_A_STRAY <= len(text) else ""


def _charset_of(data: bytes) -> str:
    if data.startswith((b"\xff\xfe", b"\xfe\xff")):
        return "utf-16"
    if data[1:8:2] == bytes(4):
        return "utf-16-le"
    if "\ufffd" not in data.decode("utf-8", "replace")[:-1]:
        return "utf-8"
    korean = data.decode("euc-kr", "replace")
    if not _NOT_KOREAN.search(korean[:-1]) and _KOREAN_WORD.search(korean):
        return "euc-kr"
    is_mostly_ascii = len(data.decode("ascii", "ignore")) > 0.8 * len(data)
    return "cp1252" if is_mostly_ascii else "utf-8"


def _encoded_words_in(text: str) -> Iterator[Encoded]:
    """Those of mail headers, such as `=?utf-8?Q?Zo=C3=AB?=`."""
    for word in cancellable(_ENCODED_WORD.finditer(text)):
        charset, encoding, written = word.groups()
        if encoding in "Bb":
            data = _bytes_of(written)
        else:
            data = binascii.a2b_qp(written, header=True)
        is_latin = charset.lower().startswith(("iso-8859", "windows-125"))
        decoded = data.decode("cp1252", "replace") if is_latin else _as_text(data)
        if decoded:
            yield Encoded(*word.span(3), decoded, ENCODED_WORD)


def _quoted_printable_in(text: str) -> Iterator[Encoded]:
    for start, end in _quoted_stretches(text):
        written = text[start:end]
        charset = _charset_of_escapes(written)
        rewritten = Rewritten(written, _ESCAPES[charset], _unquoting(charset))
        yield Encoded(start, end, rewritten.text, QUOTED_PRINTABLE, rewritten)


def _quoted_stretches(text: str) -> Iterator[tuple[int, int]]:
    """Whole words around the signs of quoted-printable, joined where they are near."""
    signs = (sign.start() for sign in cancellable(_SIGN_OF_QUOTING.finditer(text)))
    first = last = next(signs, None)
    if first is None or last is None:
        return
    for sign in signs:
        if sign - last > 3 * _REACH:
            yield words_around(text, first, last, _REACH)
            first = sign
        last = sign
    yield words_around(text, first, last, _REACH)


def _charset_of_escapes(written: str) -> str:
    """The one in which the fewest escapes mean nothing. Latin letters stand alone."""
    data = binascii.a2b_qp(_SOFT_BREAKS.sub("", written).encode("ascii", "replace"))
    in_utf_8 = data.decode("utf-8", "replace").count("\ufffd")
    in_korean = len(_NOT_KOREAN.findall(data.decode("euc-kr", "replace")))
    high_bytes = len(data) - len(data.decode("ascii", "ignore"))
    if 2 * min(in_utf_8, in_korean) > high_bytes:
        return "cp1252"
    return "utf-8" if in_utf_8 <= in_korean else "euc-kr"


def _unquoting(charset: str) -> Callable[[re.Match[str]], str]:
    def unquoted(escapes: re.Match[str]) -> str:
        data = bytes.fromhex("".join(_HEX_PAIR.findall(escapes[0])))
        return data.decode(charset, "replace")

    return unquoted
