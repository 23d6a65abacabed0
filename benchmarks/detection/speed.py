"""Throughput on one core, start-up, and how time and memory grow with the input."""

import json
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator

from benchmarks.detection.accuracy import as_lines
from coatcheck.detect.evaluation import Example

COATCHECK = [sys.executable, "-m", "coatcheck"]
# Reports as the peer does: characters a second on standard error, loading excluded, nothing warmed up or cached.
TIMED = """
import json, sys, time
from coatcheck import Gate
texts, gate = [json.loads(line)["text"] for line in sys.stdin], Gate()
gate.scan("a")
started = time.perf_counter()
for text in texts:
    gate.scan(text)
print(json.dumps({"chars_per_second": sum(map(len, texts)) / (time.perf_counter() - started)}), file=sys.stderr)
"""
TURNS = 5
_LAST_NAME = "Thandiwe Mokoena"


def _on_one_core() -> None:
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})


def characters_per_second(command: list[str], examples: list[Example]) -> float:
    done = subprocess.run(command, input=as_lines(examples), capture_output=True, check=True, preexec_fn=_on_one_core)
    return json.loads(done.stderr.splitlines()[-1])["chars_per_second"]


def rates_in_turns(commands: dict[str, list[str]], examples: list[Example]) -> dict[str, float]:
    """Medians. The commands take turns, so that a slow phase of the machine meets them all."""
    rates: dict[str, list[float]] = {name: [] for name in commands}
    for _ in range(TURNS):
        for name, command in commands.items():
            rates[name].append(characters_per_second(command, examples))
    return {name: statistics.median(own) for name, own in rates.items()}


def whole_process(command: list[str], given: bytes) -> tuple[float, float, bytes]:
    """Seconds, peak megabytes and output. GNU time measures the child alone."""
    started = time.perf_counter()
    done = subprocess.run(["/usr/bin/time", "-f", "%M", *command], input=given, capture_output=True, check=True)
    return time.perf_counter() - started, int(done.stderr.splitlines()[-1]) / 1024, done.stdout


def growth(mail: list[Example]) -> Iterator[tuple[str, float, float, float, bool]]:
    """By kind of text: seconds at 1 MB and at 10 MB, megabytes at 10 MB, and whether the last name is found."""
    units = {
        "support mail": "\n\n".join(each.text for each in mail),
        "digits": "1234567890",
        "dots": ".",
        "@": "@",
        "capitals": "ABC",
    }
    start_up = min(whole_process([*COATCHECK, "scan"], b"a")[0] for _ in range(3))
    for name, unit in units.items():
        results = []
        for size in (1_000_000, 10_000_000):
            text = unit * (size // len(unit.encode())) + f"\nMy name is {_LAST_NAME}"
            results.append(whole_process([*COATCHECK, "scan", "--show"], text.encode()))
        (small, _, _), (large, memory, output) = results
        yield name, small - start_up, large - start_up, memory, _LAST_NAME.encode() in output.splitlines()[-1]
