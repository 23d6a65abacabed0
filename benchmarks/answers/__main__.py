"""How many tasks a model gets right through `coatcheck serve`, beside no gate.

python -m benchmarks.answers SHOP_DB_JSON [--url BASE_URL --model NAME] [--style STYLE ...]
"""

import argparse
import json
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

from benchmarks.answers.asking import ask_all, gate_before, parser_for
from benchmarks.answers.relay import Exchange, relay_to
from benchmarks.answers.scoring import LANGUAGES, Task, holds
from benchmarks.answers.tasks import all_tasks, text_of
from benchmarks.report import table


class Outcome(NamedTuple):
    task: Task
    message: dict  # as the client got it
    exchanges: list[Exchange]  # as the model had them

    @property
    def is_right(self) -> bool:
        return self.task.is_right(self.message)

    @property
    def values_seen(self) -> list[str]:
        """The private values that reached the model."""
        sent = " ".join(text_of(exchange.request) for exchange in self.exchanges)
        return [value for value in self.task.private if holds(sent, value)]


class Run(NamedTuple):
    outcomes: list[Outcome]
    tokens_spent: tuple[int, int]


def run(tasks: list[Task], options: argparse.Namespace, variables: dict[str, str] | None) -> Run:
    """Through a proxy with these variables, or with no gate if they are None."""
    with relay_to(options) as relay, ExitStack() as stack:
        url = relay.url
        if variables is not None:
            url = stack.enter_context(gate_before(relay.url, len(tasks), **variables))
        messages = list(ask_all(url, [task.request for task in tasks], options))
    outcomes = [Outcome(task, messages[number], relay.exchanges[number]) for number, task in enumerate(tasks)]
    return Run(outcomes, relay.tokens_spent())


def _column(this: Run, unmasked: Run) -> dict[str, str]:
    outcomes = this.outcomes
    groups: dict[str, list[Outcome]] = {}
    for outcome in outcomes:
        groups.setdefault(outcome.task.kind, []).append(outcome)
    for language in LANGUAGES:
        groups[language] = [outcome for outcome in outcomes if outcome.task.language == language]
    groups["all"] = outcomes
    column = {f"{name}, of {len(group)}": _count_right(group) for name, group in groups.items()}
    column["share of the unmasked score"] = f"{_count_right(outcomes) / _count_right(unmasked.outcomes):.3f}"
    changes = [after.is_right - before.is_right for before, after in zip(unmasked.outcomes, outcomes, strict=True)]
    column["tasks lost, and won"] = f"{changes.count(-1)}, {changes.count(1)}"
    column["private values that the model saw"] = sum(len(outcome.values_seen) for outcome in outcomes)
    column["tokens read"], column["tokens written"] = (f"{count:,}" for count in this.tokens_spent)
    return {name: str(cell) for name, cell in column.items()}


def _count_right(outcomes: list[Outcome]) -> int:
    return sum(outcome.is_right for outcome in outcomes)


def _explain(unmasked: Outcome, masked: Outcome) -> None:
    if masked.values_seen:
        print(f"The model saw {masked.values_seen} in {masked.exchanges[0].request['messages'][1:]}\n")
    if unmasked.is_right and not masked.is_right:
        print(f"Lost: {masked.task.request['messages'][1]['content']!r}\n  no gate:  {unmasked.message}")
        for request, reply in masked.exchanges:
            print(f"  sent:     {request['messages'][1:]}\n  written:  {reply['choices'][0]['message']}")
        print(f"  received: {masked.message}\n")


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("shop", type=Path)
    parser.add_argument("--style", action="append", default=[], help="a token style to run beside the default")
    parser.add_argument("--explain", action="store_true", help="print each task that the default loses, and each leak")
    options = parser.parse_args()
    tasks = all_tasks(json.loads(options.shop.read_bytes()))
    runs = {"no gate": run(tasks, options, None), "default": run(tasks, options, {})}
    for style in options.style:
        runs[style] = run(tasks, options, {"COATCHECK_TOKEN_STYLE": style})
    columns = [_column(each, runs["no gate"]) for each in runs.values()]
    table([options.model, *runs], [[name, *(column[name] for column in columns)] for name in columns[0]])
    if options.explain:
        for pair in zip(runs["no gate"].outcomes, runs["default"].outcomes, strict=True):
            _explain(*pair)


if __name__ == "__main__":
    main()
