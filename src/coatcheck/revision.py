"""Which build is running, and which one a checkout would give. The build hook loads this file on its own."""

import hashlib
import os
import subprocess
from importlib.metadata import version
from pathlib import Path

_SHIPPED = ("src", "pyproject.toml", "hatch_build.py", "constraints.txt")


def revision() -> str:
    """The commit stamped into the installed files; a source checkout has only its version."""
    stamp = Path(__file__).with_name("REVISION")
    return (
        stamp.read_text().strip()
        if stamp.exists()
        else f"{version('coatcheck')}+source"
    )


def checkout_revision(root: Path) -> str:
    """The commit, with a digest of any uncommitted change, so that two such builds can be told apart."""

    def git(*arguments: str) -> bytes:
        return subprocess.run(
            ["git", *arguments], cwd=root, capture_output=True, check=True
        ).stdout

    commit = git("rev-parse", "HEAD").decode().strip()
    changes = git(
        "diff", "--binary", "--no-ext-diff", "--no-color", "HEAD", "--", *_SHIPPED
    )
    for name in git(
        "ls-files", "-z", "--others", "--exclude-standard", "--", *_SHIPPED
    ).split(b"\0")[:-1]:
        changes += (
            name + hashlib.sha256((root / os.fsdecode(name)).read_bytes()).digest()
        )
    return (
        f"{commit}-dirty-{hashlib.sha256(changes).hexdigest()[:8]}"
        if changes
        else commit
    )
