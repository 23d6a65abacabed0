"""An HTML page of before and after."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from importlib.resources import files
from pathlib import Path

from coatcheck.bulk import replacing
from coatcheck.extras import needing
from coatcheck.knowledge.model import Chunk, Drop
from coatcheck.knowledge.prepare import Prepared
from coatcheck.knowledge.prepare.steps import SHOWN_CHARACTERS

SAMPLES = 40
_MOST_DROPS = 2000  # different ones; `--drops` writes all


def write_report(prepared: Prepared, path: Path | str) -> None:
    """Write a page with the drops, and each sampled file beside its chunks."""
    with needing("knowledge"):
        from jinja2 import Environment, StrictUndefined

    jinja = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    template = files("coatcheck.knowledge").joinpath("report.html")
    drops = _grouped(prepared.drops)
    page = jinja.from_string(template.read_text(encoding="utf-8")).render(
        prepared=prepared,
        reasons=Counter(drop.reason for drop in prepared.drops).most_common(),
        drops=drops[:_MOST_DROPS],
        unlisted=max(len(drops) - _MOST_DROPS, 0),
        samples=_samples(prepared),
        shown=SHOWN_CHARACTERS,
    )
    with replacing(Path(path)) as file:
        file.write(page.encode())


def _grouped(drops: Iterable[Drop]) -> list[tuple[Drop, list[str]]]:
    """Each different drop with its sources, the most frequent first."""
    sources: defaultdict[Drop, list[str]] = defaultdict(list)
    for drop in drops:
        sources[drop._replace(source="")].append(drop.source)
    return sorted(sources.items(), key=lambda pair: -len(pair[1]))


def _samples(prepared: Prepared) -> list[tuple[str, str, list[Chunk]]]:
    chunks: defaultdict[str, list[Chunk]] = defaultdict(list)
    for chunk in prepared.chunks:
        chunks[chunk.source].append(chunk)
    return [(source, text, chunks[source]) for source, text in prepared.before.items()]
