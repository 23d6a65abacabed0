"""python -m benchmarks.detection DATA --peer 'COMMAND'

The peer reads {"text", "lang"} lines, writes {"spans"} lines, and ends its standard error with {"chars_per_second"}.
"""

import argparse
import json
import shlex
import statistics
from pathlib import Path

from benchmarks.detection import accuracy, speed
from benchmarks.detection.accuracy import PUBLIC_SETS, SUPPORT, read_examples
from benchmarks.detection.speed import COATCHECK
from benchmarks.report import machine, table
from coatcheck.detect.evaluation import Example, Score

Commands = dict[str, list[str]]

HIDE_FIGURES = 'COATCHECK_POLICY__LABELS={"PUBLIC_FIGURE": "token"}'  # the labelled sets count every person


def show_accuracy(commands: Commands, data: Path, chart: Path | None) -> None:
    sets = {name: read_examples(data / f"detect/dev/{name}.jsonl") for name in (*PUBLIC_SETS, "cases")}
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


def show_ordinary(commands: Commands, data: Path) -> None:
    rows = []
    for name in accuracy.ORDINARY_SETS:
        texts = accuracy.ordinary_texts(data, name)
        shares = [accuracy.share_altered(command, texts) for command in commands.values()]
        rows.append([name, f"{len(texts):,}", *(f"{share:.1%}" for share in shares)])
    table(["ordinary set", "texts", *(f"altered by {name}" for name in commands)], rows)


def show_code(commands: Commands, data: Path) -> None:
    blocks = accuracy.code_blocks(data)
    size, rows = sum(len(block.text) for block in blocks), []
    for name, command in commands.items():
        examples, others = accuracy.altered_in_code(command, blocks, data)
        worst = ", ".join(json.dumps(value[:24], ensure_ascii=False) for value, _ in others.most_common(8))
        rows.append([name, f"{examples.total() / size:.3%}", f"{others.total() / size:.3%}", worst])
    table([f"{size:,} characters of code", "altered: example values", "altered: anything else", "most of it"], rows)


def show_speed(commands: Commands, mail: list[Example]) -> None:
    line, rows = accuracy.as_lines([Example(text="Mail Sanne de Wit at s.dewit@postvak.nl", lang="en", hide=[])]), []
    for name, command in commands.items():
        timed = speed.TIMED if name == "Coatcheck" else command
        rates = [
            statistics.median(speed.characters_per_second(timed, mail * times) for _ in range(3)) for times in (1, 10)
        ]
        seconds, memory, _ = sorted(speed.whole_process(command, line) for _ in range(3))[1]
        rows.append([name, *(f"{rate:,.0f}" for rate in rates), f"{seconds:.2f} s, {memory:.0f} MB"])
    table(["", f"characters a second, first {len(mail)} mails", "ten times as many", "one line, whole process"], rows)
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
    parser.add_argument("--chart", type=Path, help="an SVG or PNG file to write; needs matplotlib")
    parser.add_argument("--only", choices=["accuracy", "ordinary", "code", "speed"])
    options = parser.parse_args()
    commands = {"Coatcheck": [*COATCHECK, "scan", "--jsonl"]} | (
        {options.peer_name: options.peer} if options.peer else {}
    )
    print(machine())
    if options.only in (None, "accuracy"):
        hiding_figures = {"Coatcheck": ["env", HIDE_FIGURES, *commands["Coatcheck"]]}
        show_accuracy(commands | hiding_figures, options.data, options.chart)
    if options.only in (None, "ordinary"):
        show_ordinary(commands, options.data)
    if options.only in (None, "code"):
        show_code(commands, options.data)
    if options.only in (None, "speed"):
        rows = map(json.loads, SUPPORT.read_text("utf-8").splitlines())
        show_speed(commands, [Example(**row) for row in rows if row["kind"] == "mail"])


if __name__ == "__main__":
    main()
