"""Takes a file or a folder through a conversion.

An output file appears whole or not at all.
"""

import sys
import tempfile
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import chain, groupby
from pathlib import Path
from typing import NamedTuple

from rich.console import Console
from rich.progress import Progress

from coatcheck.bulk.chunks import Chunk, chunks_of, form_of
from coatcheck.bulk.conversions import Conversion
from coatcheck.bulk.files import opened
from coatcheck.bulk.writing import write_out
from coatcheck.errors import InputError


class _Piece(NamedTuple):
    """One chunk's converted text, or the failure that ended its file."""

    path: Path | None
    encoding: str = ""
    size: int = 0  # of the chunk, in bytes
    text: str = ""
    failure: InputError | None = None


def convert(
    conversion: Conversion,
    path: Path | None,
    output: Path | None,
    form: str | None,
    encoding: str | None,
) -> None:
    """Convert `path` into `output`. None stands for standard input or output.

    A folder's files that cannot be read are named and left out, and InputError is
    raised after the others are written.
    """
    if path and output and _overlap(path, output):
        raise InputError(
            "--output must lie apart from the input, "
            "so that no original is overwritten."
        )
    if path is None or not path.is_dir():
        with _progress_bar([path], output) as advance:
            _write(_converted(conversion, [path], form, encoding), output, advance)
    elif output:
        _convert_folder(conversion, path, output, form, encoding)
    else:
        raise InputError("A folder needs a folder to write to: pass --output.")


def _overlap(path: Path, output: Path) -> bool:
    path = path.resolve()
    output = output.resolve()
    if output.is_relative_to(path):
        return True
    return path.is_dir() and path.is_relative_to(output)


def _convert_folder(
    conversion: Conversion,
    folder: Path,
    output: Path,
    form: str | None,
    encoding: str | None,
) -> None:
    paths = sorted(path for path in folder.rglob("*") if path.is_file())
    pieces = _converted(conversion, paths, form, encoding)
    taken: set[Path] = set()
    skipped = 0
    with _progress_bar(paths, output) as advance:
        for path, own_pieces in groupby(pieces, key=lambda piece: piece.path):
            assert path is not None
            wanted = output / _converted_path(conversion, path.relative_to(folder))
            try:
                _write(own_pieces, _claim(wanted, taken), advance)
            except InputError as error:
                skipped += 1
                print(f"coatcheck: left out. {error}", file=sys.stderr)
    if skipped:
        raise InputError(
            f"{skipped} of {len(paths)} files could not be read and were left out. "
            f"The others are in {output}."
        )


@contextmanager
def _progress_bar(
    paths: Sequence[Path | None], output: Path | None
) -> Iterator[Callable[[int], None]]:
    """Gives a function that moves the bar on by so many bytes."""
    total = sum(path.stat().st_size for path in paths if path and path.is_file())
    data_is_on_screen = output is None and sys.stdout.isatty()
    progress = Progress(
        console=Console(stderr=True),
        redirect_stdout=False,
        disable=data_is_on_screen or not sys.stderr.isatty(),
    )
    with progress:
        task = progress.add_task("Converting", total=total or None)
        yield partial(progress.advance, task)
        progress.update(task, completed=total or None)


def _converted(
    conversion: Conversion,
    paths: Sequence[Path | None],
    form: str | None,
    encoding: str | None,
) -> Iterator[_Piece]:
    """All files flow through as one stream, so small ones keep every core busy too."""
    waiting: deque[_Piece] = deque()

    def chunks() -> Iterator[Chunk]:
        for path in paths:
            for piece, chunk in _read(path, form or form_of(path), encoding):
                waiting.append(piece)
                yield chunk

    for text in conversion.chunks(chunks()):
        yield waiting.popleft()._replace(text=text)


def _read(
    path: Path | None, form: str, encoding: str | None
) -> Iterator[tuple[_Piece, Chunk]]:
    """The file's chunks. The last is empty, so that even an empty file has one."""
    try:
        with opened(path, encoding) as source:
            for chunk in chain(chunks_of(source, form), [Chunk("")]):
                size = len(chunk.text.encode("utf-8", "replace"))
                yield _Piece(path, source.encoding, size), chunk
    except InputError as error:
        yield _Piece(path, failure=error), Chunk("")


def _converted_path(conversion: Conversion, relative: Path) -> Path:
    """Names of files and folders may be personal too."""
    names = [conversion.name(folder) for folder in relative.parent.parts]
    names.append(conversion.name(relative.stem) + relative.suffix)
    return Path(*map(_harmless, names))


def _harmless(name: str) -> str:
    """A restored name must not lead to another folder."""
    if not name.strip("."):
        return "_"
    return name.replace("/", "_")


def _claim(wanted: Path, taken: set[Path]) -> Path:
    """The path, with a number if another file's name was converted to it first."""
    target = wanted
    number = 1
    while target in taken:
        number += 1
        target = wanted.with_stem(f"{wanted.stem} {number}")
    taken.add(target)
    return target


def _write(
    pieces: Iterator[_Piece], target: Path | None, advance: Callable[[int], None]
) -> None:
    """A file gets the encoding that its source had; standard output gets UTF-8."""
    pieces = _checked(pieces, advance)
    first = next(pieces)
    texts = (piece.text for piece in chain([first], pieces))
    if target:
        _write_file(texts, target, first.encoding)
        return
    for text in texts:
        write_out(text)


def _checked(
    pieces: Iterable[_Piece], advance: Callable[[int], None]
) -> Iterator[_Piece]:
    for piece in pieces:
        if piece.failure:
            raise piece.failure
        advance(piece.size)
        yield piece


def _write_file(texts: Iterable[str], target: Path, encoding: str) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=target.parent, prefix=".coatcheck-") as folder:
        part = Path(folder, "part")
        with part.open(
            "w", encoding=encoding, errors="backslashreplace", newline=""
        ) as file:
            file.writelines(texts)
        part.replace(target)
