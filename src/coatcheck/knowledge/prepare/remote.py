"""The steps on a Ray cluster. What spans files stays with the driver, so shards never change the result."""

import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import NamedTuple, TypeVar

from coatcheck.bulk import Cluster, cluster_at
from coatcheck.errors import InputError, SetupError
from coatcheck.formats import check_file
from coatcheck.gate import Gate
from coatcheck.knowledge.model import Progress
from coatcheck.knowledge.prepare.files import File
from coatcheck.knowledge.prepare.steps import LentKeys, Steps

_In = TypeVar("_In")
_Out = TypeVar("_Out")


class _Parcel(NamedTuple):
    """A file with its bytes, for a machine that cannot see the folder."""

    file: File
    content: bytes


@contextmanager
def workers_at(
    address: str, steps: Steps, progress: Progress | None
) -> Iterator["RemoteWorkers"]:
    if steps.gate and steps.gate.policy.coded_recognizers:
        raise SetupError(
            "Recognizers written in Python cannot go to a Ray cluster. Declare them in the settings, or run without it."
        )
    with cluster_at(address, steps.settings) as cluster:
        yield RemoteWorkers(cluster, steps, progress)


class RemoteWorkers:
    def __init__(
        self, cluster: Cluster, steps: Steps, progress: Progress | None
    ) -> None:
        self._cluster, self._steps, self._progress = cluster, steps, progress

    def each(
        self, stage: str, step: Callable[[Steps, _In], _Out], items: list[_In]
    ) -> Iterator[_Out]:
        packed = (
            self._packed(item) if isinstance(item, File) else item for item in items
        )
        for done, result in enumerate(
            self._cluster.each(partial(_on_worker, step, self._steps.lend()), packed), 1
        ):
            if self._progress:
                self._progress(stage, done, len(items))
            yield result

    def _packed(self, file: File) -> _Parcel:
        refusal = file.refusal
        try:
            if not refusal:
                check_file(file.path, self._steps.settings.knowledge)
                return _Parcel(
                    File(Path(f"file{file.path.suffix}"), file.source),
                    file.path.read_bytes(),
                )
        except InputError as error:
            refusal = str(error)
        except OSError as error:
            refusal = f"Cannot be read: {error.strerror}."
        return _Parcel(File(Path("file"), file.source, refusal), b"")


def _on_worker(
    step: Callable[..., _Out], keys: LentKeys | None, gate: Gate, item: object
) -> _Out:
    steps = Steps(gate.settings, gate if keys else None, keys)
    if not isinstance(item, _Parcel):
        return step(steps, item)
    with tempfile.TemporaryDirectory(
        prefix="coatcheck-"
    ) as folder:  # readers take a path; only the owner may enter
        path = folder / item.file.path
        path.write_bytes(item.content)
        return step(steps, item.file._replace(path=path))
