"""Runs the detector on each chunk by itself: here, on all cores, or on a cluster."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from functools import partial
from itertools import tee
from typing import TYPE_CHECKING

from coatcheck.bulk.chunks import CHUNK_CHARACTERS, Chunk
from coatcheck.bulk.processes import Pool
from coatcheck.detect import Analysis, read
from coatcheck.gate import Gate
from coatcheck.settings import Settings

if TYPE_CHECKING:
    from coatcheck.bulk.cluster.driver import Cluster

# Gives each chunk back with its analysis, in order.
Scanner = Callable[[Iterable[Chunk]], Iterator[Chunk]]

# Less than this is done before the processes would have started.
_WORTH_A_POOL = 4 * CHUNK_CHARACTERS
_workers_gate: Gate


def on_cores(gate: Gate, jobs: int) -> Scanner:
    """Only this process can run recognizers that are written in Python."""

    def scan(chunks: Iterable[Chunk]) -> Iterator[Chunk]:
        remaining = iter(chunks)
        seen = 0
        for chunk in remaining:
            yield chunk._replace(analysis=_analysed(gate, chunk))
            seen += len(chunk.text)
            if jobs > 1 and seen > _WORTH_A_POOL and not gate.policy.coded_recognizers:
                yield from _in_parallel(remaining, gate.settings, jobs)

    return scan


def on_cluster(cluster: "Cluster") -> Scanner:
    def scan(chunks: Iterable[Chunk]) -> Iterator[Chunk]:
        sent, kept = tee(chunks)
        for analysis, chunk in zip(cluster.each(_analysed, sent), kept, strict=True):
            yield chunk._replace(analysis=analysis)

    return scan


def _in_parallel(
    chunks: Iterator[Chunk], settings: Settings, jobs: int
) -> Iterator[Chunk]:
    with closing(Pool(jobs, partial(_prepare_worker, settings))) as pool:
        for chunk, analysis in pool.each(_analysed_in_worker, chunks, ahead=2):
            yield chunk._replace(analysis=analysis)


def _prepare_worker(settings: Settings) -> None:
    global _workers_gate
    _workers_gate = Gate(settings)


def _analysed_in_worker(chunk: Chunk) -> Analysis:
    return _analysed(_workers_gate, chunk)


def _analysed(gate: Gate, chunk: Chunk) -> Analysis:
    reading = read(chunk.header + chunk.text, chunk.delimiter)
    return gate.policy.detector.analyse(reading)
