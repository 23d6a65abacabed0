"""Writes values into an answer: into its commands, and into its declared fields."""

import json
import re
from contextlib import suppress

from coatcheck.gate.calls.arguments import language_of
from coatcheck.gate.calls.declared import NO_TOOL, Fields
from coatcheck.gate.calls.formats import fitted
from coatcheck.gate.calls.opening import Opened, as_field, as_spelt, as_written
from coatcheck.gate.calls.origins import Origins
from coatcheck.gate.calls.returning import stood_after
from coatcheck.gate.commands.languages import BY_NAME, Language, evident_language
from coatcheck.gate.commands.quoting import spellers_for
from coatcheck.gate.commands.spelling import (
    Spelling,
    UnquotableError,
    hole,
    is_escaped_for,
    unchanged,
    without_holes,
)
from coatcheck.gate.places import Place
from coatcheck.vault import Entry

_HOLE = hole(0)
_KEPT = 3000  # characters at each end of a long block, which is read for each token
_FENCE = re.compile(r"^[ \t]*+```++[ \t]*+(\w*+)[^\n`]*+\n", re.MULTILINE)
_PLAIN = re.compile(r"[\w@.\-]++")
_NOT_COMMANDS = (None, Language.CODE, Language.PERL, Language.PATCH)
_SHELL_LINE = re.compile(
    r"\s*+(?:\$ |sudo )?(?:e?grep|echo|printf|curl|sed|git|sqlite3|psql|mysql|export) "
)
_END_OF_STATEMENT = re.compile(r".*(?:\n\n|;\n|:\n)", re.DOTALL)
_OPEN_STRING = re.compile(r'"(\w{1,80}+)"\s*+:[\s\[]*+"((?:[^"\\]++|\\.)*+)("|\Z)')


class AnswerWriter:
    """It knows only what stands before a token, so a stream need not wait."""

    def __init__(self, fields: Fields, origins: Origins) -> None:
        self._fields = fields
        self._origins = origins
        self._pieces: list[str] = []
        self._text = ""  # with the pieces, all that is not yet in the block
        self._text_start = 0
        self._read = 0
        self._block = ""  # since the last code fence
        self._fence: str | None = None  # the open one's language

    def read(self, text: str) -> None:
        """Takes the answer's next piece, with its tokens."""
        self._pieces.append(text)

    def opened(self, place: Place, entry: Entry) -> Opened | None:
        """Takes the tokens in order. None if this one cannot be quoted safely."""
        if place.json_value:
            order = self._origins.order_of_date(place.token, entry)
            key = place.json_value.key
            value = fitted(entry, place.token, self._fields, key, order)
            return as_field(place, entry, value)
        self._catch_up(place)
        if self._fence is None and _PLAIN.fullmatch(entry.value):
            return as_written(place, entry)
        before, language = self._command_so_far(place)
        if language is None or language in _NOT_COMMANDS:
            return as_written(place, entry)
        try:
            spelling = self._spelling(place, entry, before, language)
        except UnquotableError:
            return None
        return as_spelt(place, entry, spelling, min(place.json_depth, 1))

    def _spelling(
        self, place: Place, entry: Entry, before: str, language: Language
    ) -> Spelling:
        given = Spelling(entry.value)
        stands_as_it_stood = stood_after(before, self._origins.lines_with(place.token))
        if stands_as_it_stood and "'" not in entry.value:
            return given
        spellers = spellers_for(without_holes(before) + _HOLE, language)
        speller = spellers.get(_HOLE, unchanged)
        may_be_escaped = stands_as_it_stood or entry.label == "PERSON"
        if may_be_escaped and is_escaped_for(speller, entry.value):
            return given
        return speller(given)

    def _catch_up(self, place: Place) -> None:
        """Brings the block up to this token."""
        if self._pieces:
            unread = self._text[self._read - self._text_start :]
            self._text = "".join([unread, *self._pieces])
            self._text_start = self._read
            self._pieces.clear()
        start, end = self._read - self._text_start, place.start - self._text_start
        earlier_token = "x" if self._read else ""
        text = self._block + earlier_token + self._text[start:end]
        self._read = place.end
        start = 0
        for fence in _FENCE.finditer(text, self._block.rfind("\n") + 1):
            self._fence = fence[1].lower() if self._fence is None else None
            start = fence.end()
        self._block = _shortened(text[start:])

    def _command_so_far(self, place: Place) -> tuple[str, Language | None]:
        block = self._block
        if self._fence in BY_NAME and self._fence not in ("console", "terminal"):
            return block, BY_NAME[self._fence]
        if place.json_depth == 1:
            return _in_json(block)
        if self._fence is None:
            line = block.rpartition("\n")[2]
            is_in_code = line.count("`") % 2 == 1
            block = line.rpartition("`")[2] if is_in_code else _last_statement(block)
        if _SHELL_LINE.match(block):
            return block, Language.SHELL
        return block, evident_language(block)


def _shortened(block: str) -> str:
    """A line is kept whole or not at all, as far as can be."""
    if len(block) <= 2 * _KEPT:
        return block
    first = block[:_KEPT].rpartition("\n")[0]
    last = block[-_KEPT:]
    return first + "\n" + (last.partition("\n")[2] or last)


def _last_statement(prose: str) -> str:
    ended = _END_OF_STATEMENT.match(prose)
    return prose[ended.end() :] if ended else prose


def _in_json(block: str) -> tuple[str, Language | None]:
    for key, content, closing in _OPEN_STRING.findall(block):
        if not closing:
            with suppress(ValueError):
                text = json.loads(f'"{content}"', strict=False)
                return text, language_of(NO_TOOL, key, text)
    return "", None
