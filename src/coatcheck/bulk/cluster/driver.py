"""Sends items through Ray Data in batches, and gives their results back in order."""

import pickle
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

from coatcheck.bulk.cluster.connection import joined
from coatcheck.bulk.cluster.worker import Answer, kit_for
from coatcheck.errors import SetupError, UpstreamError
from coatcheck.gate import Gate
from coatcheck.revision import revision
from coatcheck.settings import Settings

_In = TypeVar("_In")
_Out = TypeVar("_Out")
_Row = dict[str, Any]
_BATCH_BYTES, _BATCH_ITEMS = 100_000, 64
_ROUND_BYTES, _ROUND_BATCHES = (
    128_000_000,
    2048,
)  # bounds the driver's memory and the object store's


@contextmanager
def cluster_at(address: str, settings: Settings) -> Iterator["Cluster"]:
    with joined(address) as ray:
        yield Cluster(ray, settings)


class Cluster:
    def __init__(self, ray: Any, settings: Settings) -> None:
        self._ray = ray
        self._task = _task(ray.put(kit_for(settings)), revision())

    def each(
        self, function: Callable[[Gate, _In], _Out], items: Iterable[_In]
    ) -> Iterator[_Out]:
        """Items travel as bytes, so that Ray neither converts nor describes them."""
        groups = _grouped(map(pickle.dumps, items), _BATCH_BYTES, _BATCH_ITEMS)
        batches = (pickle.dumps((function, group)) for group in groups)
        for round_ in _grouped(batches, _ROUND_BYTES, _ROUND_BATCHES):
            for answer in self._answers(round_):
                yield from answer.results
                if answer.failure:
                    raise answer.failure

    def _answers(self, batches: list[bytes]) -> Iterator[Answer]:
        done = 0
        for row in self._rows(batches):
            if row["revision"] != revision():
                raise SetupError(
                    f"A Ray worker has Coatcheck {row['revision']}, and this machine has {revision()}. "
                    "Install the same revision on every node."
                )
            if row["number"] != done:
                break
            done += 1
            yield pickle.loads(row["answer"])
        if done != len(batches):
            raise UpstreamError(
                "The Ray cluster lost part of the work, or its order. Run it again."
            )

    def _rows(self, batches: list[bytes]) -> Iterator[_Row]:
        rows = [
            {"number": number, "batch": batch} for number, batch in enumerate(batches)
        ]
        try:
            yield from (
                self._ray.data.from_items(rows, override_num_blocks=len(rows))
                .map(self._task)
                .iter_rows()
            )
        except Exception as error:  # its message may show a row
            raise UpstreamError(
                f"The Ray cluster failed ({type(error).__name__}). Check its nodes and their memory, then run it again."
            ) from None


def _task(kit: object, wanted: str) -> Callable[[_Row], _Row]:
    """Ray sends an inner function's own code, so the check runs whatever the worker has installed."""

    def coatcheck(row: _Row) -> _Row:
        import ray

        try:
            from coatcheck.revision import revision

            if (found := revision()) != wanted:
                return {"number": row["number"], "revision": found, "answer": b""}
            from coatcheck.bulk.cluster.worker import answer
        except ImportError as error:
            return {
                "number": row["number"],
                "revision": f"missing or broken (no {error.name})",
                "answer": b"",
            }
        return {
            "number": row["number"],
            "revision": found,
            "answer": answer(ray.get, kit, row["batch"]),
        }

    return coatcheck


def _grouped(
    pieces: Iterable[bytes], most_bytes: int, most_pieces: int
) -> Iterator[list[bytes]]:
    group, size = list[bytes](), 0
    for piece in pieces:
        group.append(piece)
        size += len(piece)
        if size >= most_bytes or len(group) == most_pieces:
            yield group
            group, size = [], 0
    if group:
        yield group
