"""Throughput in processor time, and commands as a user runs them."""

import json
import os
import re
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from benchmarks.knowledge.peers import SPLITTERS, markdown_in
from benchmarks.report import table
from coatcheck import Gate, Settings
from coatcheck.knowledge.index import Index, storage
from coatcheck.knowledge.prepare import prepare_unmasked
from coatcheck.knowledge.prepare.steps import Finished

_LARGE_INDEX = 100_000


def _processor_seconds(work: Callable[[], object]) -> float:
    started = time.process_time()
    work()
    return time.process_time() - started


def _command(home: Path, *arguments: object) -> tuple[float, float]:
    """Seconds on the clock, and of processor time in all its processes."""
    before = os.times()
    started = time.perf_counter()
    command = [sys.executable, "-m", "coatcheck", *map(str, arguments)]
    subprocess.run(command, env=os.environ | {"COATCHECK_HOME": str(home)}, check=True, capture_output=True)
    return time.perf_counter() - started, sum(os.times()[2:4]) - sum(before[2:4])


def _megabytes(folder: Path) -> float:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file()) / 1e6


def show(data: Path, scratch: Path) -> None:
    rows = []
    for name in ("devdocs", "en-aws"):
        folder = data / name / "docs"
        seconds = [min(_processor_seconds(partial(split, folder)) for _ in range(3)) for split in SPLITTERS.values()]
        rows.append([name, *(f"{_megabytes(folder) / each:.1f}" for each in seconds)])
    table(["MB/s on one core, no masking", *SPLITTERS], rows)
    folder = data / "en-aws/docs"
    home = scratch / "speed"
    output = scratch / "chunks.jsonl"
    commands = {
        "`prepare --no-mask`": ("prepare", folder, "-o", output, "--no-mask"),
        "`prepare`": ("prepare", folder, "-o", output),
        "`index`": ("index", folder),
        "`index`, nothing changed": ("index", folder),
    }
    table(
        [f"en-aws, {_megabytes(folder):.0f} MB", "seconds", "processor seconds"],
        [[name, *(f"{each:.1f}" for each in _command(home, *command))] for name, command in commands.items()],
    )


def show_scale(data: Path, scratch: Path) -> None:
    seconds = []
    masked = []
    for copies in (1, 10):
        folder = _copies(data / "devdocs/docs", scratch / f"times-{copies}", copies)
        seconds.append(min(_processor_seconds(partial(prepare_unmasked, folder)) for _ in range(3)))
        masked.append(_command(scratch / "scale", "prepare", folder, "-o", scratch / "scale.jsonl", "--jobs", 1)[1])
    times = _search_times(data / "en-aws", scratch / "large")
    table(
        ["Scale", ""],
        [
            ["ten times devdocs, `coatcheck prepare`", f"{masked[1] / masked[0]:.1f} times as long"],
            ["ten times devdocs, without masking or start-up", f"{seconds[1] / seconds[0]:.1f} times as long"],
            [f"keyword search in {_LARGE_INDEX:,} chunks, median", f"{statistics.median(times):.0f} ms"],
            ["the same, 95th percentile", f"{statistics.quantiles(times, n=20)[-1]:.0f} ms"],
        ],
    )


def _copies(folder: Path, target: Path, copies: int) -> Path:
    """Each copy's long words are its own, so that it is new text and not a duplicate."""
    for source, text in markdown_in(folder).items():
        for copy in range(copies):
            path = target / str(copy) / source
            path.parent.mkdir(parents=True, exist_ok=True)
            marked = re.sub(r"(?<= )(?:[a-z]{5,}|[가-힣]{2,})(?= )", rf"\g<0>{'abcdefghij'[copy]}", text)
            path.write_text(marked, encoding="utf-8")
    return target


def _search_times(corpus: Path, home: Path) -> list[float]:
    """The chunks are stored over and over, so words keep their real frequencies. Each question comes once."""
    gate = Gate(Settings(home=home))
    chunks = prepare_unmasked(corpus / "docs").chunks
    with gate.database.write() as connection:
        for start in range(0, _LARGE_INDEX, 10):
            group = [chunks[at % len(chunks)] for at in range(start, start + 10)]
            group = [replace(chunk, id=f"{start} {chunk.id}", text=f"{chunk.text} {start}") for chunk in group]
            storage.store_document(connection, storage.Record(b"%d" % start, None, b""), Finished("", group, []))
    index = Index(gate)
    lines = (corpus / "questions.jsonl").read_text(encoding="utf-8").splitlines()
    index.search("warm")
    return [1000 * _processor_seconds(partial(index.search, json.loads(line)["question"])) for line in lines]
