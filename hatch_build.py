"""Stamps the git revision into each wheel, so that a running server can prove which build it is."""

import subprocess
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class RevisionHook(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if self.target_name != "wheel" or version == "editable" or not Path(self.root, ".git").exists():
            return
        command = ["git", "describe", "--always", "--dirty", "--abbrev=40", "--exclude=*"]
        stamp = Path(tempfile.mkdtemp(), "REVISION")
        stamp.write_bytes(subprocess.check_output(command, cwd=self.root))
        build_data["force_include"][str(stamp)] = "coatcheck/REVISION"
