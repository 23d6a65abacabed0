"""python -m benchmarks.engine --beside PYTHON

PYTHON is the interpreter of an environment that has another release installed.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
from collections import defaultdict
from collections.abc import Callable
from contextlib import ExitStack

from benchmarks.engine import through_proxy
from benchmarks.report import machine, table
from benchmarks.serving import Server, proxy_to, started

RUNS = 9
TURNS = ["first word"] + ["new"] * 6 + ["quoted"] * 6  # the first also waits until each has warmed up


def in_process(pythons: list[str]) -> list[dict[str, float]]:
    """The releases take turns of a few requests, so that a slow phase of the machine meets both."""
    figures = [defaultdict(list) for _ in pythons]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    for _ in range(RUNS):
        with ExitStack() as stack:
            commands = ([python, "-m", "benchmarks.engine.in_process"] for python in pythons)
            processes = [stack.enter_context(subprocess.Popen(command, **pipes)) for command in commands]
            for name in TURNS:
                for process, own in zip(processes, figures, strict=True):
                    print(name, file=process.stdin, flush=True)
                    own[name] += json.loads(process.stdout.readline())
    return [{name: statistics.median(values) for name, values in own.items()} for own in figures]


def main(pythons: list[str], model: Server) -> None:
    def each(measure: Callable[[Server], object], among: list[str] = pythons) -> list[str]:
        results = []
        for python in among:
            with proxy_to(model.url, python=python) as proxy:
                results.append(str(measure(proxy)))
        return results

    def in_a_large_scope(proxy: Server) -> str:
        small, large = through_proxy.small_request_milliseconds(proxy, (100, 10_000))
        return f"{large:.0f} against {small:.0f} ms: {large / small:.1f} times"

    library = in_process(pythons)
    rows = [
        ["CPU to mask 2 kB and stream a new 2 kB answer", *(f"{own['new']:.1f} ms" for own in library)],
        ["the same, if the answer quotes the request", *(f"{own['quoted']:.1f} ms" for own in library)],
        ["characters read before the first word is shown", *(str(own["first word"]) for own in library)],
        ["time to the first word", *each(lambda proxy: f"{through_proxy.first_word_milliseconds(proxy):.0f} ms")],
        ["a small request in a scope of 10,000 values, against 100", *each(in_a_large_scope)],
        ["stored values after 120 Responses turns with 360 values", *each(through_proxy.stored_values)],
        ["8 MB of JSON numbers", *each(lambda proxy: through_proxy.json_numbers(proxy, 8))],
        ["32 MB of JSON numbers", "not run", *each(lambda proxy: through_proxy.json_numbers(proxy, 32), pythons[1:])],
    ]
    table(["", "the other release", "this one"], rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("--beside", required=True, metavar="PYTHON")
    arguments = parser.parse_args()
    os.environ.pop("PYTHONPATH", None)  # or both would run the same code
    print(machine())
    with started("benchmarks.echo_model") as echo:
        main([arguments.beside, sys.executable], echo)
