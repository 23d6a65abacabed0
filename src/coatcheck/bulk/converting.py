"""Takes a file or a folder through a conversion.

It reads all the input before it writes, and each output appears whole or not at all.
"""

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import NamedTuple, Protocol

from coatcheck.bulk.chunks import Chunk, chunks_of
from coatcheck.bulk.files import Encoding, is_standard_input, opened
from coatcheck.bulk.folders import Found, contents, overlap
from coatcheck.bulk.layout import Form, form_by_name
from coatcheck.bulk.names import FreeNames
from coatcheck.bulk.spool import spooled
from coatcheck.bulk.writing import ANY_ACCESS, make_folder, replacing, write_out
from coatcheck.errors import InputError


class Conversion(Protocol):
    access: int  # the most permissions that a result may have

    def study(self, chunks: Iterable[Chunk], names: Iterable[str]) -> Iterator[Chunk]:
        """The first pass, which gives each chunk back for the second."""

    def text(self, chunk: Chunk) -> str:
        """The result for a chunk."""

    def name(self, name: str) -> str:
        """The result for the name of a file or a folder."""


class Options(NamedTuple):
    form: Form | None = None
    encoding: str | None = None
    shows_progress: bool = False


@dataclass
class _Input:
    """A file, or standard input, and what the first pass learnt of it."""

    path: Path | None
    chunks: int = 0
    encoding: Encoding = field(default_factory=Encoding)
    access: int = ANY_ACCESS
    problem: str = ""


def convert(
    conversion: Conversion, path: Path | None, output: Path | None, options: Options
) -> None:
    """Convert `path` into `output`. None stands for standard input or output.

    What cannot be converted in a folder is left out, and InputError names it after
    the rest is written.
    """
    if is_standard_input(path):
        path = None
    if path and output and overlap(path, output):
        raise InputError(
            "--output must lie apart from the input, "
            "so that no original is overwritten."
        )
    if path is None or not path.is_dir():
        _convert_file(conversion, _Input(path), output, options)
    elif output:
        _convert_folder(conversion, path, output, options)
    else:
        raise InputError("A folder needs a folder to write to: pass --output.")


def _convert_file(
    conversion: Conversion, file: _Input, output: Path | None, options: Options
) -> None:
    if output and output.is_dir():
        raise InputError(f"{output} is a folder. Give --output the name of a file.")
    with _progress_bar([file], output, options) as counted:
        studied = conversion.study(_read(file, options), ())
        with spooled(counted(studied)) as chunks:
            _write(conversion, file, counted(chunks), output)


def _convert_folder(
    conversion: Conversion, folder: Path, output: Path, options: Options
) -> None:
    found = list(contents(folder, output))
    problems = [each.problem for each in found if each.problem]
    usable = [each for each in found if not each.problem]
    files = {each.path: _Input(each.path) for each in usable if not each.is_folder}
    names = [each.path.name for each in usable]
    with _progress_bar(list(files.values()), output, options) as counted:
        studied = conversion.study(_read_all(files.values(), options), names)
        with spooled(counted(studied)) as chunks:
            targets = _targets(conversion, folder, usable, output)
            for path, file in files.items():
                own_chunks = counted(islice(chunks, file.chunks))
                _write_or_leave_out(conversion, file, own_chunks, targets[path])
    problems += [file.problem for file in files.values() if file.problem]
    if problems:
        raise InputError(_left_out(problems, output))


def _left_out(problems: list[str], output: Path) -> str:
    listed = "".join(f"\n  {problem}" for problem in problems)
    return f"Left out {len(problems):,}, and wrote the other files in {output}:{listed}"


def _read(file: _Input, options: Options) -> Iterator[Chunk]:
    with opened(file.path, options.encoding) as source:
        file.encoding = source.encoding
        file.access = source.access
        for chunk in chunks_of(source, options.form or form_by_name(file.path)):
            file.chunks += 1
            yield chunk


def _read_all(files: Iterable[_Input], options: Options) -> Iterator[Chunk]:
    """All files flow through as one stream, so small ones keep every core busy too."""
    for file in files:
        try:
            yield from _read(file, options)
        except InputError as error:
            file.problem = str(error)
        except OSError as error:
            file.problem = f"{file.path}: {error.strerror}."


def _targets(
    conversion: Conversion, folder: Path, found: Sequence[Found], output: Path
) -> dict[Path, Path]:
    """The path of each result, with its name converted. The folders are made."""
    free_names = FreeNames()
    targets = {folder: output}
    make_folder(output, conversion.access & folder.stat().st_mode)
    for path, is_folder, _ in found:
        target = free_names.claim(targets[path.parent], conversion.name(path.name))
        if target.is_symlink():  # it might lead to an original
            target.unlink()
        if is_folder:
            make_folder(target, conversion.access & path.stat().st_mode)
        targets[path] = target
    return targets


def _write_or_leave_out(
    conversion: Conversion, file: _Input, chunks: Iterator[Chunk], target: Path
) -> None:
    try:
        if not file.problem:
            _write(conversion, file, chunks, target)
    except InputError as error:
        file.problem = f"{file.path}: {error}"
    for _ in chunks:  # the next file's come after these
        pass


def _write(
    conversion: Conversion, file: _Input, chunks: Iterable[Chunk], target: Path | None
) -> None:
    """A file gets the encoding that its source had; standard output gets UTF-8."""
    texts = map(conversion.text, chunks)
    if target is None:
        for text in texts:
            write_out(text)
        return
    with replacing(target, conversion.access & file.access) as written:
        written.writelines(file.encoding.encoded(texts))


@contextmanager
def _progress_bar(
    files: Sequence[_Input], output: Path | None, options: Options
) -> Iterator[Callable[[Iterable[Chunk]], Iterator[Chunk]]]:
    """Gives a function that moves the bar on as chunks go through it, in each pass."""
    data_is_on_screen = output is None and sys.stdout.isatty()
    if data_is_on_screen or not (options.shows_progress and sys.stderr.isatty()):
        yield iter
        return
    from rich.console import Console
    from rich.progress import Progress

    def counted(chunks: Iterable[Chunk]) -> Iterator[Chunk]:
        for chunk in chunks:
            yield chunk
            progress.advance(task, len(chunk.text.encode("utf-8", "replace")))

    total = 2 * sum(file.path.stat().st_size for file in files if file.path) or None
    with Progress(console=Console(stderr=True), redirect_stdout=False) as progress:
        task = progress.add_task("Converting", total=total)
        yield counted
        progress.update(task, completed=total)
