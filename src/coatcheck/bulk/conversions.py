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
from coatcheck.gate import Gate, Message, Passage, Scope, redacted
from coatcheck.gate.tokens import TOKEN

_WORTH_A_POOL = (
    4 * CHUNK_CHARACTERS
)  # less is done before the processes would have started


class Conversion(Protocol):
    def chunks(self, chunks: Iterable[Chunk]) -> Iterator[str]:
        """One result for each chunk, in order."""

    def name(self, name: str) -> str: ...


def _scanned(gate: Gate, chunk: Chunk, redact: bool) -> Analysis | str:
    detector = gate.policy.detector
    return (
        redacted(chunk.text, gate.scan(chunk.text, delimiter=chunk.delimiter))
        if redact
        else detector.analyse(read(chunk.text, chunk.delimiter))
    )


@cache
def _workers_gate() -> Gate:
    return Gate()


def _scanned_in_worker(chunk: Chunk, redact: bool) -> Analysis | str:
    return _scanned(_workers_gate(), chunk, redact)


class Masking:
    """Workers scan; tokens are issued here, in order, so the number of cores never changes the result."""

    def __init__(self, gate: Gate, scope: Scope | None, jobs: int) -> None:
        self._gate, self._scope, self._jobs = gate, scope, jobs

    def chunks(self, chunks: Iterable[Chunk]) -> Iterator[str]:
        remaining, seen = iter(chunks), 0
        for chunk in remaining:
            yield self._finished(
                chunk, _scanned(self._gate, chunk, self._scope is None)
            )
            seen += len(chunk.text)
            if self._jobs > 1 and seen > _WORTH_A_POOL:
                yield from self._in_parallel(remaining)

    def name(self, name: str) -> str:
        if not self._gate.scan(name):
            return name
        return str(self._scope.mask(name) if self._scope else self._gate.redact(name))

    def _in_parallel(self, chunks: Iterator[Chunk]) -> Iterator[str]:
        with closing(Pool(self._jobs, _workers_gate)) as pool:
            for chunk, scanned in pool.each(
                partial(_scanned_in_worker, redact=self._scope is None), chunks, ahead=2
            ):
                yield self._finished(chunk, scanned)

    def _finished(self, chunk: Chunk, scanned: Analysis | str) -> str:
        if isinstance(scanned, str):
            return chunk.own_part(scanned)
        assert self._scope is not None
        passage = Passage(chunk.text, delimiter=chunk.delimiter, analysis=scanned)
        self._scope.mask_turn([Message("user", [passage])])
        return chunk.own_part(passage.masked)


class RedactingOnCluster(Masking):
    def __init__(self, gate: Gate, cluster: Cluster) -> None:
        super().__init__(gate, None, 1)
        self._cluster = cluster

    def chunks(self, chunks: Iterable[Chunk]) -> Iterator[str]:
        return self._cluster.each(_redacted, chunks)


def _redacted(gate: Gate, chunk: Chunk) -> str:
    return "".join(Masking(gate, None, 1).chunks([chunk]))


class Restoring:
    def __init__(self, gate: Gate, name: str, caller: str) -> None:
        self._gate, self._name, self._scope = (
            gate,
            name,
            gate.scope(name, caller=caller),
        )

    def chunks(self, chunks: Iterable[Chunk]) -> Iterator[str]:
        return (chunk.own_part(self.name(chunk.text)) for chunk in chunks)

    def name(self, name: str) -> str:
        restored = str(self._scope.restore(name))
        if (
            restored == name
            and TOKEN.search(name)
            and not self._gate.has_scope(self._name, caller=self._scope.caller)
        ):
            raise NotFoundError(
                "There is no scope of that name. Check its spelling, COATCHECK_HOME and --caller; or it has expired."
            )
        return restored
