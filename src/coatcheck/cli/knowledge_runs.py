"""What `prepare` and `index` do and print."""

import gc
import glob
import sys
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from coatcheck.errors import InputError, NotFoundError
from coatcheck.gate import Gate
from coatcheck.knowledge import Problem, Progress
from coatcheck.settings import Settings


class Outputs(NamedTuple):
    chunks: Path | None
    report: Path | None
    drops: Path | None


def settings_with(**options: Any) -> Settings:
    """Options go over the settings, except that exclusions add up."""
    options["exclude"] = [*Settings().knowledge.exclude, *(options["exclude"] or [])]
    return Settings(
        knowledge={name: value for name, value in options.items() if value is not None}
    )


def prepare(
    path: Path,
    settings: Settings,
    outputs: Outputs,
    jobs: int | None,
    *,
    mask: bool,
    ray: str | None = None,
) -> None:
    from coatcheck.knowledge import SAMPLES, output, write_report
    from coatcheck.knowledge import prepare as preparing

    started, samples = time.monotonic(), SAMPLES if outputs.report else 0
    gc.set_threshold(
        100_000
    )  # blocks form no cycles, and looking for some takes a fifth of the time
    settings = _without_outputs(path, settings, outputs)
    with _progress_bar() as progress:
        if mask:
            prepared = preparing.prepare(
                path,
                Gate(settings),
                jobs=jobs,
                samples=samples,
                progress=progress,
                ray=ray,
            )
        else:
            prepared = preparing.prepare_unmasked(
                path, settings, samples=samples, progress=progress, ray=ray
            )
    if not (prepared.documents or prepared.problems):
        raise NotFoundError(
            "There are no documents in that folder. Check the path and --exclude."
        )
    if outputs.chunks and str(outputs.chunks) != "-":
        output.write(prepared.chunks, outputs.chunks)
    else:
        output.write_lines(
            (chunk.as_record() for chunk in prepared.chunks), sys.stdout.buffer
        )
    if outputs.report:
        write_report(prepared, outputs.report)
    if outputs.drops:
        with output.replacing(outputs.drops) as file:
            output.write_lines((drop._asdict() for drop in prepared.drops), file)
    hidden = (
        f"{_count(prepared.hidden_values, 'value')} hidden" if mask else "NOT masked"
    )
    _say(
        f"{_count(prepared.documents, 'document')} to {_count(len(prepared.chunks), 'chunk')} "
        f"in {time.monotonic() - started:.1f} s; {hidden}."
    )
    if reasons := Counter(drop.reason for drop in prepared.drops).most_common():
        _say(
            f"Dropped: {', '.join(f'{reason} {count:,}' for reason, count in reasons)}."
        )
    _fail_on(prepared.problems)


def index(path: Path, settings: Settings, jobs: int | None) -> None:
    from coatcheck.knowledge import Index

    started, gate = time.monotonic(), Gate(settings)
    with closing(gate.database), _progress_bar() as progress:
        changes = Index(gate).sync(path, jobs=jobs, progress=progress)
    embedded = (
        f"; {_count(changes.embedded, 'chunk')} embedded" if changes.embedded else ""
    )
    _say(
        f"{changes.added:,} added, {changes.replaced:,} replaced, {changes.removed:,} removed, "
        f"{changes.unchanged:,} unchanged{embedded} in {time.monotonic() - started:.1f} s."
    )
    _fail_on(changes.problems)


def forget(path: Path, settings: Settings) -> None:
    from coatcheck.knowledge import Index

    gate = Gate(settings)
    with closing(gate.database):
        if not (count := Index(gate).forget(path)):
            raise NotFoundError(
                "Nothing was indexed from that path. Give it as it was given to `coatcheck index`."
            )
    _say(f"{_count(count, 'document')} removed.")


def _without_outputs(path: Path, settings: Settings, outputs: Outputs) -> Settings:
    """A second run must not take the first one's report for a document."""
    root, targets = path.resolve(), [each.resolve() for each in outputs if each]
    if (
        root in targets
        or len(set(targets)) < len(targets)
        or any(each.is_dir() for each in targets)
    ):
        raise InputError(
            "Give -o, --report and --drops each a file of its own, other than PATH."
        )
    inside = [
        glob.escape(each.relative_to(root).as_posix())
        for each in targets
        if each.is_relative_to(root)
    ]
    knowledge = settings.knowledge.model_copy(
        update={"exclude": [*settings.knowledge.exclude, *inside]}
    )
    return settings.model_copy(update={"knowledge": knowledge})


@contextmanager
def _progress_bar() -> Iterator[Progress | None]:
    if not sys.stderr.isatty():
        yield None
        return
    from rich import console, progress

    columns = (*progress.Progress.get_default_columns(), progress.MofNCompleteColumn())
    with progress.Progress(
        *columns, console=console.Console(stderr=True), transient=True
    ) as bar:
        tasks: dict[str, progress.TaskID] = {}

        def show(stage: str, done: int, total: int) -> None:
            if stage not in tasks:
                tasks[stage] = bar.add_task(stage)
            bar.update(tasks[stage], completed=done, total=total)

        yield show


def _fail_on(problems: Sequence[Problem]) -> None:
    for problem in problems:
        _say(f"{printable(problem.source)}: {problem.cause}")
    if problems:
        raise InputError(
            f"{_count(len(problems), 'file')} could not be taken in, as listed above. The rest is done."
        )


def printable(text: str) -> str:
    """A document must not be able to steer the terminal."""
    return "".join(
        each if each.isprintable() or each in "\n\t" else " " for each in text
    )


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def _say(line: str) -> None:
    print(line, file=sys.stderr)
