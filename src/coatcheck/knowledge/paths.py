"""Personal values in a file's path.

A source is how a reader finds the page again, and to the tagger many a folder (`ko`,
`fastapi`) is a name. So in a path a name counts only if the tagger is certain, or it is
a full one, or a part of a full one in the document.
"""

import re
from collections.abc import Iterable, Sequence

from coatcheck.detect import Finding

_SURE = 0.7
_CERTAIN = 0.97
_LANGUAGE_CODE = re.compile("[a-z]{2}")
_SUFFIX = re.compile(
    r"\.(?:mdx?|markdown|x?html?|te?xt|pdf|docx|hwpx?)$", re.IGNORECASE
)
_BETWEEN_WORDS = re.compile(r"_|(?<=[^\W\d])-(?=[^\W\d])")
_FULL_NAME = re.compile(r"\A(?:[^\W\d_]{2,}+(?:[ .-]++[^\W\d_]++)++|[가-힣]{3,4})\Z")
# Such as IoT, AWS Lambda and SageMaker.
_PRODUCT_CASE = re.compile(
    r"[a-z][A-Z]++\b|^[A-Z]{3,} [A-Z][a-z]|(?<!M[ac]c)[a-z]{3}[A-Z]"
)
_MANUAL = re.compile(
    r"\b(?:guide|manual|documentation|handbook|sdk|api)$", re.IGNORECASE
)
_WORD = re.compile(r"[^\W\d_]+")


def stem(source: str) -> str:
    """The path without its suffix, and with each folder on a line of its own."""
    return _SUFFIX.sub("", source).replace("/", "\n")


def as_words(source: str) -> str:
    """The path as the detector reads best, with every offset kept."""
    parts = stem(source).split("\n")
    return "\n".join(
        part if "@" in part else _BETWEEN_WORDS.sub(" ", part) for part in parts
    )


def name_words(text: str, findings: Iterable[Finding]) -> set[str]:
    """The words of the full names that were surely found in the text, case-folded."""
    words: set[str] = set()
    for finding in findings:
        name = text[finding.start : finding.end]
        if finding.label == "PERSON" and finding.score >= _SURE and _is_full_name(name):
            words.update(word.casefold() for word in _WORD.findall(name))
    return words


def believed(
    words: str, findings: Sequence[Finding], known_names: set[str]
) -> list[Finding]:
    """The findings in a path `as_words`, less the names that are in doubt."""
    names = known_names | name_words(words, findings)

    def is_a_name(finding: Finding) -> bool:
        value = words[finding.start : finding.end]
        if finding.score >= _CERTAIN and not _LANGUAGE_CODE.fullmatch(value):
            return True
        is_known = not names.isdisjoint(_WORD.findall(value.casefold()))
        return is_known and not _is_in_a_title(words, finding)

    return [each for each in findings if each.label != "PERSON" or is_a_name(each)]


def _is_full_name(name: str) -> bool:
    return _FULL_NAME.match(name) is not None and not _PRODUCT_CASE.search(name)


def _is_in_a_title(words: str, finding: Finding) -> bool:
    """A folder such as `acme-nova-developer-guide` is a manual's, and no person's."""
    end = words.find("\n", finding.end)
    return end > 0 and _MANUAL.search(words, finding.end, end) is not None
