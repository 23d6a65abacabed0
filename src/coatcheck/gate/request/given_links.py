"""Notes the URLs that came with values in them, since only those may get them back."""

from coatcheck.gate import tokens
from coatcheck.gate.links import may_hold_link
from coatcheck.gate.mapping import Change
from coatcheck.gate.places import places_in
from coatcheck.gate.request.cache import ScanCache


def allow_given_links(text: str, masked: str, change: Change, cache: ScanCache) -> None:
    """A URL that came with a token in it is left out. Otherwise typing one would be a
    way to send a value to any host."""
    if not _has_token_in_link(masked, cache):
        return
    typed = {place.token for place in places_in(text, change.tokens_in)}
    for place in places_in(masked, change.tokens_in):
        if place.link and not any(token in place.link for token in typed):
            change.allow_link(place.link)


def _has_token_in_link(masked: str, cache: ScanCache) -> bool:
    def search() -> bool:
        shaped = tokens.Issued(set(tokens.find(masked)))
        return any(place.link for place in places_in(masked, shaped.find))

    if "\\" not in masked and not may_hold_link(masked):
        return False
    return cache.recall(("links", cache.key.digest(masked)), search, lambda _: 0)
