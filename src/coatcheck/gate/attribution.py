"""Tells which of a scope's values its subject gave as their own."""

from collections.abc import Iterator

from ahocorasick_rs import AhoCorasick

from coatcheck.gate.mapping import Mapping
from coatcheck.text import normalised
from coatcheck.vault import Entry


def subjects_values(mapping: Mapping, text: str, name: str) -> Iterator[Entry]:
    """The scope's values in a text of the subject's, readable or masked, except names.

    A line with another name and another address introduces somebody else, so none of
    its values counts.
    """
    entries = mapping.index.entries.copy()
    by_form = [(token, entry) for token, entry in entries.items()]
    by_form += [(entry.value, entry) for entry in entries.values() if entry.value]
    search = AhoCorasick([form for form, _ in by_form])
    theirs = set(map(normalised, [*mapping.subjects, *mapping.index.attributed, name]))
    for line in text.splitlines():
        matches = search.find_matches_as_indexes(line, overlapping=True)
        found = [by_form[index][1] for index, _, _ in matches]
        found = [entry for entry in found if entry.kind == "open"]
        others = {each.label for each in found if normalised(each.value) not in theirs}
        if not {"PERSON", "EMAIL"} <= others:
            yield from (entry for entry in found if entry.label != "PERSON")
