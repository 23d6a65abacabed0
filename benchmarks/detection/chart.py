"""The chart in docs/benchmarks.md."""

from pathlib import Path

from matplotlib import pyplot, rc_context

from benchmarks.detection.accuracy import PUBLIC_SETS
from coatcheck.detect.evaluation import Score

_COLOURS = ("#1f6f8b", "#c9a227")


def draw(scores: dict[str, dict[str, Score]], path: Path) -> None:
    names = [*PUBLIC_SETS, "support"]
    measures = {"Names hidden": lambda score: score.share_hidden("PERSON"), "Precision": lambda score: score.precision}
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "coatcheck", "font.family": "sans-serif"}):
        figure, panels = pyplot.subplots(1, 2, figsize=(9, 4.4), sharey=True, layout="constrained")
        for panel, (title, measure) in zip(panels, measures.items(), strict=True):
            for index, (detector, by_set) in enumerate(scores.items()):
                places = [row + 0.4 * index - 0.2 for row in range(len(names))]
                bars = panel.barh(
                    places, [measure(by_set[name]) for name in names], 0.38, color=_COLOURS[index], label=detector
                )
                panel.bar_label(bars, fmt="%.2f", padding=2, fontsize=8)
            panel.set(title=title, xlim=(0, 1.08), yticks=range(len(names)), yticklabels=names)
            panel.spines[["top", "right"]].set_visible(False)
        panels[0].invert_yaxis()
        figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=2, frameon=False)
        figure.savefig(path, metadata={"Date": None} if path.suffix == ".svg" else None)
