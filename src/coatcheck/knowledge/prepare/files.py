"""Which files a path stands for."""

import os
import unicodedata
from collections.abc import Sequence
from fnmatch import fnmatchcase
from pathlib import Path
from typing import NamedTuple

from coatcheck.errors import NotFoundError

_LITTER = (
    ".*",
    "~$*",
    "node_modules",
    "__pycache__",
    "__MACOSX",
    "Thumbs.db",
    "desktop.ini",
)


class File(NamedTuple):
    path: Path
    source: str  # relative to what was asked for, and not yet masked
    refusal: str = ""


def files_under(root: Path, exclude: Sequence[str]) -> list[File]:
    if not root.exists():
        raise NotFoundError("There is no such file or folder. Check the path.")
    root = root.resolve()
    if not root.is_dir():
        return [File(root, _readable(root.name))]
    found: list[File] = []
    folders = [(root, "")]
    while folders:
        folder, prefix = folders.pop()
        try:
            entries = list(os.scandir(folder))
        except OSError as error:
            found.append(
                File(folder, prefix or ".", f"Cannot be read: {error.strerror}.")
            )
            continue
        for entry in entries:
            path, name = folder / entry.name, _readable(entry.name)
            if any(fnmatchcase(name, each) for each in (*_LITTER, *exclude)) or any(
                fnmatchcase(prefix + name, each.rstrip("/")) for each in exclude
            ):
                continue
            if entry.is_symlink() and not Path(os.path.realpath(path)).is_relative_to(
                root
            ):
                found.append(
                    File(
                        path,
                        prefix + name,
                        "A link that leads out of the folder. Copy it in instead.",
                    )
                )
            elif entry.is_dir(follow_symlinks=False):
                folders.append((path, f"{prefix}{name}/"))
            elif not path.is_dir():  # a linked folder is read where it really stands
                found.append(File(path, prefix + name))
    return sorted(found, key=lambda file: file.source)


def _readable(name: str) -> str:
    """macOS spells Hangul names decomposed, and an old archive may not be UTF-8 at all."""
    return unicodedata.normalize(
        "NFC", os.fsencode(name).decode("utf-8", "backslashreplace")
    )
