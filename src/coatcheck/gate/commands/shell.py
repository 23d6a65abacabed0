"""Reads a POSIX or Bash script: its commands, and the quotes around each hole."""

import re
from typing import NamedTuple

from coatcheck.gate.commands.command import Command
from coatcheck.gate.commands.spelling import (
    HOLE,
    HOLES,
    Speller,
    Spellers,
    Spelling,
    UnquotableError,
    backslashing,
    chained,
    for_holes,
    in_line_comment,
    nested,
    refusing,
    replacing,
)

DEEPEST = 12  # commands inside commands

_BETWEEN_WORDS = re.compile(
    r"""(?P<blank>(?:[ \t\r]|\\\n)++) | (?P<comment>\#[^\n]*+) | (?P<newline>\n)
    | (?P<redirection>\d{0,3}(?:<<<|<<-?|&?>>|&>|[<>]&|>\||[<>](?!\()))
    | (?P<separator>&&|\|\||[;&]) | (?P<pipe>\|&?) | (?P<bracket>[()])""",
    re.VERBOSE,
)
_EXPANSIONS = rf"""
    (?P<arithmetic>\$\(\((?:[^()]|\([^()]*+\))*+\)\))
  | (?P<substitution>\$\()
  | `(?P<backticks>(?:[^`\\]|\\.)*+)`?
  | (?P<after_sign>(?:\\|\$\w*+)[{HOLES}])
  | \\(?P<escaped>.)"""
_UNQUOTED = re.compile(
    rf"""'(?P<single>[^']*+)'? | \$'(?P<ansi>(?:[^'\\]|\\.)*+)'? | (?P<double>\$?")
    | (?P<process>[<>]\() | {_EXPANSIONS}
    | (?P<plain>[^ \t\r\n'"`$\\;&|()<>]++|[$\\])""",
    re.VERBOSE | re.DOTALL,
)
_QUOTED = re.compile(
    rf"""{_EXPANSIONS} | (?P<parameter>\$\{{[^{{}}`(]*+\}})
    | (?P<plain>[^"`$\\]++|.)""",
    re.VERBOSE | re.DOTALL,
)
_ESCAPE_IN_BACKTICKS = re.compile(r"\\([\\`$])")
_ESCAPE_IN_ANSI = re.compile(r"""\\([\\'"n])""")
_PLAIN_WORD = re.compile(r"[\w@%+=:,./\-]++")
_LINE = re.compile(r"[^\n]*+\n?")

_in_single_quotes = replacing({"'": "'\\''"})
_in_double_quotes = backslashing('\\"$`')
_in_document = backslashing("\\$`")
_in_ansi_quotes = backslashing("\\'")
_only_plain = refusing(r"[^\w@%+=:,./\- ]")
_never = refusing("")


class Script(NamedTuple):
    commands: list[Command]  # those in substitutions too
    spellers: Spellers


class _Document(NamedTuple):
    """A here-document whose text begins on the next line."""

    command: Command
    delimiter: str
    is_literal: bool
    strips_tabs: bool


def read_shell(text: str, depth: int = 0) -> Script:
    """Any text can be read. Raises UnquotableError if it is nested too deeply."""
    reader = _Reader(text, depth)
    reader.read_commands(is_substituted=False)
    return Script(reader.commands, reader.spellers)


def _as_word(spelling: Spelling) -> Spelling:
    if _PLAIN_WORD.fullmatch(spelling.text):
        return spelling
    if _PLAIN_WORD.fullmatch(spelling.text.replace("'", "")):
        return backslashing("'")(spelling)
    return _in_single_quotes(spelling).inside("'")


class _Reader:
    def __init__(self, text: str, depth: int) -> None:
        self.commands: list[Command] = []
        self.spellers: Spellers = {}
        self._text = text
        self._at = 0
        self._depth = depth
        self._documents: list[_Document] = []

    def read_commands(self, *, is_substituted: bool) -> None:
        """Up to the end, or to the bracket that ends a substitution."""
        self._depth += 1
        if self._depth > DEEPEST:
            raise UnquotableError
        command = self._new_command(is_substituted)
        brackets = 0
        while self._at < len(self._text):
            match = _BETWEEN_WORDS.match(self._text, self._at)
            if match is None:
                command.words.append(self._word())
                continue
            self._at = match.end()
            if match["bracket"]:
                brackets += 1 if match[0] == "(" else -1
            if is_substituted and brackets < 0:
                break
            command = self._after(match, command)
        self._depth -= 1

    def read_quoted(self, speller: Speller, closing: str | None) -> str:
        """The text between double quotes, or that of a here-document."""
        parts = []
        while match := _QUOTED.match(self._text, self._at):
            self._at = match.end()
            if match[0] == closing:
                break
            if match["plain"]:
                parts.append(self._noted(match[0], speller))
            elif match["parameter"]:
                parts.append(self._noted(match[0], _only_plain))
            elif match["escaped"] and match["escaped"] not in f"\\$`\n{closing or ''}":
                parts.append(match[0])
            else:
                parts.append(self._expansion(match, speller))
        return "".join(parts)

    def _new_command(self, is_substituted: bool) -> Command:
        self.commands.append(Command(is_substituted=is_substituted))
        return self.commands[-1]

    def _after(self, match: re.Match[str], command: Command) -> Command:
        """Acts on what stands between words, and gives the command that goes on."""
        if match["comment"]:
            self._noted(match[0], in_line_comment)
        elif match["redirection"]:
            self._redirect(command, match[0].lstrip("0123456789"))
        elif match["newline"]:
            self._read_documents()
        ends_it = match.lastgroup not in ("blank", "comment", "redirection")
        if not (ends_it and (command.words or command.outputs)):
            return command
        following = self._new_command(command.is_substituted)
        if match["pipe"]:
            command.piped_to = following
        return following

    def _redirect(self, command: Command, sign: str) -> None:
        while self._text.startswith((" ", "\t"), self._at):
            self._at += 1
        start = self._at
        word = self._word()
        if sign == "<<<":
            command.stdin += word
        elif sign.startswith("<<"):
            is_literal = word != self._text[start : self._at]
            self._documents.append(_Document(command, word, is_literal, sign == "<<-"))
        elif sign.startswith("<"):
            command.inputs.append(word)
        elif not (sign == ">&" and word.isdigit()):
            command.outputs.append(word)

    def _word(self) -> str:
        parts = []
        while match := _UNQUOTED.match(self._text, self._at):
            self._at = match.end()
            if match["plain"]:
                parts.append(self._noted(match[0], _as_word))
            elif match["single"] is not None:
                parts.append(self._noted(match["single"], _in_single_quotes))
            elif match["ansi"] is not None:
                content = _ESCAPE_IN_ANSI.sub(_ansi_character, match["ansi"])
                parts.append(self._noted(content, _in_ansi_quotes))
            elif match["double"]:
                parts.append(self.read_quoted(_in_double_quotes, '"'))
            else:
                parts.append(self._expansion(match, _only_plain))
        return "".join(parts)

    def _expansion(self, match: re.Match[str], speller: Speller) -> str:
        """A `$` stands for what is known only when the script runs."""
        match match.lastgroup:
            case "escaped":
                return match["escaped"].strip("\n")
            case "after_sign" if match[0][0] == "\\":
                return self._noted(match[0], chained(refusing(r"\A\W"), speller))
            case "after_sign":
                return self._noted(match[0], _never)
            case "arithmetic":
                return self._noted(match[0], refusing(r"\D"))
            case "backticks":
                self._read_backticks(match["backticks"])
            case _:
                self.read_commands(is_substituted=True)
        return "$"

    def _read_backticks(self, content: str) -> None:
        inner = _Reader(_ESCAPE_IN_BACKTICKS.sub(r"\1", content), self._depth)
        inner.read_commands(is_substituted=True)
        self._take(inner, for_holes(content, _in_document))

    def _read_documents(self) -> None:
        documents, self._documents = self._documents, []
        for document in documents:
            body = self._lines_of(document)
            ending = rf"(?m)^\t*{re.escape(document.delimiter)}$"
            if document.strips_tabs:
                ending += r"|\n\t"
            inner = _Reader(body, self._depth)
            if document.is_literal:
                document.command.stdin += body
            else:
                document.command.stdin += inner.read_quoted(_in_document, None)
            self._take(inner, for_holes(body, refusing(ending)))

    def _lines_of(self, document: _Document) -> str:
        lines = []
        for match in _LINE.finditer(self._text, self._at):
            self._at = match.end()
            line = match[0].lstrip("\t") if document.strips_tabs else match[0]
            if line.removesuffix("\n") == document.delimiter:
                break
            lines.append(line)
        return "".join(lines)

    def _take(self, inner: "_Reader", around: Spellers) -> None:
        self.commands += inner.commands
        self.spellers |= nested(inner.spellers, around)

    def _noted(self, text: str, speller: Speller) -> str:
        if HOLE.search(text):
            self.spellers |= for_holes(text, speller)
        return text


def _ansi_character(escape: re.Match[str]) -> str:
    return escape[1].replace("n", "\n")
