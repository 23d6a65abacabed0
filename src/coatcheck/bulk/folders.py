"""Lists what a folder holds, through its links."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple


class Found(NamedTuple):
    """A file or a folder. With a `problem`, it cannot be converted."""

    path: Path
    is_folder: bool = False
    problem: str = ""


def contents(folder: Path, output: Path) -> Iterator[Found]:
    """All that lies under the folder, by name. A folder comes before its files."""
    followed: set[Path] = set()
    waiting = sorted(folder.iterdir(), reverse=True)
    while waiting:
        path = waiting.pop()
        try:
            problem = _problem(path, output, followed)
            is_folder = not problem and path.is_dir()
            if is_folder:
                waiting += sorted(path.iterdir(), reverse=True)
        except OSError as error:
            yield Found(path, problem=f"{path}: {error.strerror}.")
        else:
            yield Found(path, is_folder, problem)


def _problem(path: Path, output: Path, followed: set[Path]) -> str:
    if not path.exists():
        return f"{path} is a link to nothing."
    if not (path.is_file() or path.is_dir()):
        return f"{path} is neither a file nor a folder."
    if not path.is_symlink():
        return ""
    target = path.resolve()
    if overlap(target, output):
        return f"{path} is a link to the output."
    if path.parent.resolve().is_relative_to(target) or target in followed:
        return f"{path} is a link to a folder that is read already."
    if target.is_dir():
        followed.add(target)
    return ""


def overlap(path: Path, output: Path) -> bool:
    """Whether writing the output could change what is read from `path`."""
    path = path.resolve()
    output = output.resolve()
    return output.is_relative_to(path) or path.is_relative_to(output)
