"""python -m benchmarks.detection DATA --peer 'COMMAND' --slow-peer 'COMMAND' --cache FOLDER

A peer reads {"text", "lang"} lines, writes {"spans"} lines, and ends its standard error with {"chars_per_second"}.
The first is given English, Korean and Dutch only. The slow one reads only a sample, and its results are cached.
"""

import argparse
import json
import shlex
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

from benchmarks.detection import accuracy, sample, speed, written
from benchmarks.detection.accuracy import FURTHER_SETS, PUBLIC_SETS, SUPPORT, read_examples
from benchmarks.detection.speed import COATCHECK
from benchmarks.report import machine, table
from coatcheck.detect.evaluation import Example, Score, Span

Commands = dict[str, list[str]]
Sets = dict[str, list[Example]]
Found = dict[str, list[list[Span]]]  # by set

PEER_LANGUAGES = frozenset({"en", "ko", "nl"})
PARTS = ("accuracy", "ordinary", "written", "origins", "sample", "code", "speed")
HIDE_FIGURES = 'COATCHECK_POLICY__LABELS={"PUBLIC_FIGURE": "token"}'  # the labelled sets count every person


def show_accuracy(commands: Commands, data: Path, chart: Path | None) -> None:
    sets = labelled_sets(data, (*PUBLIC_SETS, "cases"))
    scores = {
        name: accuracy.score_sets(command, sets | {"support": read_examples(SUPPORT)})
        for name, command in commands.items()
    }

    def cells(name: str) -> list[str]:
        figures = [_figures(by_set[name]) for by_set in scores.values()]
        return [
            " / ".join("–" if each is None else f"{each:.3f}" for each in column)
            for column in zip(*figures, strict=True)
        ]

    print(f"Each cell: {' / '.join(commands)}")
    table(
        ["set", "names hidden", "all values hidden", "precision (cases: kept)"],
        [[name, *cells(name)] for name in scores["Coatcheck"]],
    )
    if chart:
        from benchmarks.detection.chart import draw

        draw(scores, chart)


def _figures(score: Score) -> tuple[float | None, ...]:
    return score.share_hidden("PERSON"), score.share_hidden(), score.precision or score.share_kept


def found_by(commands: Commands, sets: Sets) -> dict[str, Found]:
    """By detector. A peer leaves out the sets in a language that it is not set up for."""
    found = {}
    for name, command in commands.items():
        readable = {key: texts for key, texts in sets.items() if name == "Coatcheck" or texts[0].lang in PEER_LANGUAGES}
        found[name] = _in_one_run(partial(accuracy.detect, command), readable)
    return found


def _in_one_run(detect: Callable[[list[Example]], list[list[Span]]], sets: Sets) -> Found:
    spans = iter(detect([example for examples in sets.values() for example in examples]))
    return {name: [next(spans) for _ in examples] for name, examples in sets.items()}


def show_sets(title: str, sets: Sets, found: dict[str, Found]) -> None:
    rows = []
    for name, examples in sets.items():
        cells = [_result(examples, by_set[name]) if name in by_set else "–" for by_set in found.values()]
        rows.append([name, f"{len(examples):,}", *cells])
    table([title, "texts", *found], rows)


def _result(examples: list[Example], found: list[list[Span]]) -> str:
    """The share of values hidden. For texts without any, the share that was altered."""
    score = accuracy.score(examples, found)
    if not score.values:
        return f"{sum(map(bool, found)) / len(examples):.1%} altered"
    result = f"{score.share_hidden():.3f} of {score.values.total():,} hidden"
    if len(score.values) > 1 and score.values["PERSON"]:
        result += f", names {score.share_hidden('PERSON'):.3f}"
    if score.precision is not None:
        result += f", precision {score.precision:.3f}"
    return result


def labelled_sets(data: Path, names: tuple[str, ...]) -> Sets:
    return {name: read_examples(data / f"detect/dev/{name}.jsonl") for name in names}


def ordinary_sets(data: Path) -> Sets:
    return {name: accuracy.ordinary_texts(data, name) for name in accuracy.ORDINARY_SETS}


def hiding_figures(commands: Commands) -> Commands:
    return commands | {"Coatcheck": ["env", HIDE_FIGURES, *commands["Coatcheck"]]}


def show_sample(commands: Commands, slow: Commands, data: Path, cache: Path) -> None:
    labelled = labelled_sets(data, (*PUBLIC_SETS, *FURTHER_SETS)) | {"support": read_examples(SUPPORT)}
    for title, whole, chosen in (
        ("sample of an ordinary set", ordinary_sets(data), commands),
        ("sample of a labelled set", labelled, hiding_figures(commands)),
    ):
        sets = {name: some for name, examples in whole.items() if (some := sample.sample_of(examples))}
        found = found_by(chosen, sets)
        for name, command in slow.items():
            found[name] = _in_one_run(partial(sample.detect_once, command, cache=cache), sets)
        show_sets(title, sets, found)


def show_code(commands: Commands, data: Path) -> None:
    blocks = accuracy.code_blocks(data)
    size, rows = sum(len(block.text) for block in blocks), []
    for name, command in commands.items():
        examples, others = accuracy.altered_in_code(command, blocks, data)
        worst = ", ".join(json.dumps(value[:24], ensure_ascii=False) for value, _ in others.most_common(8))
        rows.append([name, f"{examples.total() / size:.3%}", f"{others.total() / size:.3%}", worst])
    table([f"{size:,} characters of code", "altered: example values", "altered: anything else", "most of it"], rows)


def show_speed(commands: Commands, mail: list[Example], beside: str | None) -> None:
    timed = commands | {"Coatcheck": [sys.executable, "-c", speed.TIMED]}
    if beside:
        timed["the other release"] = [beside, "-c", speed.TIMED]
        commands = commands | {"the other release": [beside, *commands["Coatcheck"][1:]]}
    rates = [speed.rates_in_turns(timed, mail * times) for times in (1, 10)]
    line, rows = accuracy.as_lines([Example(text="Mail Sanne de Wit at s.dewit@postvak.nl", lang="en", hide=[])]), []
    for name, command in commands.items():
        seconds, memory, _ = sorted(speed.whole_process(command, line) for _ in range(3))[1]
        rows.append([name, *(f"{rate[name]:,.0f}" for rate in rates), f"{seconds:.2f} s, {memory:.0f} MB"])
    table(["", f"characters a second, first {len(mail)} mails", "ten times as many", "one line, whole process"], rows)


def show_growth(mail: list[Example]) -> None:
    rows = [
        [
            name,
            f"{small:.2f} s",
            f"{large:.2f} s",
            f"{large / small:.1f}",
            f"{memory:.0f} MB",
            "found" if found else "MISSED",
        ]
        for name, small, large, memory, found in speed.growth(mail)
    ]
    table(["text", "1 MB", "10 MB", "ratio", "peak at 10 MB", "name at the end"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds detect/ and documents/")
    parser.add_argument("--peer", type=shlex.split)
    parser.add_argument("--peer-name", default="Presidio")
    parser.add_argument("--slow-peer", type=shlex.split)
    parser.add_argument("--slow-peer-name", default="privacy-filter")
    parser.add_argument("--cache", type=Path, default=Path("build/peer-cache"), help="for the slow peer's results")
    parser.add_argument("--chart", type=Path, help="an SVG or PNG file to write; needs matplotlib")
    parser.add_argument("--beside", metavar="PYTHON", help="that of another release, whose speed is measured too")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    options = parser.parse_args()
    commands = {"Coatcheck": [*COATCHECK, "scan", "--jsonl"]} | (
        {options.peer_name: options.peer} if options.peer else {}
    )
    print(machine())
    if "accuracy" in options.only:
        show_accuracy(hiding_figures(commands), options.data, options.chart)
        sets = labelled_sets(options.data, FURTHER_SETS)
        show_sets("further set", sets, found_by(hiding_figures(commands), sets))
    if "ordinary" in options.only:
        sets = ordinary_sets(options.data)
        show_sets("ordinary set", sets, found_by(commands, sets))
    if "written" in options.only:
        sets = written.marked_sets()
        show_sets("our own texts", sets, found_by(commands, sets))
    if "origins" in options.only:
        sets = written.names_by_origin()
        show_sets("origin of the name", sets, found_by(commands, sets))
    if "sample" in options.only and options.slow_peer:
        show_sample(commands, {options.slow_peer_name: options.slow_peer}, options.data, options.cache)
    if "code" in options.only:
        show_code(commands, options.data)
    if "speed" in options.only:
        rows = map(json.loads, SUPPORT.read_text("utf-8").splitlines())
        mail = [Example(**row) for row in rows if row["kind"] == "mail"]
        show_speed(commands, mail, options.beside)
        show_growth(mail)


if __name__ == "__main__":
    main()
