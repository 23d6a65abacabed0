"""The gate: one policy, one detector, and the scopes that use them."""

import logging
import threading
from collections.abc import Callable, Collection, Sequence
from typing import TYPE_CHECKING, Any

# These load their names on first use, and a gate without a database needs none.
from coatcheck import store, vault
from coatcheck.detect import Finding, Recognizer, read
from coatcheck.errors import InputError
from coatcheck.gate.edits import redacted
from coatcheck.gate.mapping import Mapping, RandomTokenMaker, TokenMaker
from coatcheck.gate.policy import Policy
from coatcheck.gate.request.cache import ScanCache
from coatcheck.gate.request.restored import Marks, MarksInMemory
from coatcheck.gate.scope import Scope, Services
from coatcheck.gate.vault_mapping import VaultMapping, WarmScopes
from coatcheck.settings import Settings
from coatcheck.store import Event, Key
from coatcheck.text import through_text

if TYPE_CHECKING:
    from coatcheck.store import Database
    from coatcheck.vault import Consent, Purpose, ScopeKey, StoredMarks, Vault

OnEvent = Callable[[Event], None]

LOCAL_CALLER = "local"
_PROCESS_KEY = Key.generate()
_log = logging.getLogger("coatcheck.audit")


class Gate:
    def __init__(
        self,
        settings: Settings | None = None,
        *,
        recognizers: Sequence[Recognizer] = (),
        lasting_tokens: bool = False,
    ) -> None:
        """With `lasting_tokens`, all processes with one data folder act as one gate.

        Request scopes then give the same tokens, and recognise each other's restored
        values, also after a restart.
        """
        self.settings = settings or Settings()
        self.policy = Policy(self.settings, recognizers)
        self.warm_scopes = WarmScopes()
        self.stored_marks: StoredMarks | None = None
        self._cache = ScanCache()
        self._lock = threading.RLock()
        self._database: Database | None = None
        self._token_key = _PROCESS_KEY
        if lasting_tokens:
            self._token_key = self.database.keys.tokens
            self.stored_marks = vault.StoredMarks(self.database)

    @property
    def database(self) -> "Database":
        """Opened on first use."""
        with self._lock:
            return self._database or self._open_database()

    @property
    def vault(self) -> "Vault":
        return vault.Vault(self.database)

    def scan(
        self, text: str, *, delimiter: str | None = None, all_private: bool = False
    ) -> list[Finding]:
        """What the policy would hide. With a `delimiter`, the text is a table. With
        `all_private`, nobody is taken for a public figure."""
        readable = self.policy.readable()
        findings = self.policy.detector.scan(text, delimiter, all_private=all_private)
        return [finding for finding in findings if finding.label not in readable]

    def unread(self, text: str) -> int:
        """How many characters are in a script that the tagger cannot read. Names there
        may be missed; patterns and the names of fields still work."""
        if text.isascii() and "\\u" not in text:
            return 0
        return self.policy.detector.unread(read(text))

    def redact(self, value: Any, *, all_private: bool = False) -> Any:
        """Text or any JSON value, with `[hidden]` for each value. Nothing is kept."""

        def redact_text(text: str) -> str:
            return redacted(text, self.scan(text, all_private=all_private))

        return through_text(value, redact_text)

    def scope(
        self,
        name: str | None = None,
        *,
        subject: str | None = None,
        days: float | None = None,
        caller: str = LOCAL_CALLER,
        on_event: OnEvent | None = None,
    ) -> Scope:
        """A request scope; or with a name, a vault scope that lives `days` past its
        last use."""
        if name is None:
            maker = TokenMaker(self._token_key, caller, self.settings.token_style)
            if on_event is None and _log.isEnabledFor(logging.INFO):
                on_event = _log_event
            return self._scope(Mapping(maker, subject), caller, on_event)
        if not name or (days is not None and days <= 0):
            raise InputError(
                "A vault scope needs a name that is not empty, "
                "and a number of days above zero."
            )
        name_hash = vault.name_hash(self.database, caller, name)
        return self.scope_by_hash(
            name_hash, subject=subject, days=days, caller=caller, on_event=on_event
        )

    def scope_by_hash(
        self,
        name_hash: bytes,
        *,
        subject: str | None = None,
        days: float | None = None,
        caller: str = LOCAL_CALLER,
        on_event: OnEvent | None = None,
    ) -> Scope:
        """The vault scope with a name that has this keyed hash."""
        stored = vault.StoredScope(self.vault, name=name_hash, days=days)
        mapping = VaultMapping(stored, self._random(caller), subject, self.warm_scopes)
        return self._scope(mapping, caller, on_event or self._store_event)

    def scope_of(
        self,
        scope: "str | ScopeKey",
        *,
        subject: str | None = None,
        caller: str = LOCAL_CALLER,
        on_event: OnEvent | None = None,
    ) -> Scope:
        """A vault scope that exists already, by its id or by its key.

        By its key, it raises NotFoundError once an erasure has edited the scope.
        """
        stored = vault.StoredScope(self.vault, scope=scope)
        mapping = VaultMapping(stored, self._random(caller), subject, None)
        return self._scope(mapping, caller, on_event or self._store_event)

    def has_scope(self, name: str, *, caller: str = LOCAL_CALLER) -> bool:
        name_hash = vault.name_hash(self.database, caller, name)
        return vault.StoredScope(self.vault, name=name_hash).state() is not None

    def record_consent(
        self,
        subject: str,
        *,
        granted: bool = True,
        purpose: "Purpose" = "model",
        caller: str = LOCAL_CALLER,
    ) -> None:
        """Records the answer of the person who has this identity, under all of them."""
        vault.record_consent(self.database, subject, purpose, granted, caller)
        with self.database.read() as connection:
            in_use = store.stores_in_use(connection)
        for each in in_use:
            if each.after_consent:
                each.after_consent(self)

    def consent_of(self, subjects: Collection[str]) -> "Consent":
        return vault.consent_of(self.database, subjects)

    def _open_database(self) -> "Database":
        """Other threads wait at the lock until every part has upgraded its data."""
        database = self._database = store.Database(self.settings)
        try:
            for each in store.stores():
                if each.on_open:
                    each.on_open(self)
        except BaseException:
            self._database = None
            raise
        return database

    def _scope(self, mapping: Mapping, caller: str, on_event: OnEvent | None) -> Scope:
        marks: Marks = self.stored_marks or MarksInMemory(self._cache.key)
        services = Services(self.policy, self._cache, marks, self.consent_of, on_event)
        return Scope(services, mapping, caller)

    def _random(self, caller: str) -> TokenMaker:
        key = self.database.keys.tokens
        return RandomTokenMaker(key, caller, self.settings.token_style)

    def _store_event(self, event: Event) -> None:
        from coatcheck.store import audit

        _log_event(event)
        audit.record(self.database, [event])


def _log_event(event: Event) -> None:
    if _log.isEnabledFor(logging.INFO):
        rows = event.rows()
        _log.info("%s by %s: %s %s", event.action, event.caller, event.outcome, rows)
