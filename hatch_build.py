"""Stamps the git revision into each wheel, so that a running server can prove which build it is."""

import runpy
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class RevisionHook(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        root = Path(self.root)
        if self.target_name != "wheel" or version == "editable" or not (root / ".git").exists():
            return
        checkout_revision = runpy.run_path(str(root / "src/coatcheck/revision.py"))["checkout_revision"]
        stamp = Path(tempfile.mkdtemp(), "REVISION")
        stamp.write_text(checkout_revision(root))
        build_data["force_include"][str(stamp)] = "coatcheck/REVISION"
