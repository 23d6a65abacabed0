"""Sends items through Ray Data in batches, and gives their results back in order."""

import pickle
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

from coatcheck.bulk.cluster.connection import joined
from coatcheck.bulk.cluster.worker import Answer, packed_settings
from coatcheck.errors import SetupError, UpstreamError
from coatcheck.gate import Gate
from coatcheck.revision import revision
from coatcheck.settings import Settings

_In = TypeVar("_In")
_Out = TypeVar("_Out")
_Row = dict[str, Any]
_BATCH_BYTES = 100_000
_BATCH_ITEMS = 64
# A round bounds what the driver and the object store hold at once.
_ROUND_BYTES = 128_000_000
_ROUND_BATCHES = 2048


@contextmanager
def cluster_at(address: str, settings: Settings) -> Iterator["Cluster"]:
    """The cluster whose head is at HOST:PORT, joined for the block."""
    with joined(address) as ray:
        yield Cluster(ray, settings)


class Cluster:
    """A joined cluster, whose workers each have a gate with these settings."""

    def __init__(self, ray: Any, settings: Settings) -> None:
        self._ray = ray
        self._task = _task(ray.put(packed_settings(settings)), revision())

    def each(
        self, function: Callable[[Gate, _In], _Out], items: Iterable[_In]
    ) -> Iterator[_Out]:
        """The result of `function` for each item, in order.

        Items travel as bytes, so that Ray neither converts nor describes them.
        """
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
                    f"A Ray worker has Coatcheck {row['revision']}, "
                    f"and this machine has {revision()}. "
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
            dataset = self._ray.data.from_items(rows, override_num_blocks=len(rows))
            yield from dataset.map(self._task).iter_rows()
        except Exception as error:  # its message may show a row
            raise UpstreamError(
                f"The Ray cluster failed ({type(error).__name__}). "
                "Check its nodes and their memory, then run it again."
            ) from None


def _task(settings_reference: object, wanted: str) -> Callable[[_Row], _Row]:
    """The function that Ray maps over the rows. It answers only on revision `wanted`.

    Ray sends an inner function's own code, so that check runs whatever a worker has.
    """

    def coatcheck(row: _Row) -> _Row:
        import ray

        result = {"number": row["number"], "answer": b""}
        try:
            from coatcheck.revision import revision

            result["revision"] = revision()
            if result["revision"] != wanted:
                return result
            from coatcheck.bulk.cluster.worker import answer
        except ImportError as error:
            return result | {"revision": f"missing or broken (no {error.name})"}
        return result | {"answer": answer(ray.get, settings_reference, row["batch"])}

    return coatcheck


def _grouped(
    pieces: Iterable[bytes], most_bytes: int, most_pieces: int
) -> Iterator[list[bytes]]:
    group: list[bytes] = []
    size = 0
    for piece in pieces:
        group.append(piece)
        size += len(piece)
        if size >= most_bytes or len(group) == most_pieces:
            yield group
            group = []
            size = 0
    if group:
        yield group
