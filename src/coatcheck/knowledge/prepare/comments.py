"""Long comments in code, which often explain more than the page around them."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import groupby
from typing import Any

from pygments.lexer import Lexer
from pygments.lexers import get_lexer_by_name
from pygments.token import Comment, String
from pygments.util import ClassNotFound

from coatcheck.formats import clean

_SHORTEST = 100  # bytes, so that Korean needs fewer letters
_LONGEST_CODE = 20_000  # some lexers are slow on more
_SIGNS = re.compile(
    r"""^[ \t]*(?:<!--|/[/*]+|\*+/?|#+|--+|;+|\"\"\"|''')|(?:\*/|-->|\"\"\"|''')[ \t]*$""",
    re.MULTILINE,
)


@lru_cache(maxsize=256)
def _lexer(language: str) -> Lexer | None:
    try:
        return get_lexer_by_name(language)
    except ClassNotFound:
        return None


def long_comments(code: str, language: str) -> Iterator[str]:
    """Comments on neighbouring lines count as one."""
    if len(code) > _LONGEST_CODE or not (lexer := _lexer(language)):
        return
    tokens = ((kind, text) for kind, text in lexer.get_tokens(code) if text.strip())
    for is_comment, run in groupby(tokens, lambda token: _is_comment(token[0])):
        text = (
            clean(_SIGNS.sub("", "\n".join(text for _, text in run)))
            if is_comment
            else ""
        )
        if len(text.encode()) >= _SHORTEST:
            yield text


def _is_comment(kind: Any) -> bool:
    return kind in String.Doc or (
        kind in Comment and kind not in (Comment.Preproc, Comment.PreprocFile)
    )
