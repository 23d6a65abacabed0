"""What a scope keeps."""

from typing import Literal, NamedTuple

from coatcheck.text import escape


class Entry(NamedTuple):
    """A `closed` value is somebody else's and never opens. A `link` is a masked URL that was given, not composed.

    A `subject` is an identifier of the person whom the scope is about, and an `own` value one that they gave as theirs.
    """

    kind: Literal["open", "closed", "link", "subject", "own"]
    label: str
    value: str
    spelling: str = ""  # how JSON text wrote it, if not in the usual way
    spelling_depth: int = 0
    is_number: bool = False

    def written(self, json_depth: int) -> str:
        return (
            self.spelling
            if self.spelling and json_depth == self.spelling_depth
            else escape(self.value, json_depth)
        )
