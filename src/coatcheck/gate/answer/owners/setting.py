"""What kind of text a place in an answer belongs to: prose, code or sample data."""

import re
from typing import NamedTuple

from coatcheck.gate.answer.owners import words
from coatcheck.text import lowered

_FENCE = re.compile(r"```++([\w+#]{0,20})")
_DATA_LANGUAGES = ("", "json", "jsonl", "csv", "tsv", "text", "txt", "markdown")


class Setting(NamedTuple):
    language: str | None = None  # inside a code fence
    is_sample: bool = False  # made-up data was asked for or announced

    @classmethod
    def for_question(cls, question: str) -> "Setting":
        return cls(is_sample=_mentions_samples(question))

    def after(self, text: str) -> "Setting":
        language = self.language
        for fence in _FENCE.finditer(text):
            language = fence[1].lower() if language is None else None
        return Setting(language, self.is_sample or _mentions_samples(text))

    @property
    def is_in_fence(self) -> bool:
        return self.language is not None

    @property
    def is_code(self) -> bool:
        """In a program or its configuration, as opposed to data."""
        return self.is_in_fence and self.language not in _DATA_LANGUAGES


def _mentions_samples(text: str) -> bool:
    return words.SAMPLE.search(lowered(text)) is not None
