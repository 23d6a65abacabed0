"""Declares an identifier: a pattern proposes, a checksum and nearby words decide."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from importlib import import_module
from typing import Any, Literal

import re2
from propcache import cached_property

from coatcheck.errors import SetupError

_EDGE = "[^0-9A-Za-z]"  # unlike \b, this holds beside Hangul and underscores
_CHECKSUM_NAMES = {
    "mod97": "iso7064.mod_97_10",
    "mod11": "iso7064.mod_11_2",
    "bsn": "nl.bsn",
}


@dataclass(frozen=True)
class Recognizer:
    """One kind of identifier.

    pattern    RE2 syntax, so it runs in linear time. A group named `value` narrows what
               is hidden.
    context    Words, one of which stands nearby. A trailing `*` lets a word go on
               (`bsn*`); Korean words always may.
    check      Gets the matched value; a checksum, say.
    requires   With both context and check: must `all` of them hold, or `any`?
    unless     Words that, just before the match, make it something else, such as an
               order number.
    score      Of a bare match. Context and a passed check each add a tenth. Of two
               findings with one label in one place, the higher gives the reason.
    hint       A short pattern that every match holds. A long `pattern` takes time to
               compile, which a text without the hint is spared.
    """

    name: str
    label: str
    pattern: str
    context: Sequence[str] = ()
    check: Callable[[str], bool] | None = None
    requires: Literal["all", "any"] = "all"
    unless: Sequence[str] = ()
    examples: Sequence[str] = ()
    counterexamples: Sequence[str] = ()
    score: float = 0.8
    hint: str = ""

    @cached_property
    def needs_context(self) -> bool:
        return bool(self.context) and (self.requires == "all" or self.check is None)

    @property
    def expression(self) -> bytes:
        """Matches UTF-8 bytes, and only whole words."""
        value = f"(?P<value>{self.pattern})"
        if "(?P<value>" in self.pattern:
            value = f"(?:{self.pattern})"
        return f"(?:^|{_EDGE}){value}(?:$|{_EDGE})".encode()

    @cached_property
    def compiled(self) -> Any:
        options = re2.Options()
        options.log_errors = False
        try:
            return re2.compile(self.expression, options)
        except re2.error:
            raise SetupError(
                f"The pattern of recognizer {self.name!r} is not valid RE2, which has "
                "no look-arounds or back-references. Put what must stand nearby in "
                "`context`, or name a group `value`."
            ) from None

    @cached_property
    def compiled_hint(self) -> Any:
        return re2.compile(self.hint.encode())

    @cached_property
    def value_group(self) -> int:
        return int(self.compiled.groupindex[b"value"])


def words(listed: str) -> tuple[str, ...]:
    """The items of a list that commas set apart."""
    items = (" ".join(item.split()) for item in listed.split(","))
    return tuple(filter(None, items))


def digits(value: str) -> str:
    return "".join(filter(str.isdigit, value))


def stdnum_check(module: str) -> Callable[[str], bool]:
    """The check of a python-stdnum module, imported at its first candidate."""
    return lambda value: bool(import_module(f"stdnum.{module}").is_valid(value))


def named_checksum(name: str) -> Callable[[str], bool]:
    """The check of the python-stdnum module that `coatcheck.toml` names.

    A prefix such as `EMP-` need not be part of the checked number.
    """
    try:
        is_valid = import_module(f"stdnum.{_CHECKSUM_NAMES.get(name, name)}").is_valid
    except (ImportError, AttributeError):
        raise SetupError(
            f"Unknown checksum {name!r}. "
            "Name a python-stdnum module, such as luhn or nl.bsn."
        ) from None
    return lambda value: bool(is_valid(value) or is_valid(digits(value)))
