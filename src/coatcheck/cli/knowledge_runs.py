"""What `prepare` and `index` do and print."""

import glob
import sys
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from coatcheck.bulk import replacing
from coatcheck.cli.terminal import counted, printable, say
from coatcheck.errors import InputError, NotFoundError
from coatcheck.extras import needing
from coatcheck.gate import Gate
from coatcheck.knowledge import Problem, Progress, output
from coatcheck.settings import Settings

if TYPE_CHECKING:
    from coatcheck.knowledge import Index
    from coatcheck.knowledge.prepare import Prepared


class Outputs(NamedTuple):
    """The files that `prepare` is asked to write."""

    chunks: Path | None
    report: Path | None
    drops: Path | None


def settings_with(exclude: list[str] | None, **options: Any) -> Settings:
    """The settings with the given options over them. Exclusions add up instead."""
    knowledge = {name: value for name, value in options.items() if value is not None}
    knowledge["exclude"] = [*Settings().knowledge.exclude, *(exclude or [])]
    return Settings(knowledge=knowledge)


def prepare(
    path: Path,
    settings: Settings,
    outputs: Outputs,
    jobs: int | None,
    *,
    mask: bool,
    ray: str | None = None,
) -> None:
    """Prepare the documents, write the outputs, and sum up on standard error."""
    with needing("knowledge" if ray is None else "ray"):
        from coatcheck.knowledge import SAMPLES
        from coatcheck.knowledge.prepare import prepare, prepare_unmasked

    if outputs.chunks:
        output.require_writer(outputs.chunks)
    started = time.monotonic()
    settings = _excluding_outputs(path, settings, outputs)
    samples = SAMPLES if outputs.report else 0
    with _progress_bar() as progress:
        options: dict[str, Any] = {"samples": samples, "progress": progress, "ray": ray}
        if mask:
            prepared = prepare(path, Gate(settings), jobs=jobs, **options)
        else:
            prepared = prepare_unmasked(path, settings, **options)
    if not (prepared.documents or prepared.problems):
        raise NotFoundError(
            "There are no documents in that folder. Check the path and --exclude."
        )
    _write(prepared, outputs)
    _sum_up(prepared, time.monotonic() - started, masked=mask)
    _fail_on(prepared.problems)


def _write(prepared: "Prepared", outputs: Outputs) -> None:
    from coatcheck.knowledge import write_report

    if outputs.chunks and str(outputs.chunks) != "-":
        output.write(prepared.chunks, outputs.chunks)
    else:
        records = (chunk.as_record() for chunk in prepared.chunks)
        output.write_lines(records, sys.stdout.buffer)
    if outputs.report:
        write_report(prepared, outputs.report)
    if outputs.drops:
        with replacing(outputs.drops) as file:
            output.write_lines((drop._asdict() for drop in prepared.drops), file)


def _sum_up(prepared: "Prepared", seconds: float, *, masked: bool) -> None:
    documents = counted(prepared.documents, "document")
    chunks = counted(len(prepared.chunks), "chunk")
    hidden = "NOT masked"
    if masked:
        hidden = f"{counted(prepared.hidden_values, 'value')} hidden"
    say(f"{documents} to {chunks} in {seconds:.1f} s; {hidden}.")

    reasons = Counter(drop.reason for drop in prepared.drops).most_common()
    if reasons:
        listed = ", ".join(f"{reason} {count:,}" for reason, count in reasons)
        say(f"Dropped: {listed}.")


def index(path: Path, settings: Settings, jobs: int | None) -> None:
    """Bring the index in step with `path`, and sum up on standard error."""
    started = time.monotonic()
    with opened_index(settings) as index, _progress_bar() as progress:
        changes = index.sync(path, jobs=jobs, progress=progress)
    summary = (
        f"{changes.added:,} added, {changes.replaced:,} replaced, "
        f"{changes.removed:,} removed, {changes.unchanged:,} unchanged"
    )
    if changes.embedded:
        summary += f"; {counted(changes.embedded, 'chunk')} embedded"
    say(f"{summary} in {time.monotonic() - started:.1f} s.")
    _fail_on(changes.problems)


def forget(path: Path, settings: Settings) -> None:
    """Take what came from `path` out of the index."""
    with opened_index(settings) as index:
        count = index.forget(path)
    if not count:
        raise NotFoundError(
            "Nothing was indexed from that path. "
            "Give it as it was given to `coatcheck index`."
        )
    say(f"{counted(count, 'document')} removed.")


@contextmanager
def opened_index(settings: Settings) -> Iterator["Index"]:
    """The index, whose database is closed after the block."""
    knowledge = settings.knowledge
    embeds_here = knowledge.embedding_model and not knowledge.embedding_url
    with needing("local-embeddings" if embeds_here else "knowledge"):
        from coatcheck.knowledge import Index

    gate = Gate(settings)
    with closing(gate.database):
        yield Index(gate)


def _excluding_outputs(path: Path, settings: Settings, outputs: Outputs) -> Settings:
    """Exclude the outputs, or a second run would take the report for a document."""
    root = path.resolve()
    targets = [each.resolve() for each in outputs if each]
    are_distinct = len({root, *targets}) == len(targets) + 1
    if not are_distinct or any(target.is_dir() for target in targets):
        raise InputError(
            "Give -o, --report and --drops each a file of its own, other than PATH."
        )
    exclude = list(settings.knowledge.exclude)
    for target in targets:
        if target.is_relative_to(root):
            exclude.append(glob.escape(target.relative_to(root).as_posix()))
    knowledge = settings.knowledge.model_copy(update={"exclude": exclude})
    return settings.model_copy(update={"knowledge": knowledge})


@contextmanager
def _progress_bar() -> Iterator[Progress | None]:
    if not sys.stderr.isatty():
        yield None
        return
    from rich import progress
    from rich.console import Console

    columns = (*progress.Progress.get_default_columns(), progress.MofNCompleteColumn())
    bar = progress.Progress(*columns, console=Console(stderr=True), transient=True)
    tasks: dict[str, progress.TaskID] = {}

    def show(stage: str, done: int, total: int) -> None:
        if stage not in tasks:
            tasks[stage] = bar.add_task(stage)
        bar.update(tasks[stage], completed=done, total=total)

    with bar:
        yield show


def _fail_on(problems: Sequence[Problem]) -> None:
    for problem in problems:
        say(f"{printable(problem.source)}: {problem.cause}")
    if problems:
        raise InputError(
            f"{counted(len(problems), 'file')} could not be taken in, as listed above. "
            "The rest is done."
        )
