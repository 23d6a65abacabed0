"""An HTML page of before and after."""

from collections import Counter, defaultdict
from importlib.resources import files
from pathlib import Path

from coatcheck.extras import needing
from coatcheck.knowledge.model import Chunk, Drop
from coatcheck.knowledge.output import replacing
from coatcheck.knowledge.prepare import Prepared
from coatcheck.knowledge.prepare.steps import SHOWN_CHARACTERS

SAMPLES = 40
_MOST_DROPS = 2000  # different ones; `--drops` writes all


def write_report(prepared: Prepared, path: Path | str) -> None:
    with needing("knowledge"):
        import jinja2

    chunks: defaultdict[str, list[Chunk]] = defaultdict(list)
    for chunk in prepared.chunks:
        chunks[chunk.source].append(chunk)
    drops: defaultdict[Drop, list[str]] = defaultdict(list)
    for drop in prepared.drops:
        drops[drop._replace(source="")].append(drop.source)
    template = jinja2.Environment(
        autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True
    ).from_string(
        files("coatcheck.knowledge").joinpath("report.html").read_text(encoding="utf-8")
    )
    page = template.render(
        prepared=prepared,
        reasons=Counter(drop.reason for drop in prepared.drops).most_common(),
        drops=sorted(drops.items(), key=lambda pair: -len(pair[1]))[:_MOST_DROPS],
        unlisted=max(len(drops) - _MOST_DROPS, 0),
        samples=[
            (source, before, chunks[source])
            for source, before in prepared.before.items()
        ],
        shown=SHOWN_CHARACTERS,
    )
    with replacing(Path(path)) as file:
        file.write(page.encode())
