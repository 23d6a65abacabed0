"""The edit that puts a value in its token's place."""

from typing import NamedTuple

from coatcheck.gate.calls.formats import Fitted
from coatcheck.gate.commands.spelling import Spelling
from coatcheck.gate.edits import Edit
from coatcheck.gate.places import Place
from coatcheck.text import escape
from coatcheck.vault import Entry


class Opened(NamedTuple):
    edit: Edit
    entry: Entry  # with the value as the client gets it, and may send it back
    is_respelt: bool = False


def as_written(place: Place, entry: Entry) -> Opened:
    particle = escape(place.particle, place.json_depth)
    text = entry.written(place.json_depth) + particle
    return Opened(Edit(place.start, place.end, text), entry)


def as_given(place: Place, entry: Entry) -> Opened:
    """A token that was a JSON number turns into one again."""
    return as_field(place, entry, Fitted(entry.value, entry.is_number))


def as_field(place: Place, entry: Entry, value: Fitted) -> Opened:
    """A number takes the place of a JSON string that holds only its token."""
    is_respelt = value.text != entry.value
    if is_respelt:
        entry = entry._replace(value=value.text, spelling="")
    edit = as_written(place, entry).edit
    if value.is_number and place.json_value:
        _, start, end = place.json_value
        edit = Edit(start, end, value.text)
    return Opened(edit, entry, is_respelt)


def as_spelt(place: Place, entry: Entry, spelling: Spelling, depth: int) -> Opened:
    """For a token in a command, which stands inside `depth` JSON strings."""
    edit = Edit(place.start, place.end, escape(spelling.text + place.particle, depth))
    is_respelt = spelling.value != entry.value
    return Opened(edit, entry._replace(value=spelling.value), is_respelt)
