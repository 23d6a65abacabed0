"""In code and stack traces, class and namespace names are not people."""

import re

from coatcheck.detect.dictionary import is_made_of_words, is_ordinary_word

_REACH = 48
_MODIFIERS = "export|public|private|default|abstract|final|async|data"
_DECLARATIONS = (
    "class|interface|struct|enum|def|function|func|fun|const|let|var|val|namespace"
    "|package|import|using"
)
_RELATIONS = "extends|implements|instanceof|typeof"
_KEYWORD_ENDINGS = tuple(
    f"{keyword} " for keyword in f"{_DECLARATIONS}|{_RELATIONS}|new".split("|")
)
_KEYWORD_BEFORE = re.compile(
    rf"(?:^|\n)[ \t]*(?:(?:{_MODIFIERS}) )*(?:{_DECLARATIONS}) $"
    rf"|(?:[=(] ?|throw |return )new $|(?:{_RELATIONS}) $"
)
_MEMBER_ENDINGS = tuple(".:>$</")
_MEMBER_BEFORE = re.compile(r"[a-z)\]]\.[a-z]\w*\.$|::$|->$|[$<]/?$|[a-z]{2}\.$")
_ATTACHMENTS = "pdf|docx?|xlsx?|pptx?|hwpx?|jpe?g|png|heic|zip|csv|txt|eml|vcf"
_MEMBER_AFTER = re.compile(
    rf"\.(?!(?:{_ATTACHMENTS})\b)[A-Za-z_]\w*(?:[.(:\[<]|\)|;)"
    r"|\(\)|::|\([a-z_'\"][\w'\"]*[,)=.]"
    r"|\.(?:java|py|jsx?|tsx?|kt|go|rb|cs|class|jar)\b"
)
_CAMEL_CASE = re.compile(r"[a-z]{2,}(?:[A-Z][a-z]+)+")
_DOT_AND_LETTER = re.compile(r"\.[a-z]")


def is_code(text: str, start: int, end: int) -> bool:
    """Whether the single word at `text[start:end]` is used as an identifier."""
    word = text[start:end]
    if not word.isascii() or " " in word:
        return False
    before = text[max(start - _REACH, 0) : start]
    if _MEMBER_AFTER.match(text, end, end + _REACH) or _ends_in_keyword(before):
        return True
    if _CAMEL_CASE.fullmatch(word) and is_made_of_words(word):
        return True
    is_between_dots = before.endswith(".") and _DOT_AND_LETTER.match(text, end)
    if is_between_dots and is_ordinary_word(word):
        return True
    return _is_member(before, text[end : end + 1])


def _ends_in_keyword(before: str) -> bool:
    if not before.removesuffix("\n").endswith(_KEYWORD_ENDINGS):
        return False
    return _KEYWORD_BEFORE.search(before) is not None


def _is_member(before: str, next_character: str) -> bool:
    if not before.removesuffix("\n").endswith(_MEMBER_ENDINGS):
        return False
    owner = _MEMBER_BEFORE.search(before)
    if not owner:
        return False
    # "thanks.Anna" lacks a space, but "shop.models.Anna" is a class.
    may_lack_a_space = len(owner[0]) == 3
    return not may_lack_a_space or next_character in ("(", ")", ";")
