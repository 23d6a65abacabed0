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
    r"""
    \A \s*+ (?P<fence> --- | \+\+\+ ) [ \t]*+ \n
    (?=
        (?: [ \t]*+ (?: \# .*+ )? \n ){0,50}+             # blank lines and comments
        (?: [ \t]*+ ["'\w$] [^\n:=]{0,60}+ [:=] | (?P=fence) )   # a key, or the end
    )
    """,
    re.VERBOSE,
)
_CLOSING = {
    "---": re.compile(r"^(?:---|\.\.\.)[ \t]*+$", re.MULTILINE),
    "+++": re.compile(r"^\+\+\+[ \t]*+$", re.MULTILINE),
}
# With a base loader every scalar stays as written: `1.10`, `no`.
_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)


def split(text: str) -> tuple[Metadata, str]:
    """The front matter, which may be empty, and the text after it."""
    opening = _OPENING.match(text)
    if not opening:
        return {}, text
    closing = _CLOSING[opening["fence"]].search(text, opening.end())
    if not closing:
        return {}, text
    tree = _parsed(text[opening.end() : closing.start()], opening["fence"])
    if tree and not isinstance(tree, dict):  # prose between two rules
        return {}, text
    return _flattened(tree or {}), text[closing.end() :]


def _parsed(written: str, fence: str) -> object:
    if len(written) > _LONGEST:
        raise _too_large()
    try:
        if fence == "+++":
            return tomllib.loads(written)
        return yaml.load(written.expandtabs(2), _LOADER)
    except (yaml.YAMLError, tomllib.TOMLDecodeError) as error:
        mark = getattr(error, "problem_mark", None)
        place = f" at line {mark.line + 2}" if mark else ""
        raise InputError(
            f"Broken front matter{place}. Put quotes around a value that holds a colon."
        ) from None


def _flattened(tree: object) -> Metadata:
    metadata: Metadata = {}
    size = 0
    for name, value, in_list in _leaves(tree, "", in_list=False):
        size += len(name) + len(value) + 1  # aliases can make a small text very large
        if size > 2 * _LONGEST:
            raise _too_large()
        if not value:
            continue
        earlier = metadata.setdefault(name, [])
        if in_list and isinstance(earlier, list):
            earlier.append(value)
        else:
            metadata[name] = value
    return metadata


def _leaves(
    value: object, name: str, *, in_list: bool
) -> Iterator[tuple[str, str, bool]]:
    """Each scalar's dotted name, its text, and whether it stands in a list."""
    if isinstance(value, dict) and value:
        prefix = f"{name}." if name else ""
        for key, each in value.items():
            yield from _leaves(each, f"{prefix}{key}", in_list=in_list)
    elif isinstance(value, list) and value:
        for each in value:
            yield from _leaves(each, name, in_list=True)
    else:
        yield clean(name), clean(_spelled(value)), in_list


def _spelled(value: object) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if value in ([], {}):
        return ""
    return str(value)


def _too_large() -> TooLargeError:
    return TooLargeError(
        f"The front matter is too large: over {_LONGEST:,} characters. Shorten it."
    )
