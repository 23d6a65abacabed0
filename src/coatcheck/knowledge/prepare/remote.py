"""The steps on a Ray cluster.

What spans files stays with the driver, so shards never change the result.
"""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from coatcheck.bulk import Cluster, cluster_at
from coatcheck.errors import InputError, SetupError
from coatcheck.formats import ReadOptions, check_file
from coatcheck.gate import Gate
from coatcheck.knowledge.model import Progress
from coatcheck.knowledge.prepare.files import File, cause_of, read_options
from coatcheck.knowledge.prepare.steps import Steps, WorkerKeys
from coatcheck.knowledge.prepare.workers import Step, Workers


class _Upload(NamedTuple):
    """A file with its bytes, for a machine that cannot see the folder."""

    file: File
    content: bytes = b""


@contextmanager
def workers_at(
    address: str, steps: Steps, progress: Progress | None
) -> Iterator[Workers]:
    """Workers on the cluster whose head is at `address`."""
    if steps.gate and steps.gate.policy.coded_recognizers:
        raise SetupError(
            "Recognizers written in Python cannot go to a Ray cluster. "
            "Declare them in the settings, or run without it."
        )
    with cluster_at(address, steps.settings) as cluster:
        yield Workers(partial(_run_on_cluster, cluster, steps), progress)


def _run_on_cluster(
    cluster: Cluster, steps: Steps, step: Step, items: list[Any]
) -> Iterator[Any]:
    options = read_options(steps.settings)
    uploads = (_upload(it, options) if isinstance(it, File) else it for it in items)
    return cluster.each(partial(_run_on_worker, step, steps.worker_keys()), uploads)


def _upload(file: File, options: ReadOptions) -> _Upload:
    """Of the path on this machine, only the suffix travels."""
    if file.refusal:
        return _Upload(File(Path("file"), file.source, file.refusal))
    try:
        check_file(file.path, options)
        content = file.path.read_bytes()
    except (InputError, OSError) as error:
        return _Upload(File(Path("file"), file.source, cause_of(error)))
    return _Upload(File(Path(f"file{file.path.suffix}"), file.source), content)


def _run_on_worker(step: Step, keys: WorkerKeys | None, gate: Gate, item: Any) -> Any:
    steps = Steps(gate.settings, gate if keys else None, keys)
    if not isinstance(item, _Upload):
        return step(steps, item)
    # A reader takes a path. Only its owner may enter this folder.
    with tempfile.TemporaryDirectory(prefix="coatcheck-") as folder:
        path = folder / item.file.path
        path.write_bytes(item.content)
        return step(steps, item.file._replace(path=path))
