"""Takes a person out of what is on record about other people."""

from collections.abc import Iterable

from coatcheck.gate.tokens import ERASED
from coatcheck.privacy.matching import Matcher
from coatcheck.privacy.person import Footprint, is_name
from coatcheck.privacy.tally import PEOPLE, Tally
from coatcheck.vault import People, Person, Vault

_SHORTEST_HIDDEN = 4  # characters of what is left of a value that was hidden by hand


def edit_people(
    vault: Vault, others: Iterable[Person], footprint: Footprint, tally: Tally
) -> None:
    """They lose each name and given value that holds an identifier of the person's.

    What was hidden by hand for them stays hidden, less the person. Their contacts stay,
    since those say whose their mail is.
    """
    identifiers = Matcher(value for value in footprint.values if not is_name(value))
    for other in others:
        kept = []
        for identity in other.identities:
            if identity.role == "contact" or not identifiers.is_in(identity.value):
                kept.append(identity)
        hidden = _hidden_without(other, footprint)
        if (kept, hidden) != (other.identities, other.hidden):
            People(vault).keep_only(other, kept, hidden)
            tally.edited.add((PEOPLE, other.id))


def _hidden_without(other: Person, footprint: Footprint) -> list[str]:
    values = [*footprint.values, *footprint.names]
    own_names = Matcher(other.values("name"))
    them = Matcher(
        each for each in values if not (is_name(each) and own_names.is_in(each))
    )
    hidden = []
    for value in other.hidden:
        if not them.is_in(value):
            hidden.append(value)
            continue
        for rest in them.replaced(value, ERASED).split(ERASED):
            if len(rest.strip()) >= _SHORTEST_HIDDEN:
                hidden.append(rest.strip())
    return list(dict.fromkeys(hidden))
