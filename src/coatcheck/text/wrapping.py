"""Tells the line breaks inside a sentence, which a mail program or a PDF made."""

import re

from coatcheck.cancellation import cancellable

# With the spaces around it, and the marks of a quoted mail.
LINE_BREAK = r" {0,2}\r?\n[ >]{0,16}+"

_LINKING_WORDS = "with of for has have had am is was a an as met van voor heb heeft ben"
_AFTER_A_LINK = "".join(rf"|(?<=\ {word}\n)" for word in _LINKING_WORDS.split())
_REST_OF_A_NAME = r"(?:[\w'\-]{1,24}+\.?\ ){0,3}[A-Z][\w'\-]{1,24}+(?:,?\ [a-z]|\.)"
# After an initial, a full line or a linking word, or in a name; and before no field.
_WRAP = re.compile(
    rf"""\n (?!\r?\n)
    (?: (?P<initial> (?<=\b[A-Z]\.\n) | (?<=\b[A-Z]\.\r\n) )
      | (?<![.!?:\n]\n) (?<![.!?:\n]\r\n)
        (?: (?<=[^\n]{{32}}\n) {_AFTER_A_LINK}
          | (?P<short>) (?=[ >]{{0,16}}+{_REST_OF_A_NAME}) ) )
    [ >]{{0,16}}+ (?=\w) (?![\w ]{{1,24}}[:=])""",
    re.VERBOSE,
)
_PROSE = re.compile(r" [a-z]{1,12} |[은는이가을를에의] [^:]{1,12}[^다요]\Z")
_START_OF_A_NAME = re.compile(
    r"(?: [a-z]{1,12}(?: [A-Z][\w'\-]{0,24}+){1,3}| (?:van|von|de[nr]?|te[nr]))\r?\Z"
)
_CELL_BORDER = re.compile("[|·\t]")
_LINE_END = 32


def wraps_in(text: str) -> list[tuple[int, int]]:
    """Each such break, from its newline to the first word of the next line."""
    wraps = []
    for wrap in cancellable(_WRAP.finditer(text)):
        if _goes_on(text, wrap):
            wraps.append(wrap.span())
    return wraps


def _goes_on(text: str, wrap: re.Match[str]) -> bool:
    line_end = text[max(wrap.start() - _LINE_END, 0) : wrap.start()]
    if _CELL_BORDER.search(line_end):
        return False
    if wrap["initial"] is not None or _START_OF_A_NAME.search(line_end):
        return True
    if wrap["short"] is not None:
        return False
    return _PROSE.search(line_end) is not None or text[wrap.end()].islower()


def blanked(text: str, spans: list[tuple[int, int]]) -> str:
    """The text with spaces for the sorted `spans`. Offsets stay the same."""
    parts: list[str] = []
    at = 0
    for start, end in spans:
        parts += text[at:start], " " * (end - start)
        at = end
    return "".join(parts) + text[at:]
