"""Writes each value of a call as its place needs it: in a format, or with escapes."""

from urllib.parse import quote

from propcache import cached_property

from coatcheck.gate.calls import network
from coatcheck.gate.calls.arguments import Argument, Call
from coatcheck.gate.calls.formats import fitted
from coatcheck.gate.calls.opening import Opened, as_field, as_spelt, as_written
from coatcheck.gate.calls.origins import Origins
from coatcheck.gate.calls.returning import Returning
from coatcheck.gate.commands.languages import Language, language_of_file
from coatcheck.gate.commands.quoting import spellers_for, spellers_within
from coatcheck.gate.commands.spelling import (
    HOLE,
    Spellers,
    Spelling,
    is_escaped_for,
    unchanged,
)


class UnfitError(Exception):
    """The value cannot be written as a strict schema demands."""


class Writer:
    def __init__(self, call: Call, returning: Returning, origins: Origins) -> None:
        self._call = call
        self._returning = returning
        self._origins = origins

    def opened(self, argument: Argument) -> list[Opened]:
        """Raises UnquotableError and UnfitError."""
        return [
            self._opened(argument, match.start())
            for match in HOLE.finditer(argument.text)
        ]

    def _opened(self, argument: Argument, offset: int) -> Opened:
        hole = argument.text[offset]
        place, entry = self._call.places[hole], self._call.entries[hole]
        spelling = Spelling(entry.value)
        is_in_url = self._needs_percent_encoding(hole)
        if is_in_url:
            encoded = Spelling(quote(entry.value, safe="@"))
            spelling = self._spellers.get(hole, unchanged)(encoded)
        elif hole in self._spellers:
            spelling = self._spelling(hole, argument.text[max(offset - 20, 0) : offset])
        if argument.speller:
            return as_spelt(place, entry, argument.speller(spelling), 0)
        if is_in_url or hole in self._spellers:
            return as_spelt(place, entry, spelling, argument.depth)
        if not place.json_value:
            return as_written(place, entry)
        tool = self._call.tool
        order = self._origins.order_of_date(place.token, entry)
        value = fitted(entry, place.token, tool.fields, place.json_value.key, order)
        if tool.is_strict and not value.fits:
            raise UnfitError(place.json_value.key)
        return as_field(place, entry, value)

    def _needs_percent_encoding(self, hole: str) -> bool:
        """In a local URL that the model composed. Any other is as the user gave it."""
        place = self._call.places[hole]
        if place.link is None or not network.stays_local(place.link):
            return False
        known = self._origins.lines_with(place.token)
        return not any(place.link in line.text for line in known)

    def _spelling(self, hole: str, before: str) -> Spelling:
        entry = self._call.entries[hole]
        given = Spelling(entry.value)
        stands_as_it_stood = self._returning.stands_as_it_stood(hole, before)
        if stands_as_it_stood and self._returning.is_in_a_file(hole):
            return self._spellers_around_files.get(hole, unchanged)(given)
        speller = self._spellers[hole]
        may_be_escaped = stands_as_it_stood or entry.label == "PERSON"
        if may_be_escaped and is_escaped_for(speller, entry.value):
            return given
        return speller(given)

    @cached_property
    def _spellers(self) -> Spellers:
        spellers = spellers_within(self._call.programs)
        paths = {edit.new: edit.path for edit in self._returning.edits}
        for argument in self._call.arguments:
            language = argument.language or language_of_file(
                paths.get(argument.text, "")
            )
            if language and argument.holes:
                spellers |= spellers_for(argument.text, language)
        return spellers

    @cached_property
    def _spellers_around_files(self) -> Spellers:
        """For the commands that write a file, but not for the file's own language."""
        spellers = spellers_within(self._call.programs, in_files=False)
        for argument in self._call.arguments:
            language = argument.language
            if language in (Language.SHELL, Language.PATCH) and argument.holes:
                spellers |= spellers_for(argument.text, language, in_files=False)
        return spellers
