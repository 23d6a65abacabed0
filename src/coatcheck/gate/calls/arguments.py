"""A call's arguments as texts, each with its key, its language and its holes."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from propcache import cached_property

from coatcheck.gate.calls import scripts
from coatcheck.gate.calls.declared import NO_TOOL, Tool, words_of
from coatcheck.gate.commands.command import Command
from coatcheck.gate.commands.languages import (
    BY_NAME,
    SQL_DIALECTS,
    Language,
    evident_language,
    sql_dialect,
)
from coatcheck.gate.commands.quoting import with_inner_commands
from coatcheck.gate.commands.shell import read_shell
from coatcheck.gate.commands.spelling import HOLE, Speller, hole, without_holes
from coatcheck.gate.commands.sql import is_a_condition, starts_as_sql
from coatcheck.gate.places import Place
from coatcheck.text import is_json
from coatcheck.vault import Entry

_JSON_LEXEME = re.compile(r'"((?:[^"\\]++|\\.)*+)"?(\s*+:)?|[\[\]{}]', re.DOTALL)
_OPENS_AN_OBJECT = re.compile(r'\s*+\{\s*+"')
_COMMAND_KEYS = frozenset("command commands cmd cmdline commandline shell bash".split())
_LIST_KEYS = frozenset("command cmd argv args arguments".split())
_CODE_KEYS = frozenset("input code script source line chars args arguments".split())
_SQL_KEYS = frozenset("sql statement statements stmt query queries".split())
_RUNS_COMMANDS = frozenset("exec execute run command cmd stdin".split())
_QUERIES = frozenset("db database query".split())


@dataclass(eq=False)
class Argument:
    """One string of a call, or all of a call that is not JSON."""

    key: str  # of the string, or of the list that it is in
    holder: int  # where its object or list starts in the call
    text: str  # without JSON's escapes, and with a hole for each token
    depth: int = 1  # of JSON strings
    is_in_list: bool = False
    is_opaque: bool = False  # a key, or JSON that cannot be read
    language: Language | None = None
    is_word: bool = False  # of a list of arguments for a program
    speller: Speller | None = None  # for the string of a script that it stands in

    @cached_property
    def holes(self) -> list[str]:
        return HOLE.findall(self.text)

    @cached_property
    def key_words(self) -> list[str]:
        return words_of(self.key)


@dataclass
class Call:
    tool: Tool
    places: dict[str, Place]  # by hole
    entries: dict[str, Entry]  # by hole
    arguments: list[Argument]
    is_direct: bool = True  # no script can read the arguments before the tool does
    programs: list[Command] = field(default_factory=list)  # given as lists of words

    @cached_property
    def commands(self) -> list[Command]:
        """All that the call would run, at any depth."""
        commands = list(self.programs)
        for argument in self.arguments:
            if argument.language in (Language.SHELL, Language.POWERSHELL):
                commands += read_shell(argument.text).commands
        return with_inner_commands(commands)

    def with_tokens(self, text: str) -> str:
        return HOLE.sub(lambda match: self.places[match[0]].token, text)


def read_calls(
    tool: Tool, text: str, places: Sequence[Place], by_token: Mapping[str, Entry]
) -> Iterator[Call]:
    """The call itself; or if it is a script that calls other tools, each of those."""
    by_hole = {hole(number): place for number, place in enumerate(places)}
    entries = {key: by_token[place.token] for key, place in by_hole.items()}
    template = _template(text, by_hole)
    arguments = _arguments_in(template, len(places))
    if arguments[0].depth or not scripts.runs_scripts(tool):
        yield _with_languages(Call(tool, by_hole, entries, arguments))
        return
    for inner in scripts.calls_in(template):
        arguments = [
            Argument(key, holder, content, 0, is_in_list, speller=speller)
            for key, holder, is_in_list, content, speller in inner.literals
        ]
        if any(each.holes for each in arguments):
            called = scripts.inner_tool(tool, inner.name) if inner.name else tool
            call = Call(called, by_hole, entries, arguments, inner.is_direct)
            yield _with_languages(call) if inner.name else _as_loose_strings(call)


def _with_languages(call: Call) -> Call:
    call.programs = list(_programs(call.tool, call.arguments))
    for argument in call.arguments:
        if not (argument.is_word or argument.is_opaque):
            argument.language = language_of(call.tool, argument.key, argument.text)
    return call


def _as_loose_strings(call: Call) -> Call:
    """Only a variable's name, or the text itself, can tell what each is."""
    for argument in call.arguments:
        argument.language = language_of(NO_TOOL, argument.key, argument.text)
    return call


def language_of(tool: Tool, key: str, text: str) -> Language | None:
    """By the names of the key and the tool, and by how the text begins."""
    hint = f"{tool.name} {tool.description[:300]}"
    if evident := evident_language(text, hint):
        return evident
    words = words_of(key) or ["input"]
    if words in (["diff"], ["patch"]):
        return Language.PATCH
    name = tool.name.replace("PowerShell", "Powershell").replace("MySQL", "Mysql")
    named = [BY_NAME[word] for word in words_of(name) if word in BY_NAME]
    of_tool = named[-1] if named else None
    is_for_sql = of_tool in SQL_DIALECTS or not _QUERIES.isdisjoint(tool.words)
    may_be_sql = words[-1] in _SQL_KEYS | _CODE_KEYS | _COMMAND_KEYS
    if "sql" in words or (is_for_sql and may_be_sql and starts_as_sql(text)):
        return sql_dialect(hint)
    if "where" in words and is_a_condition(text):
        return sql_dialect(hint)
    if of_tool not in (None, *SQL_DIALECTS) and words[-1] in _CODE_KEYS | _COMMAND_KEYS:
        return of_tool
    if words[-1] in _COMMAND_KEYS or words[-2:] == ["command", "line"]:
        return Language.SHELL
    if words[-1] in _CODE_KEYS and not _RUNS_COMMANDS.isdisjoint(tool.words):
        is_code = "code" in words or "code" in tool.words
        return Language.CODE if is_code else _shell_if_named(tool, words[-1])
    return None


def _shell_if_named(tool: Tool, word: str) -> Language | None:
    """The `input` of `run_agent` is no script."""
    is_named = word == "script" or tool.words <= _RUNS_COMMANDS | {"write", "script"}
    return Language.SHELL if is_named or "command" in tool.words else None


def _template(text: str, places: dict[str, Place]) -> str:
    parts = []
    at = 0
    for character, place in places.items():
        parts += [without_holes(text[at : place.start]), character]
        at = place.end
    return "".join([*parts, without_holes(text[at:])])


def _arguments_in(template: str, holes: int) -> list[Argument]:
    """Clients mend broken JSON, so it is read as far as it can be."""
    looks_like_json = _OPENS_AN_OBJECT.match(template) is not None
    if looks_like_json or (template.lstrip().startswith("[") and is_json(template)):
        with suppress(ValueError, IndexError):
            arguments = list(_strings_in(template))
            if sum(len(each.holes) for each in arguments) == holes:
                return arguments
    return [Argument("", 0, template, depth=0, is_opaque=looks_like_json)]


def _strings_in(template: str) -> Iterator[Argument]:
    holders: list[tuple[int, str]] = []  # where each starts, and its own key
    key = ""
    for match in _JSON_LEXEME.finditer(template):
        if match[0] in "[{":
            holders.append((match.start(), key))
        elif match[0] in "]}":
            key = holders.pop()[1]
        else:
            start = holders[-1][0]
            text = _decoded(match[1])
            is_key = bool(match[2])
            if is_key:
                key = text
            if not is_key or HOLE.search(text):
                is_in_list = template[start] == "["
                yield Argument(
                    "" if is_key else key, start, text, 1, is_in_list, is_key
                )


def _decoded(string: str) -> str:
    """An escape must not come out as a hole."""
    pieces = HOLE.split(string)
    texts = [without_holes(json.loads(f'"{each}"', strict=False)) for each in pieces]
    pairs = zip(texts, [*HOLE.findall(string), ""], strict=True)
    return "".join(text + following for text, following in pairs)


def _programs(tool: Tool, arguments: list[Argument]) -> Iterator[Command]:
    """Marks the words of each list of arguments, and gives the command they make."""
    named = [each.text for each in arguments if _names_a_program(each)]
    lists: dict[int, list[Argument]] = {}
    for argument in arguments:
        if argument.is_in_list and argument.key.lower() in _LIST_KEYS:
            lists.setdefault(argument.holder, []).append(argument)
    for items in lists.values():
        words = [item.text for item in items]
        if items[0].key.lower() in ("args", "arguments"):
            if not named and _RUNS_COMMANDS.isdisjoint(tool.words):
                continue
            words = [*named[:1], *words]
        if " " not in words[0]:  # otherwise each is a command of its own
            for item in items:
                item.is_word = True
            yield Command(words)


def _names_a_program(argument: Argument) -> bool:
    is_named_so = argument.key.lower() in ("command", "cmd", "program", "executable")
    return is_named_so and not argument.is_in_list
