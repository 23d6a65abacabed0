"""What is done to each file by itself, here or in worker processes: read it; mask and chunk it."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple, Self, TypeVar

from coatcheck.bulk import Pool, cores
from coatcheck.errors import BlockedError, InputError
from coatcheck.formats import Block, Document, read_file
from coatcheck.gate import Gate
from coatcheck.knowledge.masking import DocumentScope
from coatcheck.knowledge.model import Chunk, Problem, Progress
from coatcheck.knowledge.prepare.chunking import chunks_of
from coatcheck.knowledge.prepare.files import File
from coatcheck.knowledge.prepare.repeats import outline
from coatcheck.settings import Settings
from coatcheck.store import Key

_In = TypeVar("_In")
_Out = TypeVar("_Out")
_BATCH = 4
_WORTH_A_POOL = (
    400_000  # bytes to mask; less is done before the processes would have started
)
SHOWN_CHARACTERS = 6000


@dataclass
class Read:
    document: Document
    outline: bytes


@dataclass
class Finished:
    """One document past the gate."""

    source: str
    chunks: list[Chunk]
    dropped: list[Block]
    mentions: dict[str, bytes] = field(default_factory=dict)
    before: str = ""
    unread: str = ""


class LentKeys(NamedTuple):
    """What the steps need on a machine without the database. Neither key opens anything."""

    tokens: Key
    outlines: bytes


class Steps:
    def __init__(
        self, settings: Settings, gate: Gate | None, lent: LentKeys | None = None
    ) -> None:
        """Without a gate, nothing is masked."""
        self.settings, self.gate, self._lent = settings, gate, lent
        self._key = (
            lent.outlines
            if lent
            else gate.database.keys.lookup.digest("outline")
            if gate
            else b""
        )

    def lend(self) -> LentKeys | None:
        return (
            LentKeys(self.gate.database.keys.tokens, self._key) if self.gate else None
        )

    def read(self, file: File) -> Read | Problem:
        if file.refusal:
            return self.problem(file.source, file.refusal)
        try:
            document = read_file(file.path, file.source, self.settings.knowledge)
        except InputError as error:
            return self.problem(file.source, str(error))
        except OSError as error:
            return self.problem(file.source, f"Cannot be read: {error.strerror}.")
        document.original = document.original[: 5 * SHOWN_CHARACTERS]
        return Read(
            document,
            outline(document, self._key)
            if self.settings.knowledge.deduplicate
            else b"",
        )

    def finish(self, document: Document) -> Finished | Problem:
        try:
            return self.finished(document)
        except (BlockedError, InputError) as error:
            return self.problem(document.source, str(error))

    def finished(self, document: Document) -> Finished:
        before, mentions = document.original[:SHOWN_CHARACTERS], {}
        if self.gate:
            scope, original = self._scope(self.gate), document.original
            document = scope.document(document)
            # Only an index needs the hashes, so their key is never lent.
            mentions = (
                dict.fromkeys(scope.tokens(), b"") if self._lent else scope.mentions()
            )
            before = scope.original(original, SHOWN_CHARACTERS) if original else ""
        dropped = [block for block in document.blocks if block.dropped]
        chunks = chunks_of(document, self.settings.knowledge)
        return Finished(
            document.source, chunks, dropped, mentions, before, document.unread
        )

    def problem(self, source: str, cause: str) -> Problem:
        return Problem(
            self._scope(self.gate).name(source) if self.gate else source, cause
        )

    def _scope(self, gate: Gate) -> DocumentScope:
        return DocumentScope(gate, self._lent.tokens if self._lent else None)


class Workers:
    """Runs a step over many files, in order. The number of processes never changes the result."""

    def __init__(
        self,
        steps: Steps,
        jobs: int | None,
        files: Iterable[File],
        progress: Progress | None,
    ) -> None:
        self.steps, self._progress = steps, progress
        self._pool: Pool | None = None
        jobs, size = (
            jobs or cores(),
            sum(
                f.path.stat().st_size
                for f in files
                if not f.refusal and f.path.is_file()
            ),
        )
        if (
            jobs > 1
            and steps.gate
            and not steps.gate.policy.coded_recognizers
            and size > _WORTH_A_POOL
        ):
            self._pool = Pool(jobs, partial(_start_worker, steps.settings))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._pool:
            self._pool.close()

    def each(
        self, stage: str, step: Callable[[Steps, _In], _Out], items: list[_In]
    ) -> Iterator[_Out]:
        results = (
            _in_pool(self._pool, step, items)
            if self._pool
            else (step(self.steps, item) for item in items)
        )
        for done, result in enumerate(results, 1):
            if self._progress:
                self._progress(stage, done, len(items))
            yield result


def _in_pool(
    pool: Pool, step: Callable[[Steps, _In], _Out], items: list[_In]
) -> Iterator[_Out]:
    batches = (items[at : at + _BATCH] for at in range(0, len(items), _BATCH))
    for _, results in pool.each(partial(_in_worker, step), batches, ahead=8):
        yield from results


_worker_steps: list[Steps] = []


def _start_worker(settings: Settings) -> None:
    _worker_steps.append(Steps(settings, Gate(settings)))


def _in_worker(step: Callable[[Steps, _In], _Out], batch: list[_In]) -> list[_Out]:
    return [step(_worker_steps[0], item) for item in batch]
