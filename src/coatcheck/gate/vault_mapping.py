"""A vault scope's mapping: the database has the truth, and memory a copy of it."""

import threading
from collections.abc import Callable
from typing import TYPE_CHECKING, TypeVar

from cachetools import TTLCache

from coatcheck.detect import KnownValues
from coatcheck.gate.index import EntryIndex
from coatcheck.gate.mapping import Change, Mapping, TokenMaker
from coatcheck.store import Lock

if TYPE_CHECKING:
    from coatcheck.vault import ScopeKey, StoredScope

_T = TypeVar("_T")
_WARM_SECONDS = 300
_WARM_ENTRIES = 20_000  # of some 1,700 bytes each, with their indexes
_EMPTY_COPY = 5  # its size, in entries


class ScopeCopy:
    """The decrypted entries of one scope under one key, up to a row's id."""

    def __init__(self, key: "ScopeKey") -> None:
        self.key = key
        self.index = EntryIndex()
        self._last_id = 0
        self._lock = threading.Lock()

    def catch_up(self, stored: "StoredScope") -> None:
        with self._lock:
            for row_id, token, entry in stored.entries_after(self.key, self._last_id):
                self.index.add(token, entry)
                self._last_id = row_id


class WarmScopes:
    """Copies of the scopes in recent use, so that a request decrypts only new rows."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._copies: TTLCache[str, ScopeCopy] = TTLCache(
            _WARM_ENTRIES, _WARM_SECONDS, getsizeof=_size
        )

    def current_copy(self, key: "ScopeKey", stored: "StoredScope") -> ScopeCopy:
        with self._lock:
            copy = self._copies.get(key.id)
            if copy is None or copy.key != key:
                copy = ScopeCopy(key)
            self._copies[key.id] = copy
        copy.catch_up(stored)
        with self._lock:
            if self._copies.get(key.id) is copy:
                self._copies[key.id] = copy  # so that its new size counts
        return copy

    def drop_idle(self) -> None:
        with self._lock:
            self._copies.expire()


def _size(copy: ScopeCopy) -> int:
    """A huge scope counts as half of the whole, or any other would push it out."""
    return min(_EMPTY_COPY + len(copy.index.entries), _WARM_ENTRIES // 2)


class VaultMapping(Mapping):
    def __init__(
        self,
        stored: "StoredScope",
        maker: TokenMaker,
        subject: str | None,
        warm: WarmScopes | None,
    ) -> None:
        """Without `warm`, the copy is this object's own."""
        super().__init__(maker, subject)
        self.stored = stored
        self.is_named = stored.name is not None
        self._warm = warm
        self._copy: ScopeCopy | None = None

    def refresh(self) -> None:
        needs_renewal = self._load()
        if needs_renewal or (self.subject and self.subject not in self.index.subjects):
            self._write(lambda _: None)

    def change(self, plan: Callable[[Change], _T]) -> _T:
        """A plan that adds nothing, as for an old turn, needs no lock."""
        if self._copy is not None:
            trial = Change(self.index, EntryIndex(), self._maker)
            result = plan(trial)
            if not trial.added:
                return result
        return self._write(plan)

    def known_values(self, found: KnownValues) -> KnownValues:
        return self.index.known_values()  # other requests share these

    def _write(self, plan: Callable[[Change], _T]) -> _T:
        """Plans under the scope's lock, so that all processes agree on every token."""
        self._leave_warm_copy_if_writing()
        with self.stored.database.write(Lock.ROWS):
            key = self.stored.make_or_renew()
            self._catch_up(key)
            change = Change(self.index, EntryIndex(), self._maker)
            if self.subject:
                change.add_subject(self.subject)
            result = plan(change)
            self.stored.add(key, change.added)
        self._load()  # a copy takes only what was committed
        return result

    def _load(self) -> bool:
        """Brings the copy up to date, and says whether the scope is due a renewal."""
        self._leave_warm_copy_if_writing()
        with self.stored.database.read():
            state = self.stored.state()
            if state is not None:
                self._catch_up(state.key)
                return state.needs_renewal
        self._copy = None
        self.index = EntryIndex()
        return False

    def _catch_up(self, key: "ScopeKey") -> None:
        if self._warm:
            self._copy = self._warm.current_copy(key, self.stored)
        else:
            if self._copy is None or self._copy.key != key:
                self._copy = ScopeCopy(key)
            self._copy.catch_up(self.stored)
        self.index = self._copy.index

    def _leave_warm_copy_if_writing(self) -> None:
        """The caller's transaction may yet roll back, so others must not see it."""
        if self._warm and self.stored.database.is_writing:
            self._warm = None
            self._copy = None
