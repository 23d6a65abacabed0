"""Metrics and the audit trail of a server."""

import asyncio
import logging
import os
import time

from prometheus_client import (
    CollectorRegistry,
    Counter,
    Histogram,
    generate_latest,
    multiprocess,
)

from coatcheck.errors import SetupError
from coatcheck.gate import Gate
from coatcheck.privacy import keep_house
from coatcheck.store import Event, audit

SHARED_METRICS = "PROMETHEUS_MULTIPROC_DIR"
_FLUSH_SECONDS, _PURGE_SECONDS, _MOST_PENDING = 0.25, 3600, 100_000
_log = logging.getLogger("coatcheck")


class Observer:
    def __init__(self, gate: Gate) -> None:
        self._gate, self._database = gate, gate.database
        self._pending: list[Event] = []
        self._registry = registry = CollectorRegistry()
        self._requests = Counter(
            "coatcheck_requests", "Requests", ["route", "outcome"], registry=registry
        )
        self._values = Counter(
            "coatcheck_values",
            "Personal values met at a door",
            ["door", "label", "action"],
            registry=registry,
        )
        self._mangled = Counter(
            "coatcheck_mangled_tokens",
            "Tokens that a model changed or invented",
            registry=registry,
        )
        self.masking_seconds = Histogram(
            "coatcheck_masking_seconds", "Time to mask a request", registry=registry
        )

    def record(self, event: Event) -> None:
        self._requests.labels(event.action, event.outcome).inc()
        for count, number in event.counts.items():
            (
                self._mangled
                if count.action == "mangled"
                else self._values.labels(*count)
            ).inc(number)
        self._pending.append(event)

    def metrics(self) -> bytes:
        if SHARED_METRICS not in os.environ:
            return generate_latest(self._registry)
        multiprocess.MultiProcessCollector(everyone := CollectorRegistry())  # type: ignore[no-untyped-call]
        return generate_latest(everyone)

    async def flush(self) -> None:
        events, self._pending = self._pending, []
        try:
            if events:
                await asyncio.to_thread(audit.record, self._database, events)
        except SetupError as error:
            self._pending = (events + self._pending)[-_MOST_PENDING:]
            _log.error("Audit events are waiting to be written. %s", error)

    async def keep_house(self) -> None:
        """Writes events in batches, off the path of any request, and purges what has expired."""
        purged = time.monotonic() - _PURGE_SECONDS
        while True:
            await asyncio.sleep(_FLUSH_SECONDS)
            await self.flush()
            if time.monotonic() - purged > _PURGE_SECONDS:
                purged = time.monotonic()
                try:
                    await asyncio.to_thread(keep_house, self._gate)
                except SetupError as error:
                    _log.error("The purge failed. %s", error)
