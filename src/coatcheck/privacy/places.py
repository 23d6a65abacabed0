"""Where in the stores a value stands."""

from collections.abc import Iterable

from sqlalchemy import select

from coatcheck.store import stores
from coatcheck.vault import People, Vault


def editable(vault: Vault, scope_ids: Iterable[str]) -> set[str]:
    """The scopes, less the staff's and those that seal a person's identities."""
    left = set(scope_ids)
    with vault.database.read() as connection:
        for store in stores():
            if store.is_staffs:
                left -= set(connection.scalars(select(store.table.c.scope_id)))
    return left - People(vault).scopes_of_people(left)


def passages_with(vault: Vault, values: Iterable[str]) -> set[int]:
    """The ids of the knowledge index's passages that mention one of the values."""
    hashes = [each for value in values for each in vault.fingerprints(value)]
    passages: set[int] = set()
    with vault.database.read() as connection:
        for store in stores():
            columns = store.table.c
            if "chunk_id" in columns and "value_hash" in columns:
                query = select(columns.chunk_id).where(columns.value_hash.in_(hashes))
                passages.update(connection.scalars(query))
    return passages
