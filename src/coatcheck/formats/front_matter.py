"""YAML or TOML at the top of a Markdown file, as flat metadata."""

import re
import tomllib
from collections.abc import Iterator

import yaml

from coatcheck.errors import InputError, TooLargeError
from coatcheck.formats.cleaning import clean
from coatcheck.formats.document import Metadata

_LONGEST = 16_000
_OPENING = re.compile(
    r"""\s*(---|\+\+\+)[ \t]*\n(?=(?:[ \t]*(?:#.*)?\n){0,50}+(?:[ \t]*["'\w$][^\n:=]{0,60}[:=]|\1))"""
)
_CLOSING = {
    "---": re.compile(r"^(?:---|\.\.\.)[ \t]*$", re.M),
    "+++": re.compile(r"^\+\+\+[ \t]*$", re.M),
}
_LOADER = getattr(
    yaml, "CBaseLoader", yaml.BaseLoader
)  # every scalar stays as written: `1.10`, `no`


def split(text: str) -> tuple[Metadata, str]:
    opening = _OPENING.match(text)
    closing = _CLOSING[opening[1]].search(text, opening.end()) if opening else None
    if not (opening and closing):
        return {}, text
    written = text[opening.end() : closing.start()]
    if len(written) > _LONGEST:
        raise _too_large()
    try:
        tree = (
            yaml.load(written.expandtabs(2), _LOADER)
            if opening[1] == "---"
            else tomllib.loads(written)
        )
    except (yaml.YAMLError, tomllib.TOMLDecodeError) as error:
        mark = getattr(error, "problem_mark", None)
        place = f" at line {mark.line + 2}" if mark else ""
        raise InputError(
            f"Broken front matter{place}. Put quotes around a value that holds a colon."
        ) from None
    if tree and not isinstance(tree, dict):  # prose between two rules
        return {}, text
    return _flattened(tree or {}), text[closing.end() :]


def _flattened(tree: object) -> Metadata:
    metadata: Metadata = {}
    size = 0
    for name, value, in_list in _leaves(tree, "", in_list=False):
        size += len(name) + len(value) + 1  # aliases can make a small text very large
        if size > 2 * _LONGEST:
            raise _too_large()
        if (
            value
            and in_list
            and isinstance(values := metadata.setdefault(name, []), list)
        ):
            values.append(value)
        elif value:
            metadata[name] = value
    return metadata


def _leaves(
    value: object, name: str, *, in_list: bool
) -> Iterator[tuple[str, str, bool]]:
    if isinstance(value, dict) and value:
        for key, each in value.items():
            yield from _leaves(
                each, f"{name}.{key}" if name else str(key), in_list=in_list
            )
    elif isinstance(value, list) and value:
        for each in value:
            yield from _leaves(each, name, in_list=True)
    else:
        written = (
            str(value).lower()
            if isinstance(value, bool)
            else ""
            if value in ([], {})
            else str(value)
        )
        yield clean(name), clean(written), in_list


def _too_large() -> TooLargeError:
    return TooLargeError(
        f"The front matter is too large: over {_LONGEST:,} characters. Shorten it."
    )
