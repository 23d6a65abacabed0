"""Which build is running."""

from importlib.metadata import version
from pathlib import Path


def revision() -> str:
    """The commit stamped into the installed files; a source checkout has only its version."""
    stamp = Path(__file__).with_name("REVISION")
    return stamp.read_text().strip() if stamp.exists() else f"{version('coatcheck')}+source"
