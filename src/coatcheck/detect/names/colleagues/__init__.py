"""Names in a team's notes and chat: "Kiran reviewed", "check with Jackson", 지원이가.

Beside code, the tagger takes a lone name for a product. What is said of it tells.
"""

from collections.abc import Sequence
from operator import attrgetter

from coatcheck.detect.findings import Finding, merged, touches
from coatcheck.detect.names.colleagues import english, korean, notes
from coatcheck.detect.reading import Reading

_REASON = "what is said of it"


def colleagues_in(reading: Reading, found: Sequence[Finding]) -> list[Finding]:
    """Those that were not `found` already, or only as a place."""
    text = reading.text
    spans = [*english.names_in(reading), *korean.names_in(text), *notes.names_in(text)]
    people = [each for each in found if each.label == "PERSON"]
    spans += notes.like_those_found(text, sorted(people, key=attrgetter("start")))
    if not spans:
        return []
    others = merged(each for each in found if each.label != "LOCATION")
    taken = [(each.start, each.end) for each in others]
    new = sorted({span for span in spans if not touches(taken, *span)})
    return [Finding(*span, "PERSON", 0.7, _REASON) for span in new]
