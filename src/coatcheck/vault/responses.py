"""The responses that a provider stores, and the values that each of them needs.

A response's id is one more name of a vault scope, and all turns of a conversation share
that scope. The name's row says which part of the scope the response needs:

tokens        those of its own turn. None: the whole scope, as for a user's own name
parent_hash   the response that it continues, whose tokens it needs too
history_hash  set until a later request continues its history by sending all of it again
owner_hash    on the id of an output item: the response that it belongs to
upstream      the name of the upstream that holds it
"""

from collections.abc import Collection, Iterable, Sequence
from typing import Any, NamedTuple

from sqlalchemy import Connection, Row, literal_column, select

from coatcheck.store import Lock, insert_into
from coatcheck.vault.stored_scope import name_hash
from coatcheck.vault.tables import names, scopes
from coatcheck.vault.vault import Vault, destroy_scopes, lock_scope

_REPLACED = {
    column.name: literal_column(f"excluded.{column.name}", column.type)
    for column in names.c
    if not column.primary_key
}


class StoredResponse(NamedTuple):
    name: bytes
    scope_id: str
    has_own_tokens: bool  # otherwise it needs its whole scope
    hides_names: bool  # a tool of the provider's has run, in this turn or before
    upstream: str | None


class StoredResponses:
    """One caller's stored responses, conversations and threads."""

    def __init__(self, vault: Vault, caller: str) -> None:
        self._vault = vault
        self._database = vault.database
        self._caller = caller

    def name_of(self, stored_id: str) -> bytes:
        # No header can spell this, so it is never the name of a user's scope.
        return name_hash(self._database, self._caller, f"\0stored {stored_id}")

    def find(self, stored_id: str) -> StoredResponse | None:
        """The response with this id, or the one that has an item with this id."""
        row = self._row(self.name_of(stored_id))
        if row and row.owner_hash:
            row = self._row(row.owner_hash)
        return _response(row) if row else None

    def take_parent(self, histories: Sequence[bytes]) -> StoredResponse | None:
        """The response to the longest of these histories that nobody has continued.

        Only one request gets it, so two people who began alike share no later turn.
        Its scope is locked. One that is locked already is passed over, not waited for.
        """
        recent = [self._history_hash(each) for each in histories]
        open_ends = select(names).join(scopes).where(names.c.history_hash.in_(recent))
        claim = open_ends.with_for_update(key_share=True, skip_locked=True)
        with self._database.write(Lock.ROWS) as connection:
            rows = list(connection.execute(open_ends))
            rows.sort(key=lambda row: recent.index(row.history_hash), reverse=True)
            for row in rows:
                if connection.scalar(claim.where(names.c.name_hash == row.name_hash)):
                    self._update(row.name_hash, history_hash=None)
                    return _response(row)
        return None

    def tokens_of(self, response: StoredResponse) -> set[str]:
        """Its own and its ancestors'."""
        rows = {row.name_hash: row for row in self._rows_of(response.scope_id)}
        tokens: set[str] = set()
        row = rows.pop(response.name, None)
        while row:
            tokens.update(row.tokens or ())
            row = rows.pop(row.parent_hash, None)
        return tokens

    def add(
        self,
        stored_id: str,
        scope_id: str,
        *,
        tokens: Collection[str] | None,
        parent: StoredResponse | None,
        history: bytes | None,
        hides_names: bool,
    ) -> None:
        row = {
            "name_hash": self.name_of(stored_id),
            "scope_id": scope_id,
            "tokens": None if tokens is None else sorted(tokens),
            "parent_hash": parent and parent.name,
            "history_hash": history and self._history_hash(history),
            "hides_names": hides_names,
        }
        self._put([row])

    def note_upstream(self, stored_id: str, upstream: str) -> None:
        self._update(self.name_of(stored_id), upstream=upstream)

    def note_look_up(self, stored_id: str) -> None:
        row = self._row(self.name_of(stored_id))
        if row and row.hides_names is False:  # None if it is not a response's
            self._update(row.name_hash, hides_names=True)

    def has_look_up_in(self, scope_id: str) -> bool:
        query = select(names.c.name_hash).where(
            names.c.scope_id == scope_id, names.c.hides_names
        )
        with self._database.read() as connection:
            return connection.execute(query.limit(1)).first() is not None

    def add_items(self, stored_id: str, item_ids: Iterable[str]) -> None:
        with self._database.write(Lock.ROWS) as connection:
            response = self._locked_row(connection, stored_id)
            if response:
                owner = {
                    "scope_id": response.scope_id,
                    "owner_hash": response.name_hash,
                }
                item_names = set(map(self.name_of, item_ids)) - {response.name_hash}
                self._put([owner | {"name_hash": name} for name in sorted(item_names)])

    def delete(self, stored_id: str) -> None:
        """Deletes the id, and the values that no other stored response needs."""
        with self._database.write(Lock.ROWS) as connection:
            row = self._locked_row(connection, stored_id)
            if row is None:
                return
            name = row.name_hash
            is_its_own = (names.c.name_hash == name) | (names.c.owner_hash == name)
            connection.execute(
                names.delete().where(names.c.scope_id == row.scope_id, is_its_own)
            )
            self._hand_down(row)
            others = self._rows_of(row.scope_id)
            if not others:
                destroy_scopes(connection, [row.scope_id])
            elif all(other.tokens is not None for other in others):
                needed = {token for other in others for token in other.tokens}
                self._drop(row.scope_id, set(row.tokens or ()) - needed)

    def _hand_down(self, deleted: Row[Any]) -> None:
        """The responses that continue a deleted one still hold its turn."""
        for child in self._rows_of(deleted.scope_id):
            if child.parent_hash == deleted.name_hash and child.tokens is not None:
                self._update(
                    child.name_hash,
                    parent_hash=deleted.parent_hash,
                    tokens=sorted({*child.tokens, *(deleted.tokens or ())}),
                )

    def _drop(self, scope_id: str, tokens: Collection[str]) -> None:
        if tokens:
            self._vault.rewrite_scope(
                scope_id, lambda token, _: token not in tokens, lock=Lock.ROWS
            )

    def _history_hash(self, history: bytes) -> bytes:
        return self._database.keys.lookup.digest("history", self._caller, history)

    def _row(self, name: bytes) -> Row[Any] | None:
        with self._database.read() as connection:
            query = select(names).where(names.c.name_hash == name)
            return connection.execute(query).first()

    def _locked_row(self, connection: Connection, stored_id: str) -> Row[Any] | None:
        """The id's row, as it is once its scope has been locked."""
        name = self.name_of(stored_id)
        locked = None
        while (row := self._row(name)) and row.scope_id != locked:
            locked = row.scope_id
            lock_scope(connection, locked)
        return row

    def _rows_of(self, scope_id: str) -> Sequence[Row[Any]]:
        """The scope's names, without those of items."""
        query = select(names).where(
            names.c.scope_id == scope_id, names.c.owner_hash.is_(None)
        )
        with self._database.read() as connection:
            return connection.execute(query).all()

    def _put(self, rows: Sequence[dict[str, Any]]) -> None:
        """Adds the rows, each in place of any that has its name."""
        if not rows:
            return
        with self._database.write(Lock.ROWS) as connection:
            insert = insert_into(connection, names)
            upsert = insert.on_conflict_do_update(
                index_elements=["name_hash"], set_=_REPLACED
            )
            connection.execute(upsert, rows)

    def _update(self, name: bytes, **columns: Any) -> None:
        with self._database.write(Lock.ROWS) as connection:
            connection.execute(names.update().where(names.c.name_hash == name), columns)


def _response(row: Row[Any]) -> StoredResponse:
    has_own_tokens = row.tokens is not None
    return StoredResponse(
        row.name_hash, row.scope_id, has_own_tokens, bool(row.hides_names), row.upstream
    )
