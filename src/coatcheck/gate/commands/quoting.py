"""Spells each value so that a command means what it would with a plain word there."""

import re
from collections.abc import Iterable

from coatcheck.gate.commands import patches
from coatcheck.gate.commands.code import code_spellers, powershell_spellers
from coatcheck.gate.commands.command import Command
from coatcheck.gate.commands.languages import (
    SQL_DIALECTS,
    Language,
    language_of_file,
    texts_in,
)
from coatcheck.gate.commands.patterns import in_pattern, sed_spellers
from coatcheck.gate.commands.shell import DEEPEST, read_shell
from coatcheck.gate.commands.spelling import (
    HOLE,
    Spellers,
    UnquotableError,
    backslashing,
    for_holes,
    nested,
    refusing,
    replacing,
)
from coatcheck.gate.commands.sql import sql_spellers

_VARIABLE = re.compile(r"\$\{?(\w++)")


def spellers_for(
    text: str, language: Language, depth: int = 0, *, in_files: bool = True
) -> Spellers:
    """A speller raises UnquotableError if no spelling of its value is safe.

    `in_files` says whether to quote for the language of a file that is written, too.
    """
    match language:
        case Language.SHELL:
            script = read_shell(text, depth)
            inner = spellers_within(script.commands, depth, in_files=in_files)
            return nested(inner, script.spellers)
        case Language.SQL | Language.MYSQL:
            return sql_spellers(text, backslashes=language is Language.MYSQL)
        case Language.CODE | Language.PERL:
            return code_spellers(text, interpolates=language is Language.PERL)
        case Language.POWERSHELL:
            return powershell_spellers(text)
        case Language.SED | Language.EXTENDED_SED:
            return sed_spellers(text, extended=language is Language.EXTENDED_SED)
        case Language.PATTERN | Language.EXTENDED_PATTERN:
            is_extended = language is Language.EXTENDED_PATTERN
            return for_holes(text, in_pattern(extended=is_extended))
        case Language.PRINTF:
            return for_holes(text, replacing({"\\": "\\\\", "%": "%%"}))
        case Language.ECHO:
            return for_holes(text, backslashing("\\"))
        case Language.PATCH:
            return _patch_spellers(text, depth, in_files)


def spellers_within(
    commands: list[Command], depth: int = 0, *, in_files: bool = True
) -> Spellers:
    """For the scripts, queries and patterns that these commands are given."""
    spellers: Spellers = {}
    queries = []
    for command in commands:
        own = _not_as_options(command)
        for text, language in texts_in(command, in_files=in_files):
            if HOLE.search(text):
                outer = spellers_for(text, language, depth + 1, in_files=in_files)
                own = _added(own, outer)
            if language in SQL_DIALECTS:
                queries.append(text)
        spellers |= own
    return nested(_through_variables(commands, queries), spellers)


def with_inner_commands(commands: list[Command], depth: int = 0) -> list[Command]:
    """These commands, and after each those of the scripts that it is given."""
    if depth > DEEPEST:
        raise UnquotableError
    found = []
    for command in commands:
        found.append(command)
        for text, language in texts_in(command):
            if language in (Language.SHELL, Language.POWERSHELL):
                inner = read_shell(text, depth + 1).commands
                found += with_inner_commands(inner, depth + 1)
    return found


def _added(inner: Spellers, outer: Spellers) -> Spellers:
    """As `nested`, but in place, since a command may have many words."""
    shared = {key: inner[key] for key in outer if key in inner}
    inner |= nested(shared, outer)
    return inner


def _not_as_options(command: Command) -> Spellers:
    """No quotes keep a program from taking `--force` for an option."""
    spellers: Spellers = {}
    if command.program in ("echo", "printf"):
        return spellers
    for previous, word in zip(
        ["", *command.arguments], command.arguments, strict=False
    ):
        if word == "--":
            break
        if HOLE.match(word) and not previous.startswith("-"):
            spellers[word[0]] = refusing(r"\A--?[A-Za-z]")
    return spellers


def _through_variables(commands: list[Command], queries: Iterable[str]) -> Spellers:
    """The shell would put a variable's quotes into a query as they are."""
    used = {name for query in queries for name in _VARIABLE.findall(query)}
    spellers: Spellers = {}
    for command in commands:
        for assignment in command.assignments:
            if assignment.partition("=")[0] in used:
                spellers |= for_holes(assignment, refusing("'"))
    return spellers


def _patch_spellers(patch: str, depth: int, in_files: bool) -> Spellers:
    """Each line of a value needs the sign of the line that it begins in."""
    spellers: Spellers = {}
    for file in patches.files_in(patch):
        signs: Spellers = {}
        for line in filter(HOLE.search, file.lines):
            signs |= for_holes(line, replacing({"\n": "\n" + line[0]}))
        language = language_of_file(file.path) if in_files else None
        inner = spellers_for(file.new, language, depth + 1) if language else {}
        spellers |= nested(inner, signs)
    return spellers
