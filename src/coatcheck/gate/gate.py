"""The gate: one policy, one detector, and the scopes that use them."""

import logging
import threading
from collections.abc import Callable, Collection, Sequence
from typing import TYPE_CHECKING, Any

from coatcheck.detect import Finding, Recognizer
from coatcheck.errors import InputError
from coatcheck.gate.ledger import Ledger
from coatcheck.gate.masking import redacted
from coatcheck.gate.memory import Memory
from coatcheck.gate.policy import Policy
from coatcheck.gate.scope import Scope
from coatcheck.settings import Settings
from coatcheck.store import Event, Key
from coatcheck.text import through_text

if TYPE_CHECKING:
    from coatcheck.gate.vault import VaultLedger
    from coatcheck.store import Database
    from coatcheck.vault import Consent, Purpose, ScopeKey, Vault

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
        """With `lasting_tokens`, request scopes give the same tokens after a restart; that needs the data folder."""
        self.settings = settings or Settings()
        self.policy = Policy(self.settings, recognizers)
        self._memory = Memory()
        self._lock = threading.Lock()
        self._database: Database | None = None
        self._token_key = self.database.keys.tokens if lasting_tokens else _PROCESS_KEY

    @property
    def database(self) -> "Database":
        from coatcheck.store import Database

        with self._lock:
            self._database = self._database or Database(self.settings)
            return self._database

    def scan(self, text: str, *, delimiter: str | None = None) -> list[Finding]:
        """What the policy would hide in this text. With a `delimiter`, the text is a table under its header."""
        readable = self.policy.readable()
        return [
            finding
            for finding in self.policy.detector.scan(text, delimiter)
            if finding.label not in readable
        ]

    def redact(self, value: Any) -> Any:
        """Text or any JSON value, with `[hidden]` for each personal value. Nothing is kept."""
        return through_text(value, lambda text: redacted(text, self.scan(text)))

    def scope(
        self,
        name: str | None = None,
        *,
        subject: str | None = None,
        days: float | None = None,
        caller: str = LOCAL_CALLER,
        on_event: Callable[[Event], None] | None = None,
    ) -> Scope:
        """With a name, a vault scope that lives `days` past its last use. Without one, a request scope."""
        if name is None:
            ledger = Ledger(self._token_key, caller, self.settings.token_style)
            ledger.subjects |= {subject} if subject else set()
            return self._scope(ledger, caller, on_event or _log_event)
        if not name or (days is not None and days <= 0):
            raise InputError(
                "A vault scope needs a name that is not empty, and a number of days above zero."
            )
        return self._scope(
            self._vault_ledger(caller, name=name, subject=subject, days=days),
            caller,
            on_event or self._store_event,
        )

    @property
    def vault(self) -> "Vault":
        """Scopes that live until their owner destroys them, with keys to seal its own content."""
        from coatcheck.vault import Vault

        return Vault(self.database)

    def scope_of(
        self,
        locker: "str | ScopeKey",
        *,
        subject: str | None = None,
        caller: str = LOCAL_CALLER,
        on_event: Callable[[Event], None] | None = None,
    ) -> Scope:
        """By its id; or by the locker itself, and then only until an erasure edits it."""
        return self._scope(
            self._vault_ledger(caller, locker=locker, subject=subject),
            caller,
            on_event or self._store_event,
        )

    def has_scope(self, name: str, *, caller: str = LOCAL_CALLER) -> bool:
        return self._vault_ledger(caller, name=name).exists()

    def keep(self, scope: Scope, name: str) -> None:
        """Makes the scope's tokens open in the vault scope `name` too."""
        from coatcheck.gate.vault import VaultLedger

        if isinstance(scope.ledger, VaultLedger):
            scope.ledger.also_named(name)
        else:
            self._vault_ledger(
                scope.caller,
                name=name,
                subject=min(scope.ledger.subjects, default=None),
            ).adopt(scope.ledger)

    def record_consent(
        self,
        subject: str,
        *,
        granted: bool = True,
        purpose: "Purpose" = "model",
        caller: str = LOCAL_CALLER,
    ) -> None:
        from coatcheck.vault import record_consent

        record_consent(self.database, subject, purpose, granted, caller)

    def consent_of(self, subjects: Collection[str]) -> "Consent":
        from coatcheck.vault import consent_of

        return consent_of(self.database, subjects)

    def _scope(
        self, ledger: Ledger, caller: str, on_event: Callable[[Event], None]
    ) -> Scope:
        return Scope(
            self.policy, self._memory, ledger, caller, on_event, self.consent_of
        )

    def _vault_ledger(self, caller: str, **where: Any) -> "VaultLedger":
        from coatcheck.gate.vault import VaultLedger

        return VaultLedger(self.database, caller, **where)

    def _store_event(self, event: Event) -> None:
        from coatcheck.store import audit

        _log_event(event)
        audit.record(self.database, [event])


def _log_event(event: Event) -> None:
    if _log.isEnabledFor(logging.INFO):
        _log.info(
            "%s by %s: %s %s", event.action, event.caller, event.outcome, event.rows()
        )
