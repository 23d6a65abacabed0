"""A folder of documents to clean, private chunks."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from coatcheck.formats import Block
from coatcheck.gate import Gate
from coatcheck.knowledge.model import Chunk, Drop, Problem, Progress
from coatcheck.knowledge.prepare import repeats
from coatcheck.knowledge.prepare.duplicates import Duplicates
from coatcheck.knowledge.prepare.files import files_under
from coatcheck.knowledge.prepare.remote import workers_at
from coatcheck.knowledge.prepare.steps import Finished, Read, Steps, Workers
from coatcheck.settings import Settings


@dataclass
class Prepared:
    chunks: list[Chunk] = field(default_factory=list)
    drops: list[Drop] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    documents: int = 0
    hidden_values: int = 0
    before: dict[str, str] = field(
        default_factory=dict
    )  # the start of sampled files as written, values hidden


def prepare(
    path: Path | str,
    gate: Gate | None = None,
    *,
    jobs: int | None = 1,
    samples: int = 0,
    progress: Progress | None = None,
    ray: str | None = None,
) -> Prepared:
    """The gate's settings say how. `jobs=None` uses every core; `samples` is how many files a report shows.

    With `ray`, the HOST:PORT of a cluster, its workers take the place of this machine's cores.
    """
    gate = gate or Gate()
    return _prepare(
        Path(path), Steps(gate.settings, gate), jobs, samples, progress, ray
    )


def prepare_unmasked(
    path: Path | str,
    settings: Settings | None = None,
    *,
    samples: int = 0,
    progress: Progress | None = None,
    ray: str | None = None,
) -> Prepared:
    """The same without the gate, for documents that are public already."""
    return _prepare(
        Path(path), Steps(settings or Settings(), None), 1, samples, progress, ray
    )


def _prepare(
    path: Path,
    steps: Steps,
    jobs: int | None,
    samples: int,
    progress: Progress | None,
    ray: str | None,
) -> Prepared:
    files, prepared = files_under(path, steps.settings.knowledge.exclude), Prepared()
    with (
        Workers(steps, jobs, files, progress)
        if ray is None
        else workers_at(ray, steps, progress) as workers
    ):
        results = list(workers.each("Reading", Steps.read, files))
        read = [each for each in results if isinstance(each, Read)]
        sampled = {number * len(read) // samples for number in range(samples)}
        for number, left_out in enumerate(
            repeats.repeats([each.outline for each in read])
        ):
            repeats.mark(read[number].document, left_out)
            if number not in sampled:
                read[number].document.original = ""
        finished = list(
            workers.each("Preparing", Steps.finish, [each.document for each in read])
        )
    prepared.problems = [
        each for each in (*results, *finished) if isinstance(each, Problem)
    ]
    _gather(prepared, finished)
    if steps.settings.knowledge.deduplicate:
        duplicates = Duplicates()
        for chunk in prepared.chunks:
            duplicates.add(chunk)
        prepared.chunks = duplicates.finish()
        prepared.drops += duplicates.drops
    return prepared


def _gather(prepared: Prepared, finished: Sequence[Finished | Problem]) -> None:
    hidden: set[str] = set()
    for each in finished:
        if isinstance(each, Problem):
            continue
        prepared.documents += 1
        prepared.chunks += each.chunks
        prepared.drops += (
            Drop(
                each.source,
                block.dropped,
                _text(block),
                "" if block.twin is None else finished[block.twin].source,
            )
            for block in each.dropped
        )
        prepared.problems += [Problem(each.source, each.unread)] if each.unread else []
        prepared.before |= {each.source: each.before} if each.before else {}
        hidden.update(each.mentions)
    prepared.hidden_values = len(hidden)


def _text(block: Block) -> str:
    return block.text or "\n".join(map(" | ".join, block.rows))
