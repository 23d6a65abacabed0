"""Tells folders of unknown data from those that a system keeps on every volume."""

import re
from pathlib import Path

_SYSTEM_FOLDER = re.compile(
    r"""lost\+found                                       # ext4, XFS
      | [.~\#@]snapshots? | \.snap | \.zfs | \.ckpt       # snapshots
      | \.trash(?:es|-\d+)? | [\#@]recycle                # deleted files
      | @eadir | @recently-snapshot | @tmp                # network storage
      | \$recycle\.bin | recycler | found\.\d{3}          # Windows
      | system\ volume\ information
      | \.fseventsd | \.spotlight-v100 | \.temporaryitems # macOS
      | \.documentrevisions-v100 | \.appledouble""",
    re.VERBOSE | re.IGNORECASE,
)


def is_system_folder(path: Path) -> bool:
    """Whether a file system or an operating system makes folders of this name.

    The name alone decides, since most of them can be read only by the system.
    """
    return _SYSTEM_FOLDER.fullmatch(path.name) is not None


def unknown_folders(home: Path) -> list[Path]:
    """The folders in the data folder that somebody has put there."""
    others = [path for path in home.iterdir() if not is_system_folder(path)]
    return sorted(path for path in others if path.is_dir())
