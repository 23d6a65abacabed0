"""Follows JSON as it streams by, so that what is put into it keeps it valid.

A text is JSON from an opening bracket at its start, after a code fence or after
`</think>`, for as long as it could still become valid. What follows a fault is prose.
The content of each string is read in the same way, since it may be JSON itself.

    START   white space; a backtick leads to FENCE, a bracket to SYNTAX, and all else
            to PROSE
    FENCE   backticks and a language's name; then START
    SYNTAX  brackets, commas, numbers; a quote leads to STRING, and the last bracket
            to START
    STRING  escapes are decoded; the closing quote leads to SYNTAX
    PROSE   outside any string, a code fence or `</think>` leads to FENCE

The result is the same wherever the text is cut.
"""

import json
import re
from enum import Enum, auto
from typing import Literal, NamedTuple

_DEEPEST = 8  # JSON inside that many strings is read as prose
_SPACE = re.compile(r"[\s\ufeff]*")
_FENCE = re.compile("[`A-Za-z]*")
_ATOM = r"-?(?:\d[\d.eE+\-]{0,999}+|Infinity)|true|false|null|NaN"
_BETWEEN = re.compile(rf"(?:[\s,:]++|(?:{_ATOM})(?=[\s,\]}}]))*+")
_WHOLE_ATOM = re.compile(_ATOM)
_ATOM_SO_FAR = re.compile(r"[\w.+\-]{1,1001}")
_PLAIN = re.compile(r'[^"\\]*')
_ESCAPE = re.compile(r'\\(?:["\\/bfnrt]|u[0-9A-Fa-f]{4})')
_ESCAPE_SO_FAR = re.compile(r"\\(?:u[0-9A-Fa-f]{0,3})?")
_LONGEST_KEY = 200
_END_OF_PROSE = re.compile("```|</think>")
_TAIL = len("</think>") - 1

RunKind = Literal["text", "syntax", "opening quote", "closing quote"]


class Run(NamedTuple):
    """A stretch of decoded text, and where it stood. An escape is a run by itself."""

    text: str
    start: int
    end: int
    depth: int = 0  # how many JSON strings enclose it
    kind: RunKind = "text"
    key: str | None = None  # on the opening quote of a value
    is_in_key: bool = False  # on the content of a key

    @property
    def is_verbatim(self) -> bool:
        return len(self.text) == self.end - self.start

    def part(self, first: int, last: int) -> "Run":
        if last - first == len(self.text):
            return self
        return Run(self.text[first:last], self.start + first, self.start + last)


class _State(Enum):
    START = auto()
    FENCE = auto()
    SYNTAX = auto()
    STRING = auto()
    PROSE = auto()


class JsonReader:
    def __init__(self) -> None:
        self._runs: list[Run] = []
        self._level = _Level(0, self._runs)
        self._length = 0

    def skip_prose(self, text: str) -> bool:
        """In place of `feed`, and quicker, if this text would be one verbatim run."""
        level = self._level
        if level.state is not _State.PROSE or "`" in text or ">" in text:
            return False
        level.prose_tail = (level.prose_tail + text)[-_TAIL:]
        self._length += len(text)
        return True

    def feed(self, text: str, *, final: bool = False) -> list[Run]:
        """The runs that are now certain. An unfinished escape or number is held."""
        start = self._length
        self._length += len(text)
        self._level.read(Run(text, start, self._length))
        if final:
            self._level.finish()
        runs = self._runs.copy()
        self._runs.clear()
        return runs


class _Level:
    """Reads the whole text, or the decoded content of one string."""

    def __init__(self, depth: int, runs: list[Run], is_key: bool = False) -> None:
        self.state = _State.START if depth < _DEEPEST else _State.PROSE
        self.prose_tail = ""
        self._depth = depth
        self._runs = runs
        self._is_key = is_key
        self._unfinished: Run | None = None
        self._containers: list[tuple[str, str]] = []  # each bracket, with its key
        self._last_sign = ""
        self._key = ""
        self._is_in_key = False
        self._inner: _Level | None = None

    def read(self, run: Run) -> None:
        at = 0
        while at < len(run.text):
            match self.state:
                case _State.PROSE:
                    at = self._read_prose(run, at)
                case _State.START | _State.FENCE:
                    at = self._read_start(run, at)
                case _State.SYNTAX if self._unfinished:
                    at = self._continue_atom(self._unfinished, run, at)
                case _State.SYNTAX:
                    at = self._read_syntax(run, at)
                case _State.STRING if self._unfinished:
                    at = self._continue_escape(self._unfinished, run, at)
                case _State.STRING:
                    at = self._read_string(run, at)

    def finish(self) -> None:
        if self._inner:
            self._inner.finish()
        if self._unfinished:
            depth = self._depth + (self.state is _State.STRING)
            self._runs.append(self._unfinished._replace(depth=depth))
            self._unfinished = None

    def _emit(
        self, run: Run, first: int, last: int, kind: RunKind, key: str | None = None
    ) -> int:
        if first < last:
            text, start, end = run.part(first, last)[:3]
            self._runs.append(
                Run(text, start, end, self._depth, kind, key, self._is_key)
            )
        return last

    def _read_prose(self, run: Run, at: int) -> int:
        end = len(run.text)
        if self._depth:
            return self._emit(run, at, end, "text")
        tail = self.prose_tail
        if across := _END_OF_PROSE.search(tail + run.text[at : at + _TAIL]):
            end = at + across.end() - len(tail)
        elif within := _END_OF_PROSE.search(run.text, at):
            end = within.end()
        else:
            self.prose_tail = (tail + run.text[at:])[-_TAIL:]
            return self._emit(run, at, end, "text")
        self.state = _State.FENCE
        self.prose_tail = ""
        self._containers.clear()
        self._key = ""
        return self._emit(run, at, end, "text")

    def _read_start(self, run: Run, at: int) -> int:
        is_in_fence = self.state is _State.FENCE
        end = _end_of(_FENCE if is_in_fence else _SPACE, run.text, at)
        following = run.text[end : end + 1]
        if following and is_in_fence:
            self.state = _State.START
        elif following == "`":
            self.state = _State.FENCE
        elif following in ("[", "{"):
            self.state = _State.SYNTAX
        elif following:
            self.state = _State.PROSE
        return self._emit(run, at, end, "text")

    def _read_syntax(self, run: Run, at: int) -> int:
        end = _end_of(_BETWEEN, run.text, at)
        self._last_sign = run.text[at:end].rstrip()[-1:] or self._last_sign
        self._emit(run, at, end, "syntax")
        following = run.text[end : end + 1]
        if following == '"':
            return self._open_string(run, end)
        if following in ("[", "{", "]", "}"):
            self._take_bracket(following)
            return self._emit(run, end, end + 1, "syntax")
        if _ATOM_SO_FAR.fullmatch(run.text, end):
            self._unfinished = run.part(end, len(run.text))
            return len(run.text)
        if following:
            self.state = _State.PROSE
        return end

    def _take_bracket(self, bracket: str) -> None:
        self._last_sign = bracket
        if bracket in "[{":
            self._containers.append((bracket, self._key))
            return
        self._key = self._containers.pop()[1]
        if not self._containers:
            self.state = _State.START

    def _continue_atom(self, atom: Run, run: Run, at: int) -> int:
        following = run.part(at, at + 1)
        if _ATOM_SO_FAR.fullmatch(atom.text + following.text):
            self._unfinished = _joined(atom, following)
            return at + 1
        self._unfinished = None
        ends_it = following.text.isspace() or following.text in ",]}"
        if ends_it and _WHOLE_ATOM.fullmatch(atom.text):
            self._last_sign = atom.text[-1]
            self._emit(atom, 0, len(atom.text), "syntax")
        else:
            self.state = _State.PROSE
            self._emit(atom, 0, len(atom.text), "text")
        return at

    def _open_string(self, run: Run, at: int) -> int:
        self.state = _State.STRING
        self._is_in_key = self._containers[-1][0] == "{" and self._last_sign in "{,"
        self._inner = _Level(self._depth + 1, self._runs, self._is_in_key)
        if self._is_in_key:
            self._key = ""
        key = None if self._is_in_key else self._key
        return self._emit(run, at, at + 1, "opening quote", key)

    def _read_string(self, run: Run, at: int) -> int:
        end = _end_of(_PLAIN, run.text, at)
        if at < end:
            self._take_content(run.part(at, end))
        following = run.text[end : end + 1]
        if following == "\\":
            self._unfinished = run.part(end, end + 1)
        elif following:
            self.finish()
            self._inner = None
            self._last_sign = following
            self.state = _State.SYNTAX
            self._emit(run, end, end + 1, "closing quote")
        return end + 1

    def _continue_escape(self, escape: Run, run: Run, at: int) -> int:
        longer = _joined(escape, run.part(at, at + 1))
        self._unfinished = None
        if _ESCAPE.fullmatch(longer.text):
            self._take_content(longer._replace(text=json.loads(f'"{longer.text}"')))
        elif _ESCAPE_SO_FAR.fullmatch(longer.text):
            self._unfinished = longer
        else:
            self._take_content(escape._replace(text="\\"))  # not an escape after all
            return at
        return at + 1

    def _take_content(self, content: Run) -> None:
        assert self._inner is not None
        if self._is_in_key:
            self._key = (self._key + content.text)[:_LONGEST_KEY]
        self._inner.read(content)


def _end_of(pattern: re.Pattern[str], text: str, at: int) -> int:
    match = pattern.match(text, at)
    return match.end() if match else at


def _joined(first: Run, second: Run) -> Run:
    return Run(first.text + second.text, first.start, second.end)
