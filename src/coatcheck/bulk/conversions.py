"""What `mask` and `restore` do to the chunks of a file."""

from collections.abc import Iterable, Iterator
from contextlib import closing
from functools import cache, partial
from typing import Protocol

from coatcheck.bulk.chunks import CHUNK_CHARACTERS, Chunk
from coatcheck.bulk.cluster.driver import Cluster
from coatcheck.bulk.processes import Pool
from coatcheck.detect import Analysis, read
from coatcheck.errors import NotFoundError
from coatcheck.gate import Gate, Scope, Segment, redacted, tokens

# Less than this is done before the processes would have started.
_WORTH_A_POOL = 4 * CHUNK_CHARACTERS


class Conversion(Protocol):
    def chunks(self, chunks: Iterable[Chunk]) -> Iterator[str]:
        """One result for each chunk, in order."""

    def name(self, name: str) -> str:
        """The result for a file's name."""


class Masking:
    """Masks in a scope, or redacts without one.

    Workers only scan. Tokens are issued here, in order, so that the number of cores
    never changes the result.
    """

    def __init__(self, gate: Gate, scope: Scope | None, jobs: int) -> None:
        self._gate = gate
        self._scope = scope
        self._jobs = jobs

    def chunks(self, chunks: Iterable[Chunk]) -> Iterator[str]:
        remaining = iter(chunks)
        seen = 0
        for chunk in remaining:
            scanned = _scanned(self._gate, chunk, redact=self._scope is None)
            yield self._finished(chunk, scanned)
            seen += len(chunk.text)
            if self._jobs > 1 and seen > _WORTH_A_POOL:
                yield from self._in_parallel(remaining)

    def name(self, name: str) -> str:
        if not self._gate.scan(name):
            return name
        return str(self._scope.mask(name) if self._scope else self._gate.redact(name))

    def _in_parallel(self, chunks: Iterator[Chunk]) -> Iterator[str]:
        scan = partial(_scanned_in_worker, redact=self._scope is None)
        with closing(Pool(self._jobs, _workers_gate)) as pool:
            for chunk, scanned in pool.each(scan, chunks, ahead=2):
                yield self._finished(chunk, scanned)

    def _finished(self, chunk: Chunk, scanned: Analysis | str) -> str:
        if isinstance(scanned, str):
            return chunk.own_part(scanned)
        assert self._scope is not None
        segment = Segment(chunk.text, delimiter=chunk.delimiter, analysis=scanned)
        (masked,) = self._scope.mask_segments([segment])
        return chunk.own_part(masked.text)


class RedactingOnCluster(Masking):
    def __init__(self, gate: Gate, cluster: Cluster) -> None:
        super().__init__(gate, None, 1)
        self._cluster = cluster

    def chunks(self, chunks: Iterable[Chunk]) -> Iterator[str]:
        return self._cluster.each(_redacted, chunks)


class Restoring:
    def __init__(self, gate: Gate, scope_name: str, caller: str) -> None:
        self._gate = gate
        self._scope_name = scope_name
        self._scope = gate.scope(scope_name, caller=caller)

    def chunks(self, chunks: Iterable[Chunk]) -> Iterator[str]:
        return (chunk.own_part(self._restored(chunk.text)) for chunk in chunks)

    def name(self, name: str) -> str:
        return self._restored(name)

    def _restored(self, text: str) -> str:
        restored = str(self._scope.restore(text))
        if restored == text and tokens.find(text) and not self._scope_exists():
            raise NotFoundError(
                "There is no scope of that name. Check its spelling, COATCHECK_HOME "
                "and --caller; or it has expired."
            )
        return restored

    def _scope_exists(self) -> bool:
        return self._gate.has_scope(self._scope_name, caller=self._scope.caller)


def _scanned(gate: Gate, chunk: Chunk, *, redact: bool) -> Analysis | str:
    """The redacted text, or what masking needs to know of it."""
    if redact:
        return redacted(chunk.text, gate.scan(chunk.text, delimiter=chunk.delimiter))
    return gate.policy.detector.analyse(read(chunk.text, chunk.delimiter))


@cache
def _workers_gate() -> Gate:
    return Gate()


def _scanned_in_worker(chunk: Chunk, *, redact: bool) -> Analysis | str:
    return _scanned(_workers_gate(), chunk, redact=redact)


def _redacted(gate: Gate, chunk: Chunk) -> str:
    return "".join(Masking(gate, None, 1).chunks([chunk]))
