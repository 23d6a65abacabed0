"""Gathers a worker's counts and samples in memory, and stores them in batches."""

import asyncio
import logging
from collections import Counter, defaultdict, deque
from collections.abc import Iterable

from coatcheck.errors import SetupError
from coatcheck.protocols import MaskedText
from coatcheck.proxy.console.counting import Key, count_request, store_counts
from coatcheck.proxy.console.sampling import Sampled, sampled
from coatcheck.settings import Settings
from coatcheck.statuses import explained
from coatcheck.store import Event
from coatcheck.vault import Samples, Vault

_FLUSH_SECONDS = 1
_SAMPLES_AT_ONCE = 20  # of each caller, the newest
_SHORTEST_KEY = 16  # a shorter one, as on loopback, may be an ordinary word
_log = logging.getLogger("coatcheck")


class Recorder:
    """For the event loop's thread. A request never waits for its database work."""

    def __init__(self, vault: Vault, settings: Settings) -> None:
        self._keys = _keys_in(settings)
        self._database = vault.database
        self._samples = Samples(vault)
        self._switches = self._samples.switches()
        self._counts = Counter[Key]()
        self._sampled: defaultdict[str, deque[Sampled]] = defaultdict(
            lambda: deque(maxlen=_SAMPLES_AT_ONCE)
        )
        self._flushing = asyncio.Lock()

    def star_out_keys_in(self, settings: Settings) -> None:
        """Takes the settings of a reload."""
        self._keys = _keys_in(settings)

    def count(self, event: Event, seconds: float) -> None:
        """`seconds` is the time that the gate itself took."""
        count_request(self._counts, event, seconds)

    def sample(
        self, event: Event, texts: Iterable[MaskedText], subject: str | None
    ) -> None:
        """Looks at the `texts` only if the caller's switch is on."""
        is_on = event.at < self._switches.get(event.caller, 0)
        if is_on and (masked := list(texts)):
            sample = sampled(event, masked, subject, self._keys)
            self._sampled[event.caller].append(sample)

    async def keep_flushing(self) -> None:
        while True:
            await asyncio.sleep(_FLUSH_SECONDS)
            await self.flush()

    async def flush(self) -> None:
        """Stores what has gathered, and learns of switches that another worker set."""
        async with self._flushing:
            try:
                await self._flush_counts()
                await self._flush_samples()
                self._switches = await asyncio.to_thread(self._samples.switches)
            except Exception as error:  # the next batch must still get its chance
                _log.error(
                    "The console's batch was not stored. %s", explained(error)[1]
                )

    async def _flush_counts(self) -> None:
        counts, self._counts = self._counts, Counter()
        try:
            if counts:
                await asyncio.to_thread(store_counts, self._database, counts)
        except SetupError:
            self._counts.update(counts)
            raise

    async def _flush_samples(self) -> None:
        batch = [each for waiting in self._sampled.values() for each in waiting]
        self._sampled.clear()
        if batch:
            await asyncio.to_thread(self._store_samples, batch)

    def _store_samples(self, batch: list[Sampled]) -> None:
        with self._database.write():
            for sample, values in batch:
                self._samples.add(sample, values)


def _keys_in(settings: Settings) -> list[str]:
    """Whoever reads a sample must not learn a caller's key, or a provider's."""
    secrets = list(settings.client_keys.values())
    secrets += [each.key for each in settings.upstreams.values() if each.key]
    keys = [secret.get_secret_value() for secret in secrets]
    return [key for key in keys if len(key) >= _SHORTEST_KEY]
