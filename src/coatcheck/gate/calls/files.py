"""Tells which parts of a call only write to a file on the client's machine."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from coatcheck.gate.calls.arguments import Argument, Call
from coatcheck.gate.commands import patches
from coatcheck.gate.commands.command import Command
from coatcheck.gate.commands.languages import (
    PATCH_PROGRAMS,
    Language,
    expressions_of,
    printed_by,
    texts_in,
)
from coatcheck.gate.commands.patterns import edits_by_sed

_EDITS = frozenset("write edit editor replace patch save append insert diff".split())
_CHANGES = frozenset("create update modify put overwrite".split())
_FILES = frozenset("file files config configuration env settings".split())
_PATH = re.compile(r"\A(?:.+ )?(?:file ?)?(?:path|file|file ?name)|name")
_OLD = re.compile(
    r"(?:old|original|search|find|before)(?: ?(?:str|string|text))?|old .+"
)
_NEW = re.compile(r"(?:new|replace|replacement|after)(?: ?(?:str|string|text))?|new .+")
_CONTENT = re.compile(r"\A(?:.+ )?(?:contents?|text|data|body|lines?|code|edit|input)")
_REMARK = re.compile(
    r"command|type|mode|encoding|description|explanation|instructions?|reason|cwd|workdir"
    r"|cell .+|edit mode"
)
_NOT_LOCAL = re.compile(r"[/\\]{2}|[^/\\]{2,}:|/(?:dev|proc)/|.*\$", re.DOTALL)


class FileEdit(NamedTuple):
    path: str  # empty if the tool has only one file
    new: str
    old: str = ""  # the edit fails unless the file holds this


def file_edits(call: Call) -> list[FileEdit]:
    edits = [*_by_a_tool(call)]
    runs_here = all(map(_runs_its_scripts_here, call.commands))
    for command in call.commands if runs_here else ():
        if not (command.piped_to or command.is_substituted):
            edits += _by_a_command(command)
    return [edit for edit in edits if not _NOT_LOCAL.match(edit.path)]


def _runs_its_scripts_here(command: Command) -> bool:
    """`kubectl exec` and its like run theirs on another machine."""
    if command.program in ("sh", "bash", "zsh", "dash"):
        return True
    texts = texts_in(command, in_files=False)
    return all(language is not Language.SHELL for _, language in texts)


def _by_a_tool(call: Call) -> Iterator[FileEdit]:
    """A tool that takes anything else, such as a bucket, is no editor."""
    words = call.tool.words
    has_files = not _FILES.isdisjoint(words)
    if _EDITS.isdisjoint(words) and not (has_files and words & _CHANGES):
        return
    by_role: dict[str, list[Argument]] = {}
    for argument in call.arguments:
        by_role.setdefault(_role_of(argument, has_files), []).append(argument)
    if "other" in by_role:
        return
    paths = {each.holder: each.text for each in by_role.get("path", ())}
    first_path = next(iter(paths.values()), "")
    replaces = all(each.text != "insert" for each in by_role.get("remark", ()))
    olds = {each.holder: each.text for each in by_role.get("old", ()) if replaces}
    for argument in by_role.get("patch", ()):
        yield from _by_a_patch(argument.text, first_path)
    for holder, old in olds.items():
        yield FileEdit(paths.get(holder, first_path), "", old)
    for role in ("new", "content"):
        for argument in by_role.get(role, ()):
            path = paths.get(argument.holder, first_path)
            old = olds.get(argument.holder, "") if role == "new" else ""
            if path or old or has_files:
                yield FileEdit(path, argument.text, old)


def _role_of(argument: Argument, has_files: bool) -> str:
    key = " ".join(argument.key_words)
    if argument.language is Language.PATCH:
        return "patch"
    if _PATH.fullmatch(key) and (has_files or key != "name"):
        return "path"
    roles = {"old": _OLD, "new": _NEW, "content": _CONTENT, "remark": _REMARK}
    return next((role for role in roles if roles[role].fullmatch(key)), "other")


def _by_a_patch(patch: str, path: str = "") -> Iterator[FileEdit]:
    for file in patches.files_in(patch, path):
        yield FileEdit(file.path, file.new, file.old)


def _by_a_command(command: Command) -> Iterator[FileEdit]:
    program = command.program
    files = [path for path in command.outputs if path != "/dev/null"]
    if program in PATCH_PROGRAMS or command.words[:2] == ["git", "apply"]:
        for patch in [command.stdin, *command.arguments]:
            yield from _by_a_patch(patch)
    elif program == "sed" and command.has_flag("i", "in-place"):
        for script in expressions_of(command):
            for old, new in edits_by_sed(script):
                yield FileEdit(command.arguments[-1], new, old)
    elif program in ("echo", "printf") and len(files) == 1:
        yield FileEdit(files[0], printed_by(command))
    elif program in ("cat", "tee"):
        files += command.operands if program == "tee" else ()
        if len(files) == 1:
            yield FileEdit(files[0], command.stdin)
