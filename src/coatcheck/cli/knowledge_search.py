"""What `search` does and prints."""

import json
import textwrap
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

from coatcheck.bulk import opened, write_out
from coatcheck.cli.knowledge_runs import opened_index
from coatcheck.cli.terminal import printable, say
from coatcheck.errors import NotFoundError
from coatcheck.settings import Settings

if TYPE_CHECKING:
    from coatcheck.knowledge import Hit


def show_hits(question: str, limit: int, filters: Mapping[str, str]) -> None:
    """Print the hits for one question, for a person to read."""
    with opened_index(Settings()) as index:
        if index.is_empty():
            raise NotFoundError(
                "The index is empty. "
                "Run `coatcheck index PATH` first, or check COATCHECK_HOME."
            )
        hits = index.search(question, limit, filters)
    for rank, hit in enumerate(hits, 1):
        write_out(printable(f"{rank}. {_described(hit)}\n\n"))
    if not hits:
        say("Nothing found.")


def _described(hit: "Hit") -> str:
    place = hit.source
    if "page" in hit.metadata:
        place += f", page {hit.metadata['page']}"
    lines = [f"{place}  ({hit.score:.2f})"]
    if hit.headings:
        lines.append(f"   {' > '.join(hit.headings)}")
    lines.append(textwrap.indent(hit.text, "   | ", lambda _: True))
    return "\n".join(lines)


def answer_lines(path: Path | None, limit: int, filters: Mapping[str, str]) -> None:
    """Write a `{"hits"}` line for each `{"question"}` line."""
    with opened_index(Settings()) as index, opened(path, None) as source:
        if index.is_empty():
            say("The index is empty. Run `coatcheck index PATH` first.")
        for question in source.strings("question"):
            hits = index.search(question, limit, filters)
            write_out(json.dumps({"hits": [asdict(hit) for hit in hits]}) + "\n")
