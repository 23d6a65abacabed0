"""Labelled text as every training step reads and writes it."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

ENTITIES = ("PERSON", "ADDRESS", "LOCATION", "ORG")
UNSURE = "OTHER"  # neither right nor wrong: the loss skips it
THING = "THING"  # an organisation, a place or neither, but no person
# Training lowers a person's logit by this much, so that the network learns to raise it. One threshold then suits every
# language.
MARGINS = {"ko": 1.95, "en": 0.25, "nl": 0.1, "de": 0.1, "ja": 0.5, "zh": 0.15}


class Span(NamedTuple):
    start: int
    end: int
    label: str


class Document(NamedTuple):
    text: str
    spans: list[Span]
    lang: str


def read_documents(path: Path) -> list[Document]:
    with path.open(encoding="utf-8") as lines:
        rows = [json.loads(line) for line in lines]
    return [Document(row["text"], [Span(**span) for span in row["spans"]], row["lang"]) for row in rows]


def write_documents(path: Path, documents: Iterable[Document]) -> None:
    with path.open("w", encoding="utf-8") as lines:
        for text, spans, lang in documents:
            row = {"lang": lang, "text": text, "spans": [span._asdict() for span in spans]}
            lines.write(json.dumps(row, ensure_ascii=False) + "\n")


def read_lines(path: Path) -> list[str]:
    return [line for line in path.read_text(encoding="utf-8").splitlines() if line.strip()]
