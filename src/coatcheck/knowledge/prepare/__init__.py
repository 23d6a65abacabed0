"""A folder of documents to clean, private chunks."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from pathlib import Path

from coatcheck.formats import Document
from coatcheck.gate import Gate
from coatcheck.knowledge.model import Chunk, Drop, Problem, Progress
from coatcheck.knowledge.prepare.duplicates import deduplicated
from coatcheck.knowledge.prepare.files import files_under
from coatcheck.knowledge.prepare.remote import workers_at
from coatcheck.knowledge.prepare.repeats import find_repeats, mark_repeats
from coatcheck.knowledge.prepare.steps import Finished, Read, Steps
from coatcheck.knowledge.prepare.workers import Workers, local_workers
from coatcheck.settings import Settings


@dataclass
class Prepared:
    """The chunks of a run, with what it left out and what it could not read."""

    chunks: list[Chunk] = field(default_factory=list)
    drops: list[Drop] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    documents: int = 0
    hidden_values: int = 0
    # The start of each sampled file as it was written, with its values hidden.
    before: dict[str, str] = field(default_factory=dict)


def prepare(
    path: Path | str,
    gate: Gate | None = None,
    *,
    jobs: int | None = 1,
    samples: int = 0,
    progress: Progress | None = None,
    ray: str | None = None,
) -> Prepared:
    """Read, mask and chunk a folder or one file, as the gate's settings say.

    `jobs=None` uses every core. `samples` is how many files a report shows. With `ray`,
    the HOST:PORT of a cluster, its workers take the place of this machine's cores.
    """
    gate = gate or Gate()
    steps = Steps(gate.settings, gate)
    return _prepare(Path(path), steps, jobs, samples, progress, ray)


def prepare_unmasked(
    path: Path | str,
    settings: Settings | None = None,
    *,
    samples: int = 0,
    progress: Progress | None = None,
    ray: str | None = None,
) -> Prepared:
    """`prepare` without the gate, for documents that are public already."""
    steps = Steps(settings or Settings(), None)
    return _prepare(Path(path), steps, 1, samples, progress, ray)


def _prepare(
    path: Path,
    steps: Steps,
    jobs: int | None,
    samples: int,
    progress: Progress | None,
    ray: str | None,
) -> Prepared:
    files = files_under(path, steps.settings.knowledge.exclude)
    started: AbstractContextManager[Workers]
    if ray is None:
        started = local_workers(steps, jobs, files, progress)
    else:
        started = workers_at(ray, steps, progress)
    with started as workers:
        read = list(workers.each("Reading", Steps.read, files))
        documents = _without_repeats([each for each in read if isinstance(each, Read)])
        _keep_originals(documents, samples)
        finished = list(workers.each("Preparing", Steps.finish, documents))

    problems = [each for each in (*read, *finished) if isinstance(each, Problem)]
    prepared = _gathered(finished, problems)
    if steps.settings.knowledge.deduplicate:
        prepared.chunks, duplicates = deduplicated(prepared.chunks)
        prepared.drops += duplicates
    return prepared


def _without_repeats(read: Sequence[Read]) -> list[Document]:
    """The documents, with the menus and notices that they share marked as dropped."""
    repeats = find_repeats([each.outline for each in read])
    for each, left_out in zip(read, repeats, strict=True):
        mark_repeats(each.document, left_out)
    return [each.document for each in read]


def _keep_originals(documents: Sequence[Document], samples: int) -> None:
    """Only so many documents, evenly spread, keep their text as it was written."""
    sampled = {number * len(documents) // samples for number in range(samples)}
    for number, document in enumerate(documents):
        if number not in sampled:
            document.original = ""


def _gathered(
    finished: Sequence[Finished | Problem], problems: list[Problem]
) -> Prepared:
    prepared = Prepared(problems=problems)
    tokens: set[str] = set()
    for each in finished:
        if isinstance(each, Problem):
            continue
        prepared.documents += 1
        prepared.chunks += each.chunks
        for block in each.dropped:
            twin = "" if block.twin is None else finished[block.twin].source
            text = block.plain_text(" | ")
            prepared.drops.append(Drop(each.source, block.dropped, text, twin))
        if each.unread:
            prepared.problems.append(Problem(each.source, each.unread))
        if each.before:
            prepared.before[each.source] = each.before
        tokens.update(each.mentions)
    prepared.hidden_values = len(tokens)
    return prepared
