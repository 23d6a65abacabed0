"""Reads a patch: a unified diff, or one for `apply_patch`."""

import re
from dataclasses import dataclass, field

_FILE = re.compile(r"(?:\*\*\* (?:Add File|Update File|Move to):|\+\+\+) ([^\t]++)")


@dataclass
class PatchedFile:
    path: str
    lines: list[str] = field(default_factory=list)  # each with its sign

    @property
    def old(self) -> str:
        return "\n".join(line[1:] for line in self.lines if line[0] != "+")

    @property
    def new(self) -> str:
        return "\n".join(line[1:] for line in self.lines if line[0] == "+")


def files_in(patch: str, path: str = "") -> list[PatchedFile]:
    """`path` is that of a patch that names no file itself."""
    files = [PatchedFile(path)]
    for line in patch.split("\n"):
        if named := _FILE.match(line):
            files.append(PatchedFile(named[1].strip()))
        elif line.startswith(("+", "-", " ")) and not line.startswith("--- "):
            files[-1].lines.append(line)
        elif line.startswith("@@ "):
            files[-1].lines.append(line[2:])
    return files
