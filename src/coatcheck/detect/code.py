"""In code and stack traces, class and namespace names are not people."""

import re

from coatcheck.detect.dictionary import is_made_of_words, is_ordinary_word

_KEYWORD_BEFORE = re.compile(
    r"(?:^|\n)[ \t]*(?:(?:export|public|private|default|abstract|final|async|data) )*"
    r"(?:class|interface|struct|enum|def|function|func|fun|const|let|var|val|namespace|package|import|using) $"
    r"|(?:[=(] ?|throw |return )new $|(?:extends|implements|instanceof|typeof) $"
)
_MEMBER_BEFORE = re.compile(r"[a-z)\]]\.[a-z]\w*\.$|::$|->$|[$<]/?$|[a-z]{2}\.$")
_MEMBER_AFTER = re.compile(
    r"\.(?!(?:pdf|docx?|xlsx?|pptx?|hwpx?|jpe?g|png|heic|zip|csv|txt|eml|vcf)\b)[A-Za-z_]\w*(?:[.(:\[<]|\)|;)"
    r"|\(\)|::|\([a-z_'\"][\w'\"]*[,)=.]|\.(?:java|py|jsx?|tsx?|kt|go|rb|cs|class|jar)\b"
)


def is_code(text: str, start: int, end: int) -> bool:
    """Is this single word used as an identifier?"""
    if not (word := text[start:end]).isascii() or " " in word:
        return False
    before = text[max(start - 48, 0) : start]
    if _MEMBER_AFTER.match(text, end, end + 48) or _KEYWORD_BEFORE.search(before):
        return True
    if re.fullmatch(r"[a-z]{2,}(?:[A-Z][a-z]+)+", word) and is_made_of_words(word):
        return True
    if (
        before.endswith(".")
        and re.match(r"\.[a-z]", text[end : end + 2])
        and is_ordinary_word(word)
    ):
        return True
    member = _MEMBER_BEFORE.search(before)
    # "thanks.Anna" is a missing space, but "shop.models.Anna" is a class.
    return member is not None and (
        len(member[0]) != 3 or text[end : end + 1] in ("(", ")", ";")
    )
