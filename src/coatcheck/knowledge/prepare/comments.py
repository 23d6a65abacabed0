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
_OPENING = r"<!--|/[/*]+|\*+/?|#+|--+|;+|\"\"\"|'{3}"
_CLOSING = r"\*/|-->|\"\"\"|'{3}"
_SIGNS = re.compile(rf"^[ \t]*+(?:{_OPENING})|(?:{_CLOSING})[ \t]*+$", re.MULTILINE)


@lru_cache(maxsize=256)
def _lexer(language: str) -> Lexer | None:
    try:
        return get_lexer_by_name(language)
    except ClassNotFound:
        return None


def long_comments(code: str, language: str) -> Iterator[str]:
    """The text of each long comment. Those on neighbouring lines count as one."""
    lexer = _lexer(language)
    if not lexer or len(code) > _LONGEST_CODE:
        return
    tokens = ((kind, text) for kind, text in lexer.get_tokens(code) if text.strip())
    for is_comment, run in groupby(tokens, lambda token: _is_comment(token[0])):
        if not is_comment:
            continue
        written = "\n".join(text for _, text in run)
        comment = clean(_SIGNS.sub("", written))
        if len(comment.encode()) >= _SHORTEST:
            yield comment


def _is_comment(kind: Any) -> bool:
    if kind in (Comment.Preproc, Comment.PreprocFile):
        return False
    return kind in Comment or kind in String.Doc
