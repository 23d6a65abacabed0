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
from coatcheck.store import Event, audit

SHARED_METRICS = "PROMETHEUS_MULTIPROC_DIR"
_FLUSH_SECONDS = 0.25
_PURGE_SECONDS = 3600
_CLOSE_SECONDS = 3
_MOST_PENDING = 100_000
_log = logging.getLogger("coatcheck")


class Observer:
    def __init__(self, gate: Gate) -> None:
        self._gate = gate
        self._database = gate.database
        self._pending: list[Event] = []
        self._registry = prometheus.CollectorRegistry()
        self._requests = self._counter("requests", "Requests", "route", "outcome")
        self._values = self._counter(
            "values", "Personal values met at a door", "door", "label", "action"
        )
        self._mangled = self._counter(
            "mangled_tokens", "Tokens that a model changed or invented"
        )
        self._unread = self._counter(
            "unread_characters", "Characters in a script that the tagger cannot read"
        )
        self.masking_seconds = prometheus.Histogram(
            "coatcheck_masking_seconds",
            "Time to mask a request",
            registry=self._registry,
        )

    def record(self, event: Event) -> None:
        self._requests.labels(event.action, event.outcome).inc()
        for count, number in event.counts.items():
            if count.action == "mangled":
                self._mangled.inc(number)
            elif count.action == "unread":
                self._unread.inc(number)
            else:
                self._values.labels(*count).inc(number)
        self._pending.append(event)

    def metrics(self) -> bytes:
        if SHARED_METRICS not in os.environ:
            return prometheus.generate_latest(self._registry)
        all_workers = prometheus.CollectorRegistry()
        multiprocess.MultiProcessCollector(all_workers)  # type: ignore[no-untyped-call]
        return prometheus.generate_latest(all_workers)

    async def flush(self) -> None:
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
            await asyncio.wait_for(self.flush(), _CLOSE_SECONDS)
        except TimeoutError:
            _log.error("The database was busy, so the last audit events are lost.")

    def _counter(self, name: str, meaning: str, *labels: str) -> prometheus.Counter:
        return prometheus.Counter(
            f"coatcheck_{name}", meaning, labels, registry=self._registry
        )


async def _attempt(name: str, work: Callable[[], object]) -> None:
    try:
        await asyncio.to_thread(work)
    except SetupError as error:
        _log.error("%s failed. %s", name, error)
