"""The gate: one policy, one detector, and the scopes that use them."""

import logging
import threading
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from coatcheck.detect.findings import Finding
from coatcheck.detect.recognizer import Recognizer
from coatcheck.errors import InputError
from coatcheck.gate.ledger import Ledger
from coatcheck.gate.masking import redacted
from coatcheck.gate.memory import Memory
from coatcheck.gate.policy import Policy
from coatcheck.gate.scope import Scope
from coatcheck.gate.values import through_text
from coatcheck.settings import Settings
from coatcheck.store.events import Event
from coatcheck.store.keys import Key

if TYPE_CHECKING:
    from coatcheck.store.database import Database

LOCAL_CALLER = "local"
_PROCESS_KEY = Key.generate()
_log = logging.getLogger("coatcheck.audit")


class Gate:
    def __init__(
        self, settings: Settings | None = None, *, recognizers: Sequence[Recognizer] = (), lasting_tokens: bool = False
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
        from coatcheck.store.database import Database  # slow to import, and a bare gate needs none

        with self._lock:
            self._database = self._database or Database(self.settings)
            return self._database

    def scan(self, text: str) -> list[Finding]:
        """What the policy would hide in this text."""
        return self.policy.detector.scan(text)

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
            return Scope(self.policy, self._memory, ledger, caller, on_event or _log_event)
        from coatcheck.gate.vault import VaultLedger

        if not name or (days is not None and days <= 0):
            raise InputError("A vault scope needs a name that is not empty, and a number of days above zero.")
        ledger = VaultLedger(self.database, caller, name, subject, days)
        return Scope(self.policy, self._memory, ledger, caller, on_event or self._store_event)

    def has_scope(self, name: str, *, caller: str = LOCAL_CALLER) -> bool:
        from coatcheck.gate.vault import VaultLedger

        return VaultLedger(self.database, caller, name).exists()

    def keep(self, scope: Scope, name: str) -> None:
        """Makes the scope's tokens open in the vault scope `name` too."""
        from coatcheck.gate.vault import VaultLedger

        if isinstance(scope.ledger, VaultLedger):
            scope.ledger.also_named(name)
        else:
            VaultLedger(self.database, scope.caller, name).adopt(scope.ledger)

    def _store_event(self, event: Event) -> None:
        from coatcheck.store import audit

        _log_event(event)
        audit.record(self.database, [event])


def _log_event(event: Event) -> None:
    if _log.isEnabledFor(logging.INFO):
        _log.info("%s by %s: %s %s", event.action, event.caller, event.outcome, event.rows())
