"""Applies a changed settings file to a running proxy. Each worker does so by itself."""

import asyncio
import logging
import time
from dataclasses import dataclass, replace

from pydantic import SecretStr

from coatcheck.errors import SetupError
from coatcheck.gate import Gate
from coatcheck.proxy.notices import Notices
from coatcheck.proxy.observer import Observer
from coatcheck.proxy.snapshots import Snapshots
from coatcheck.serving import ClientKeys, refuse_weak_new_keys
from coatcheck.settings import (
    Settings,
    SettingsFile,
    refuse_if_cut_short,
    watch_warning,
)
from coatcheck.statuses import explained
from coatcheck.store import Event

_OF_POLICIES = ("policy", "recognizers", "token_style", "callers")
_RELOADED = (*_OF_POLICIES, "client_keys", "admin_keys")
_POLL_SECONDS = 0.25
_SETTLING_SECONDS = 0.75  # for which a file must stay the same
_ACTOR = "proxy"
_log = logging.getLogger("coatcheck")


@dataclass(frozen=True)
class Status:
    version: str  # the same in all workers that have the same policies
    loaded_at: float
    fault: str | None = None  # why the file is not in force
    needs_restart: tuple[str, ...] = ()  # the names of settings

    def notices(self) -> list[str]:
        """What an operator must act on."""
        notices = []
        if self.fault:
            notices.append(f"The old policy stays in force. {self.fault}")
        if self.needs_restart:
            names = ", ".join(self.needs_restart)
            notices.append(f"Restart the proxy to apply the change to {names}.")
        return notices


class Reloader:
    """`gate` has the policies in force. A reload puts a new one in its place, so
    whoever holds the old one keeps the old policies."""

    def __init__(self, gate: Gate, observer: Observer) -> None:
        self.gate = gate
        self.status = Status(_version_of(gate), time.time())
        self.keys = ClientKeys(gate.settings)
        self._observer = observer
        self._first = self._in_force = gate.settings.file
        self._snapshots = Snapshots.inherited()
        if self._snapshots and (latest := self._snapshots.load("in-force")):
            # This worker replaces one that had reloaded.
            settings = gate.settings.read_from(latest)
            self._adopt(self._gate_with(settings), settings, gate.settings)

    async def follow_file(self) -> None:
        """Runs until it is cancelled."""
        first = self._first
        if first is None:
            return
        # The server may have changed its own settings since it read them.
        at_start = self.gate.settings.read_from(first)
        notices = Notices(self.gate.settings.home)
        judged: SettingsFile | str = self._in_force or first
        latest = judged
        since = time.monotonic()
        try:
            while True:
                await asyncio.sleep(_POLL_SECONDS)
                found = await asyncio.to_thread(self._look, first, notices)
                if found != latest:
                    latest = found
                    since = time.monotonic()
                elif found != judged and time.monotonic() - since > _SETTLING_SECONDS:
                    await self._reload(found, at_start)
                    judged = found
        finally:
            notices.show([])

    def _look(self, first: SettingsFile, notices: Notices) -> SettingsFile | str:
        """The file as it is now, or why it cannot be read."""
        notices.show(self.status.notices())
        if self._snapshots:
            self._snapshots.keep()
        try:
            return SettingsFile.read(first.path)
        except SetupError as error:
            return str(error)

    async def _reload(self, found: SettingsFile | str, at_start: Settings) -> None:
        try:
            settings = await asyncio.to_thread(self._settings_in, found, at_start)
            gate = await asyncio.to_thread(self._gate_with, settings)
        except SetupError as error:
            if self._in_force and isinstance(found, SettingsFile):
                revoked = self.keys.revoked | _keys_dropped(self._in_force, found)
                self.keys = ClientKeys(self.gate.settings, revoked)
            self._fail(str(error))
        except Exception as error:  # the next file must still get its chance
            self._fail(explained(error)[1])
        else:
            await asyncio.to_thread(self._save_snapshot, settings)
            was_watching = self.gate.settings.watching
            self._adopt(gate, settings, at_start)
            self._report("ok")
            if gate.settings.watching != was_watching:
                warn_of_watch_mode(gate.settings)

    def _settings_in(self, found: SettingsFile | str, at_start: Settings) -> Settings:
        if isinstance(found, str):
            raise SetupError(found)
        if self._in_force:
            refuse_if_cut_short(self._in_force, found)
        settings = at_start.read_from(found)
        refuse_weak_new_keys(at_start, settings)
        return settings

    def _save_snapshot(self, settings: Settings) -> None:
        """A full disk must not keep a stricter policy out of force."""
        try:
            if self._snapshots and settings.file:
                self._snapshots.save("in-force", settings.file)
        except OSError as error:
            _log.error("A new worker would start with an older policy: %s", error)

    def _adopt(self, gate: Gate, settings: Settings, at_start: Settings) -> None:
        revoked = gate.settings.client_keys.keys() - settings.client_keys.keys()
        self.keys = ClientKeys(gate.settings, revoked)
        self.gate = gate
        self._observer.recorder.star_out_keys_in(gate.settings)
        self._in_force = settings.file
        changed = _needing_restart(at_start, settings)
        self.status = Status(_version_of(gate), time.time(), None, changed)

    def _fail(self, fault: str) -> None:
        self.status = replace(self.status, fault=fault)
        self._report("failed")

    def _gate_with(self, new: Settings) -> Gate:
        old = self.gate.settings
        changes = {name: getattr(new, name) for name in _RELOADED}
        # A request that was admitted just before its key went keeps that key's policy.
        # So does a caller of the LiteLLM guardrail, whom LiteLLM's own key admits.
        removed = old.callers.keys() & old.client_keys.keys() - new.client_keys.keys()
        changes["callers"] = new.callers | {name: old.callers[name] for name in removed}
        changes["client_keys"] = _known_keys(old, new)
        return self.gate.with_settings(old.model_copy(update=changes))

    def _report(self, outcome: str) -> None:
        status = self.status
        event = Event(_ACTOR, "reload", outcome, target=f"policy {status.version}")
        self._observer.record_reload(event, len(status.needs_restart))
        if not status.fault:
            _log.warning("The settings were read again: %s is in force.", event.target)
        if self.keys.revoked:
            names = ", ".join(sorted(self.keys.revoked))
            _log.warning("These callers' old keys are refused: %s.", names)
        for notice in status.notices():
            _log.error("%s", notice)


def warn_of_watch_mode(settings: Settings) -> None:
    if warning := watch_warning(settings.watching):
        _log.warning("%s", warning)


def _known_keys(old: Settings, new: Settings) -> dict[str, SecretStr]:
    """The new keys, and then those that are revoked. So a server that began with keys
    is never without any, which would open it to all. One without keys stays so."""
    if not old.client_keys:
        return {}
    gone = old.client_keys.keys() - new.client_keys.keys()
    return new.client_keys | {name: old.client_keys[name] for name in gone}


def _keys_dropped(in_force: SettingsFile, faulty: SettingsFile) -> set[str]:
    """Their callers. A fault elsewhere in the file must not keep a leaked key alive."""
    try:
        old, new = (file.values().get("client_keys") for file in (in_force, faulty))
    except SetupError:
        return set()
    if not (isinstance(old, dict) and isinstance(new, dict)):
        return set()
    return {name for name, key in old.items() if new.get(name) != key}


def _needing_restart(at_start: Settings, new: Settings) -> tuple[str, ...]:
    fixed = [name for name in Settings.model_fields if name not in _RELOADED]
    if not (at_start.client_keys and new.client_keys):
        fixed.append("client_keys")
    return tuple(
        name for name in fixed if getattr(new, name) != getattr(at_start, name)
    )


def _version_of(gate: Gate) -> str:
    """Keyed, since the lists hold personal values."""
    policies = gate.settings.model_dump_json(include=set(_OF_POLICIES))
    return gate.database.keys.lookup.digest("policy", policies).hex()[:12]
