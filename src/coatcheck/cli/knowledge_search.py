"""What `search` does and prints."""

import json
import sys
import textwrap
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path

from coatcheck.bulk import opened, write_out
from coatcheck.cli.knowledge_runs import printable
from coatcheck.errors import InputError, NotFoundError
from coatcheck.gate import Gate
from coatcheck.knowledge import Index


def show_hits(question: str, limit: int, filters: Mapping[str, str]) -> None:
    index = Index(Gate())
    if index.is_empty():
        raise NotFoundError(
            "The index is empty. Run `coatcheck index PATH` first, or check COATCHECK_HOME."
        )
    hits = index.search(question, limit, filters)
    for rank, hit in enumerate(hits, 1):
        page = f", page {hit.metadata['page']}" if "page" in hit.metadata else ""
        path = f"   {' > '.join(hit.headings)}\n" if hit.headings else ""
        text = textwrap.indent(hit.text, "   | ", lambda _: True)
        write_out(
            printable(
                f"{rank}. {hit.source}{page}  ({hit.score:.2f})\n{path}{text}\n\n"
            )
        )
    if not hits:
        print("Nothing found.", file=sys.stderr)


def answer_lines(path: Path | None, limit: int, filters: Mapping[str, str]) -> None:
    index = Index(Gate())
    if index.is_empty():
        print("The index is empty. Run `coatcheck index PATH` first.", file=sys.stderr)
    with opened(path, None) as source:
        for number, record in source.records():
            if not isinstance(record, dict) or not isinstance(
                record.get("question"), str
            ):
                raise InputError(
                    f'Line {number} of {source.name} has no "question" string.'
                )
            hits = index.search(record["question"], limit, filters)
            write_out(json.dumps({"hits": list(map(asdict, hits))}) + "\n")
