"""Takes a file or a folder through a conversion. An output file appears whole or not at all."""

import sys
import tempfile
from collections import deque
from collections.abc import Iterator
from itertools import chain, groupby
from pathlib import Path
from typing import NamedTuple

from rich.console import Console
from rich.progress import Progress

from coatcheck.bulk.chunks import Chunk, chunks_of, form_of
from coatcheck.bulk.conversions import Conversion
from coatcheck.bulk.files import opened, write_out
from coatcheck.errors import InputError


class Step(NamedTuple):
    """What a chunk's result belongs to."""

    path: Path | None
    encoding: str
    size: int
    failure: InputError | None = None


def convert(
    conversion: Conversion,
    path: Path | None,
    output: Path | None,
    form: str | None,
    encoding: str | None,
) -> None:
    folder = path if path and path.is_dir() else None
    if folder and output is None:
        raise InputError("A folder needs a folder to write to: pass --output.")
    if (
        path
        and output
        and (
            output.resolve().is_relative_to(path.resolve())
            or (folder and folder.resolve().is_relative_to(output.resolve()))
        )
    ):
        raise InputError(
            "--output must lie apart from the input, so that no original is overwritten."
        )
    paths: list[Path | None] = (
        [*sorted(each for each in folder.rglob("*") if each.is_file())]
        if folder
        else [path]
    )
    total = (
        sum(each.stat().st_size for each in paths if each and each.is_file()) or None
    )
    taken: set[Path] = set()
    skipped = 0
    with Progress(
        console=Console(stderr=True),
        redirect_stdout=False,
        disable=not _can_show_progress(output),
    ) as progress:
        task = progress.add_task("Converting", total=total)

        def counted(result: tuple[Step, str]) -> tuple[Step, str]:
            if result[0].failure:
                raise result[0].failure
            progress.advance(task, result[0].size)
            return result

        for source, results in groupby(
            _results(conversion, paths, form, encoding),
            key=lambda result: result[0].path,
        ):
            target = (
                _target(conversion, source.relative_to(folder), output, taken)
                if folder and source and output
                else output
            )
            try:
                _write(map(counted, results), target)
            except InputError as error:
                if not folder:
                    raise
                skipped += 1
                print(f"coatcheck: left out. {error}", file=sys.stderr)
        progress.update(task, completed=total)
    if skipped:
        raise InputError(
            f"{skipped} of {len(paths)} files could not be read and were left out. The others are in {output}."
        )


def _can_show_progress(output: Path | None) -> bool:
    return sys.stderr.isatty() and (output is not None or not sys.stdout.isatty())


def _results(
    conversion: Conversion,
    paths: list[Path | None],
    form: str | None,
    encoding: str | None,
) -> Iterator[tuple[Step, str]]:
    """The chunks of all files flow through as one stream, which keeps every core busy on small files too."""
    steps: deque[Step] = deque()

    def chunks() -> Iterator[Chunk]:
        for path in paths:
            try:
                with opened(path, encoding) as source:
                    for chunk in chain(
                        chunks_of(source, form or form_of(path)), [Chunk("")]
                    ):
                        steps.append(
                            Step(
                                path,
                                source.encoding,
                                len(chunk.text.encode("utf-8", "replace")),
                            )
                        )
                        yield chunk
            except InputError as error:
                steps.append(Step(path, "", 0, error))
                yield Chunk("")

    for text in conversion.chunks(chunks()):
        yield steps.popleft(), text


def _target(
    conversion: Conversion, relative: Path, output: Path, taken: set[Path]
) -> Path:
    """Names of files and folders may be personal too."""
    names = [
        *map(conversion.name, relative.parent.parts),
        conversion.name(relative.stem) + relative.suffix,
    ]
    target = wanted = output.joinpath(
        *(name.replace("/", "_") if name.strip(".") else "_" for name in names)
    )
    number = 1
    while target in taken:
        number += 1
        target = wanted.with_stem(f"{wanted.stem} {number}")
    taken.add(target)
    return target


def _write(results: Iterator[tuple[Step, str]], target: Path | None) -> None:
    """A file is written in the encoding that its source had; standard output is UTF-8."""
    first, text = next(results)
    texts = chain([text], (text for _, text in results))
    if target is None:
        for text in texts:
            write_out(text)
        return
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(
        dir=target.parent, prefix=".coatcheck-"
    ) as scratch:
        with Path(scratch, "part").open(
            "w", encoding=first.encoding, errors="backslashreplace", newline=""
        ) as file:
            file.writelines(texts)
        Path(scratch, "part").replace(target)
