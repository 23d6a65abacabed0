"""Which build is running, and which one a checkout would give.

The build hook loads this file on its own.
"""

import hashlib
import os
import subprocess
from importlib.metadata import version
from pathlib import Path

_SHIPPED = ("src", "pyproject.toml", "hatch_build.py", "constraints.txt")


def revision() -> str:
    """The commit stamped into the installed files; in a checkout, only the version."""
    stamp = Path(__file__).with_name("REVISION")
    if stamp.exists():
        return stamp.read_text().strip()
    return f"{version('coatcheck')}+source"


def checkout_revision(root: Path) -> str:
    """The commit, with a digest of any uncommitted change to tell such builds apart."""
    commit = _git(root, "rev-parse", "HEAD").decode().strip()
    changes = _uncommitted(root)
    if not changes:
        return commit
    return f"{commit}-dirty-{hashlib.sha256(changes).hexdigest()[:8]}"


def _uncommitted(root: Path) -> bytes:
    """The diff of the shipped files, then the name and hash of each untracked one."""
    diff = ("diff", "--binary", "--no-ext-diff", "--no-color", "HEAD")
    changes = _git(root, *diff, "--", *_SHIPPED)
    untracked = ("ls-files", "-z", "--others", "--exclude-standard")
    for name in _git(root, *untracked, "--", *_SHIPPED).split(b"\0")[:-1]:
        content = (root / os.fsdecode(name)).read_bytes()
        changes += name + hashlib.sha256(content).digest()
    return changes


def _git(root: Path, *arguments: str) -> bytes:
    command = ["git", *arguments]
    return subprocess.run(command, cwd=root, capture_output=True, check=True).stdout
