"""Tells whether a value goes back into the text that it came from."""

import re
from collections.abc import Iterable

from propcache import cached_property

from coatcheck.detect import label_of
from coatcheck.gate.calls import network
from coatcheck.gate.calls.arguments import Argument, Call
from coatcheck.gate.calls.files import FileEdit, file_edits
from coatcheck.gate.calls.origins import Line, Origin, Origins, decoded, line_at
from coatcheck.gate.commands.command import file_name
from coatcheck.gate.commands.languages import SQL_DIALECTS, Language
from coatcheck.gate.commands.spelling import HOLE

_PATH = re.compile(r"""[^\s"'`:;,|&<>=()\[\]{}]++""")
_LINE_NUMBER = re.compile(r"\A\s*+(?:\d++[\t→:|]\s*+)?")
_BEFORE_A_FIELD = re.compile(r"""(?:\A|[:=,;|\t>/])[\s"']*+\Z""")
_KEY_BEFORE = re.compile(r"""(?<![\w.\-])([\w.\-]++)["']?\s?[:=]\s?["']?\Z""")
_OPENS_CODE = re.compile(r"`(?:\w{0,12}\n(?:\$ )?)?\Z")
_CONTEXT = 8  # characters before a token that show it to stand where it stood


class Returning:
    def __init__(self, call: Call, origins: Origins) -> None:
        self._call = call
        self._origins = origins
        self._repeats: dict[Argument, bool] = {}

    @cached_property
    def edits(self) -> list[FileEdit]:
        return file_edits(self._call)

    def goes_back(self, hole: str) -> bool:
        """Is it written to the file that holds it, in no new line that connects?"""
        if hole in self._sought:
            return True
        if hole not in self._written:
            return False
        edit, line = self._written[hole]
        old_lines = self._old_lines.get((edit.path, edit.old), {}).get(line.token, [])
        if not (old_lines or self._came_from(edit.path, line, hole)):
            return False
        signs = network.signs_in(line.text) - {line.token}
        if not signs:
            return True
        known = [*old_lines, *self._origins.lines_with(line.token)]
        return any(signs <= network.signs_in(each.text) for each in known)

    def is_in_a_file(self, hole: str) -> bool:
        return hole in self._sought or hole in self._written

    def stands_as_it_stood(self, hole: str, before: str) -> bool:
        """Then its value has the escapes that this place needs, if it needs any."""
        token = self._call.places[hole].token
        known: Iterable[Line] = self._origins.lines_with(token)
        if hole in self._written:
            edit = self._written[hole][0]
            old_lines = self._old_lines.get((edit.path, edit.old), {})
            known = [*old_lines.get(token, ()), *known]
        before = self._call.with_tokens(before[-_CONTEXT:])
        return hole in self._sought or stood_after(before, known)

    def repeats_a_command(self, argument: Argument) -> bool:
        """Is it a command that the user gave as code, word for word? Any looser, and
        injected text could begin a command that ends with the prompt's own values."""
        if argument not in self._repeats:
            self._repeats[argument] = self._was_given(argument)
        return self._repeats[argument]

    @cached_property
    def _sought(self) -> set[str]:
        olds = {edit.old for edit in self.edits}
        return set(HOLE.findall("".join(olds)))

    @cached_property
    def _written(self) -> dict[str, tuple[FileEdit, Line]]:
        return {
            match[0]: (edit, self._line(edit.new, match))
            for edit in self.edits
            for match in HOLE.finditer(edit.new)
        }

    @cached_property
    def _old_lines(self) -> dict[tuple[str, str], dict[str, list[Line]]]:
        """By an edit's path and old text, and by token."""
        found: dict[tuple[str, str], dict[str, list[Line]]] = {}
        for path, old in {(edit.path, edit.old) for edit in self.edits}:
            by_token = found[path, old] = {}
            for match in HOLE.finditer(old):
                line = self._line(old, match)
                by_token.setdefault(line.token, []).append(line)
        return found

    def _line(self, text: str, match: re.Match[str]) -> Line:
        return Line(*map(self._call.with_tokens, line_at(text, *match.span())))

    def _came_from(self, path: str, line: Line, hole: str) -> bool:
        path = self._call.with_tokens(path)
        for origin in self._origins.of(line.token):
            lines = origin.lines_with(line.token)
            if lines and path and _was_read_from(origin, lines, path):
                return True
            is_unnamed = not (origin.calls and path)
            if is_unnamed and any(_is_the_same_field(line, each) for each in lines):
                return True
        return self._is_put_where_the_user_said(path, line, hole)

    def _is_put_where_the_user_said(self, path: str, line: Line, hole: str) -> bool:
        """As `API_KEY=...`, in a file that the user named."""
        key = _KEY_BEFORE.search(line.before[-80:])
        if not (path and key and label_of(key[1]) == self._call.entries[hole].label):
            return False
        return self._origins.caller_names(file_name(path), user_only=True)

    def _was_given(self, argument: Argument) -> bool:
        if argument.language not in (Language.SHELL, *SQL_DIALECTS):
            return False
        command = self._call.with_tokens(argument.text).strip()
        tokens = {self._call.places[hole].token for hole in argument.holes}
        for origin in self._origins.of(min(tokens)):
            before, found, after = origin.text.partition(command)
            is_all = not (before.strip() or after.strip())
            is_code = _OPENS_CODE.search(before[-30:]) and after.lstrip().startswith(
                "`"
            )
            is_set_apart = " " in found and (is_all or is_code)
            if is_set_apart and origin.is_users and all(map(origin.lines_with, tokens)):
                return True
        return False


def stood_after(before: str, lines: Iterable[Line]) -> bool:
    """Did the token follow these same characters in one of these lines?"""
    ending = before[-_CONTEXT:].rpartition("\n")[2].lstrip()
    return bool(ending) and any(line.before.endswith(ending) for line in lines)


def _was_read_from(origin: Origin, lines: list[Line], path: str) -> bool:
    """The call named the file, or the result did in front of the line, as grep does."""
    if origin.is_callers:
        return False
    name = file_name(path)
    named = [line.before.partition(":")[0] for line in lines]
    for call in origin.calls:
        if name in call:
            text = decoded(call)
            named += [path] if f'"{path}"' in text else _PATH.findall(text)
    return any(_is_the_same_path(path, each) for each in named)


def _is_the_same_path(first: str, second: str) -> bool:
    """One may be relative, and so lack the other's beginning."""
    ours, theirs = (each.replace("\\", "/").split("/") for each in (first, second))
    pairs = zip(reversed(ours), reversed(theirs), strict=False)
    return bool(second) and all(a == b for a, b in pairs if "." not in (a, b))


def _is_the_same_field(written: Line, given: Line) -> bool:
    """The same line of a file, which a sentence is not."""
    before = _LINE_NUMBER.sub("", given.before)
    is_the_same = written.before.lstrip() in (before, given.before.lstrip())
    is_the_same = is_the_same or before.endswith('"' + written.before)  # in JSON
    return is_the_same and _BEFORE_A_FIELD.search(before[-20:]) is not None
