"""English names that stand for a household or its property, which the tagger takes for
a firm's: "the Hendersons", "the Okafor family", "the Harold Winslade Estate"."""

import re
from collections.abc import Iterator

from coatcheck.cancellation import cancellable
from coatcheck.detect.dictionary import is_ambiguous_as_name
from coatcheck.detect.findings import Finding
from coatcheck.detect.ordinary.lists import has_known_name, is_listed

_REASON = "a family's name"
_AFTER_THE = re.compile(
    r"he (?<=[tT]he )(?<![A-Za-z]....)(?:(?P<plural>[A-Z][a-z]{2,20})s"
    r"(?=[.,!?']|\Z| (?:are|were|have|had|owe|next|on|for|and|will|[a-z]{2,9}ed)\b)"
    r"|(?P<family>[A-Z][a-z]{2,20}) (?:family|household)\b(?! of)"
    r"|(?P<owner>[A-Z][a-z]{2,20} [A-Z][a-z]{2,20}) (?:Family )?(?:Trust|Estate)\b)"
)
# A team, a dynasty or a show has such a name too, so these must be said of it.
_AT_HOME = re.compile(
    r"\b(?:tenants?|neighbou?rs?|next door|rent|owes?|evicted|divorced?|dinner|baby"
    r"|on holiday|on vacation|mov(?:ing|ed) out|mortgage|our clients?|our guests?)\b"
)
_REACH = 60


def families_in(text: str, lower: str) -> Iterator[Finding]:
    for match in cancellable(_AFTER_THE.finditer(text)):
        part = match.lastgroup or ""
        name = match[part].lower()
        if part == "owner":
            given, surname = name.split()
            is_one = has_known_name(given) and _may_be_a_surname(surname)
        else:
            start = max(match.start() - _REACH, 0)
            is_at_home = _AT_HOME.search(lower, start, match.end() + _REACH) is not None
            is_one = is_at_home and _may_be_a_surname(name)
        if is_one:
            yield Finding(*match.span(part), "PERSON", 0.7, _REASON)


def _may_be_a_surname(word: str) -> bool:
    if is_listed(word, "products"):
        return False
    is_a_word = is_ambiguous_as_name(word) or is_ambiguous_as_name(f"{word}s")
    return has_known_name(word) or not is_a_word
