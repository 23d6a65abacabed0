"""Tells unknown data from what a system keeps at the root of a volume."""

import re
from pathlib import Path

_SYSTEM_NAME = re.compile(
    r"""lost\+found                                       # ext4, XFS
      | [.~\#@]snapshots? | \.snap | \.zfs | \.ckpt       # snapshots
      | a?quota\.(?:user|group|project)                   # disk quotas
      | \.trash(?:es|-\d+)? | [\#@]recycle                # deleted files
      | @eadir | @recently-snapshot | @tmp                # network storage
      | \$recycle\.bin | recycler | found\.\d{3}          # Windows
      | system\ volume\ information
      | \.fseventsd | \.spotlight-v100 | \.temporaryitems # macOS
      | \.documentrevisions-v100 | \.appledouble""",
    re.VERBOSE | re.IGNORECASE,
)


def is_made_by_system(path: Path) -> bool:
    """Whether a file system or an operating system makes things of this name.

    The name alone decides, since most of them can be read only by the system.
    """
    return _SYSTEM_NAME.fullmatch(path.name) is not None


def unknown_folders(home: Path) -> list[Path]:
    """The folders in the data folder that somebody has put there."""
    others = [path for path in home.iterdir() if not is_made_by_system(path)]
    return sorted(path for path in others if path.is_dir())
