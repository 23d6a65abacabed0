"""Tells the language of a text, and of the texts that a command passes on."""

import re
from collections.abc import Iterator
from enum import Enum, auto

from coatcheck.gate.commands.command import Command, file_name, program_name
from coatcheck.gate.commands.sql import BACKSLASH_DIALECT, is_sql, starts_as_sql


class Language(Enum):
    SHELL = auto()
    POWERSHELL = auto()
    SQL = auto()
    MYSQL = auto()  # and the other dialects in which a backslash escapes
    CODE = auto()  # Python, JavaScript, JSON
    PERL = auto()  # and the others that read variables in strings
    SED = auto()
    EXTENDED_SED = auto()
    PATTERN = auto()
    EXTENDED_PATTERN = auto()
    PRINTF = auto()
    ECHO = auto()  # with -e
    PATCH = auto()


def _each(language: Language, names: str) -> dict[str, Language]:
    return dict.fromkeys(names.split(), language)


SQL_DIALECTS = (Language.SQL, Language.MYSQL)
PATCH_PROGRAMS = ("apply_patch", "applypatch", "patch")

# Programs, which are also the names of Markdown's code blocks and of tools.
BY_NAME = {
    **_each(Language.SHELL, "sh bash zsh dash ksh ash shell console terminal su ssh"),
    **_each(Language.POWERSHELL, "powershell pwsh"),
    **_each(Language.SQL, "sql sqlite sqlite3 psql postgres postgresql duckdb sqlcmd"),
    **_each(Language.MYSQL, "mysql mariadb snowflake clickhouse bigquery"),
    **_each(Language.CODE, "python node javascript js deno bun mongosh"),
    **_each(Language.PERL, "perl ruby php"),
}
_BY_EXTENSION = {"sql": Language.SQL, "sh": Language.SHELL, "bash": Language.SHELL}
_START_A_SHELL = ("flock", "runuser", "script", "sg")  # for the text after -c
_SCRIPT_OPTION = re.compile(r"-[a-z]{0,4}[cer]|--eval|-[Cc]ommand")
_BEFORE_A_VALUE = re.compile(r"[\w\-]++=|-[ce](?=[A-Za-z]++\s)")
_JSON = re.compile(r'\s*+(?:\[\s*+)?[\[{]\s*+"')
_PATCH = re.compile(r"\s*+(?:\*\*\* Begin Patch|diff --git |--- [^\n]++\n\+\+\+ )")
_MOST_WORDS_BEFORE = 20  # an interpreter, as in `docker exec -i db psql`
_GREPS = ("grep", "egrep", "rg")
_OPTIONS_WITH_A_NUMBER = ("-A", "-B", "-C", "-m")


def language_of_file(path: str) -> Language | None:
    return _BY_EXTENSION.get(file_name(path).rpartition(".")[2].lower())


def evident_language(text: str, hint: str = "") -> Language | None:
    """That of a text of which nothing else is known. `hint` may name a dialect."""
    if _PATCH.match(text):
        return Language.PATCH
    return sql_dialect(hint) if is_sql(text) else None


def sql_dialect(hint: str) -> Language:
    return Language.MYSQL if BACKSLASH_DIALECT.search(hint) else Language.SQL


def texts_in(
    command: Command, *, in_files: bool = True
) -> Iterator[tuple[str, Language]]:
    """What other programs will read as code. Where a text comes twice, the language
    that is read last comes first. What goes into files counts if `in_files`."""
    if in_files or command.program not in ("cat", "tee", "echo", "printf"):
        yield from _passed_on(command)
    if command.program == "printf" and command.arguments:
        yield command.arguments[0], Language.PRINTF
    elif command.program == "echo":
        if command.arguments[:1] in (["-e"], ["-ne"], ["-en"]):
            yield printed_by(command), Language.ECHO
    elif command.program == "sed":
        is_extended = command.has_flag("Er", "regexp-extended")
        language = Language.EXTENDED_SED if is_extended else Language.SED
        yield from ((script, language) for script in expressions_of(command))
    elif command.program in _GREPS:
        yield from _patterns(command)
    elif command.program in ("eval", "watch"):
        yield " ".join(command.arguments), Language.SHELL
    elif command.program == "trap":
        yield from ((script, Language.SHELL) for script in command.operands[:1])
    elif command.program == "alias":
        scripts = (word.partition("=")[2] for word in command.operands)
        yield from ((script, Language.SHELL) for script in scripts)
    elif command.program == "ssh":
        yield from ((word, Language.SHELL) for word in _remote_command(command))
    else:
        yield from _scripts_among(command.words)


def expressions_of(command: Command) -> list[str]:
    """The scripts of sed, or the patterns of grep."""
    pairs = list(zip(["", *command.arguments], command.arguments, strict=False))
    named = [word for option, word in pairs if option in ("-e", "--expression")]
    for option, word in pairs:
        if word and not word.startswith("-") and option not in _OPTIONS_WITH_A_NUMBER:
            return named or [word]
    return named


def printed_by(command: Command) -> str:
    """The output of echo or printf, with its escapes as they were written."""
    if command.program == "echo":
        return " ".join(command.operands)
    template, *values = command.arguments or [""]
    pieces = template.split("%s")
    filled = [piece + value for piece, value in zip(pieces, values, strict=False)]
    return "".join([*filled, *pieces[len(filled) :], *values[len(filled) :]])


def _scripts_among(words: list[str]) -> Iterator[tuple[str, Language]]:
    """The interpreter may stand anywhere, as after `docker exec` or `find -exec`."""
    interpreter = None
    for previous, word in zip(["", *words], words, strict=False):
        option = _BEFORE_A_VALUE.match(word)
        text = word[option.end() :] if option else word
        is_a_query = interpreter in SQL_DIALECTS and starts_as_sql(text)
        if interpreter and is_a_query and " " in text:
            yield text, interpreter
        elif interpreter and _SCRIPT_OPTION.fullmatch(previous):
            yield word, interpreter
        elif _JSON.match(text) or _is_a_filter(words[0], word):
            yield text, Language.CODE
        elif language := evident_language(text):
            yield text, language
        elif interpreter is None and word in _START_A_SHELL:
            interpreter = Language.SHELL
        elif interpreter not in SQL_DIALECTS:
            interpreter = BY_NAME.get(program_name(word), interpreter)


def _is_a_filter(program: str, word: str) -> bool:
    """Is it the script of awk or jq, with a string in it?"""
    return program_name(program) in ("awk", "gawk", "jq", "yq") and '"' in word


def _remote_command(command: Command) -> list[str]:
    """ssh joins the words after the host, and a shell reads them again."""
    words = command.arguments
    for index, word in enumerate(words):
        previous = words[index - 1] if index else ""
        if not word.startswith("-") and not re.fullmatch("-[ilopFJLRD]", previous):
            return [" ".join(words[index + 1 :])]
    return []


def _patterns(command: Command) -> Iterator[tuple[str, Language]]:
    if command.has_flag("F", "fixed-strings"):
        return
    is_extended = command.program != "grep" or command.has_flag("EP", "extended-regexp")
    for pattern in expressions_of(command):
        yield pattern, Language.EXTENDED_PATTERN if is_extended else Language.PATTERN


def _passed_on(command: Command) -> Iterator[tuple[str, Language]]:
    """What the command reads from a here-document, or prints."""
    if command.stdin and (language := _language_of_input(command)):
        yield command.stdin, language
    if command.program in ("echo", "printf"):
        printed = printed_by(command)
        if language := _language_of_output(command, printed):
            yield printed, language


def _language_of_input(command: Command) -> Language | None:
    if command.program in PATCH_PROGRAMS:
        return Language.PATCH
    if command.program in ("cat", "tee"):
        return _language_of_output(command, command.stdin)
    return _language_read_by(command) or _language_of_data(command.stdin)


def _language_of_output(command: Command, text: str) -> Language | None:
    if command.piped_to and (language := _language_read_by(command.piped_to)):
        return language
    files = command.outputs + (command.operands if command.program == "tee" else [])
    by_file = map(language_of_file, files)
    return next(filter(None, by_file), None) or _language_of_data(text)


def _language_read_by(command: Command) -> Language | None:
    """An interpreter that was given a script reads data from its input."""
    for index, word in enumerate(command.words[:_MOST_WORDS_BEFORE]):
        language = BY_NAME.get(program_name(word))
        if language is None:
            continue
        rest = command.words[index + 1 :]
        if language in SQL_DIALECTS or "-" in rest or "-s" in rest:
            return language
        operands = [each for each in rest if not each.startswith("-")]
        if word != "ssh":
            return None if operands else language
        if len(operands) == 1:
            return language
    return None


def _language_of_data(text: str) -> Language | None:
    return Language.CODE if _JSON.match(text) else evident_language(text)
