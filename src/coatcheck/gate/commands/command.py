"""One command of a shell script, or one list of arguments."""

import re
from dataclasses import dataclass, field

from propcache import cached_property

_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*+\+?=")
_VERSION = re.compile(r"(?:(?<=python)[\d.]++)?(?:\.exe)?\Z")
_KEYWORDS = frozenset("if then else elif do while until ! { } fi done time".split())
# These run the command that follows their own options.
_WRAPPERS = frozenset("sudo env nohup nice timeout exec command stdbuf xargs".split())
_OF_A_WRAPPER = re.compile(r"-.*|\d+[smhd]?")
_OPTIONS_WITH_A_NAME = ("-u", "-g", "-I")


@dataclass(eq=False)
class Command:
    """Its texts are without the shell's quotes."""

    words: list[str] = field(default_factory=list)
    outputs: list[str] = field(default_factory=list)  # the files it is redirected to
    inputs: list[str] = field(default_factory=list)
    stdin: str = ""  # a here-document or a here-string
    piped_to: "Command | None" = None
    is_substituted: bool = False  # its output becomes a part of another command

    @cached_property
    def start(self) -> int:
        """The program's place among the words."""
        is_wrapped = False
        for index, word in enumerate(self.words):
            if word in _WRAPPERS:
                is_wrapped = True
            elif word in _KEYWORDS or _ASSIGNMENT.match(word):
                continue
            elif not (is_wrapped and self._belongs_to_wrapper(index)):
                return index
        return len(self.words)

    @cached_property
    def program(self) -> str:
        if self.start == len(self.words):
            return ""
        return program_name(self.words[self.start])

    @property
    def arguments(self) -> list[str]:
        return self.words[self.start + 1 :]

    @property
    def operands(self) -> list[str]:
        return [word for word in self.arguments if not word.startswith("-")]

    @property
    def assignments(self) -> list[str]:
        return [word for word in self.words if _ASSIGNMENT.match(word)]

    def has_flag(self, letters: str, *long_names: str) -> bool:
        for word in self.arguments:
            if word.startswith("--"):
                if word[2:].partition("=")[0] in long_names:
                    return True
            elif word.startswith("-") and not set(letters).isdisjoint(word[:6]):
                return True
        return False

    def _belongs_to_wrapper(self, index: int) -> bool:
        is_a_name = self.words[index - 1] in _OPTIONS_WITH_A_NAME
        return is_a_name or _OF_A_WRAPPER.fullmatch(self.words[index]) is not None


def file_name(path: str) -> str:
    return path.replace("\\", "/").rpartition("/")[2]


def program_name(word: str) -> str:
    return _VERSION.sub("", file_name(word[-80:]).lower(), count=1)
