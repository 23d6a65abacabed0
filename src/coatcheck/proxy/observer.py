"""Metrics, the audit trail and the housekeeping of a server."""

import asyncio
import logging
import os
import time
from collections.abc import Callable

import prometheus_client as prometheus
from prometheus_client import multiprocess

from coatcheck.errors import SetupError
from coatcheck.gate import Gate
from coatcheck.privacy import keep_house
from coatcheck.proxy.console.recorder import Recorder
from coatcheck.store import Event, audit

SHARED_METRICS = "PROMETHEUS_MULTIPROC_DIR"
_FLUSH_SECONDS = 0.25
_PURGE_SECONDS = 3600
_CLOSE_SECONDS = 3
_MOST_PENDING = 100_000
_VALUE_LABELS = ("caller", "door", "label", "action")
_log = logging.getLogger("coatcheck")


class Observer:
    def __init__(self, gate: Gate) -> None:
        self._gate = gate
        self._database = gate.database
        self._pending: list[Event] = []
        self._flushing = asyncio.Lock()
        self.recorder = Recorder(gate.vault, gate.settings)
        self._registry = prometheus.CollectorRegistry()
        self._requests = self._counter(
            "requests", "Requests", "caller", "route", "outcome"
        )
        self._values = self._counter(
            "values", "Personal values met at a door", *_VALUE_LABELS
        )
        self._watched_values = self._counter(
            "watched_values", "Values that passed in watch mode", *_VALUE_LABELS
        )
        self._mangled = self._counter(
            "mangled_tokens", "Tokens that a model changed or invented", "caller"
        )
        self._unread = self._counter(
            "unread_characters",
            "Characters in a script that the tagger cannot read",
            "caller",
        )
        self.refused_keys = self._counter(
            "refused_keys", "Requests with no client key, or a wrong one"
        )
        self._reloads = self._counter(
            "reloads", "Times that a worker read changed settings", "outcome"
        )
        self._reload_failed = self._gauge(
            "reload_failed",
            "1 while a bad file leaves the old policy in force",
        )
        self._needing_restart = self._gauge(
            "settings_needing_restart", "Changed settings that wait for a restart"
        )
        self.masking_seconds = prometheus.Histogram(
            "coatcheck_masking_seconds",
            "Time to mask a request",
            ["caller"],
            registry=self._registry,
        )

    def record(self, event: Event, seconds: float = 0) -> None:
        """Takes a request's event, and the time that the gate added to it."""
        self.recorder.count(event, seconds)
        caller = event.caller
        self._requests.labels(caller, event.action, event.outcome).inc()
        for count, number in event.counts.items():
            if count.action == "mangled":
                self._mangled.labels(caller).inc(number)
            elif count.action == "unread":
                self._unread.labels(caller).inc(number)
            elif event.is_watched:
                self._watched_values.labels(caller, *count).inc(number)
            else:
                self._values.labels(caller, *count).inc(number)
        self._pending.append(event)

    def record_reload(self, event: Event, needing_restart: int) -> None:
        self._reloads.labels(event.outcome).inc()
        self._reload_failed.set(event.outcome != "ok")
        self._needing_restart.set(needing_restart)
        self._pending.append(event)

    def metrics(self) -> bytes:
        if SHARED_METRICS not in os.environ:
            return prometheus.generate_latest(self._registry)
        all_workers = prometheus.CollectorRegistry()
        multiprocess.MultiProcessCollector(all_workers)  # type: ignore[no-untyped-call]
        return prometheus.generate_latest(all_workers)

    async def flush(self) -> None:
        """Returns once every earlier event is written, also by a flush under way."""
        async with self._flushing:
            events, self._pending = self._pending, []
            try:
                if events:
                    await asyncio.to_thread(audit.record, self._database, events)
            except SetupError as error:
                self._pending = (events + self._pending)[-_MOST_PENDING:]
                _log.error("Audit events are waiting to be written. %s", error)

    async def keep_house(self) -> None:
        """Writes events in batches, off any request's path, and purges what expires."""
        purged = time.monotonic() - _PURGE_SECONDS
        while True:
            await asyncio.sleep(_FLUSH_SECONDS)
            self._gate.warm_scopes.drop_idle()
            if self._gate.stored_marks:
                await _attempt(
                    "Saving restored values' hashes", self._gate.stored_marks.save
                )
            await self.flush()
            if time.monotonic() - purged > _PURGE_SECONDS:
                purged = time.monotonic()
                await _attempt("The purge", lambda: keep_house(self._gate))

    async def close(self) -> None:
        """Writes the last events, unless the database would hold up the exit."""
        try:
            async with asyncio.timeout(_CLOSE_SECONDS):
                await self.flush()
                await self.recorder.flush()
        except TimeoutError:
            _log.error("The database was busy, so the last audit events are lost.")

    def _counter(self, name: str, meaning: str, *labels: str) -> prometheus.Counter:
        return prometheus.Counter(
            f"coatcheck_{name}", meaning, labels, registry=self._registry
        )

    def _gauge(self, name: str, meaning: str) -> prometheus.Gauge:
        gauge = prometheus.Gauge(
            f"coatcheck_{name}",
            meaning,
            registry=self._registry,
            multiprocess_mode="mostrecent",
        )
        gauge.set(0)  # with several workers, one that was never set is not shown
        return gauge


async def _attempt(name: str, work: Callable[[], object]) -> None:
    try:
        await asyncio.to_thread(work)
    except SetupError as error:
        _log.error("%s failed. %s", name, error)
