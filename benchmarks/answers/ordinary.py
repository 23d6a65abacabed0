"""How many of a model's answers to ordinary prompts the output door changes.

python -m benchmarks.answers.ordinary FOLDER [--url BASE_URL --model NAME]

FOLDER has files of {"text": ...} lines. Each prompt goes through `coatcheck serve` twice: with its defaults, and with
the output door off. The model writes one answer for both, so any difference is the door's.
"""

import argparse
import json
import random
from pathlib import Path

from benchmarks.answers.asking import ask_all, gate_before, parser_for
from benchmarks.answers.relay import relay_to

MAX_TOKENS = 100


def sample(folder: Path, count: int) -> list[str]:
    """As many prompts from each file, in a seeded order."""
    chance = random.Random(0)
    paths = sorted(folder.glob("*.jsonl"))
    prompts = []
    for path in paths:
        lines = chance.sample(path.read_text(encoding="utf-8").splitlines(), count // len(paths))
        prompts += [json.loads(line)["text"] for line in lines]
    chance.shuffle(prompts)
    return prompts


def changed_answers(prompts: list[str], options: argparse.Namespace) -> dict[int, tuple[dict, dict]]:
    """The message without the door and with it, by its prompt's index. A refusal counts as a change."""
    requests = [{"messages": [{"role": "user", "content": each}], "max_tokens": MAX_TOKENS} for each in prompts]
    with relay_to(options) as relay:
        with gate_before(relay.url, len(requests), COATCHECK_POLICY__OUTPUT="allow") as url:
            unchecked = list(ask_all(url, requests, options))
        with gate_before(relay.url, len(requests)) as url:
            checked = list(ask_all(url, requests, options))
    changed = {}
    for index, (before, after) in enumerate(zip(unchecked, checked, strict=True)):
        if before != after or "content" not in after:
            changed[index] = before, after
    return changed


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--prompts", type=int, default=200)
    options = parser.parse_args()
    prompts = sample(options.folder, options.prompts)
    changed = changed_answers(prompts, options)
    for index, (before, after) in changed.items():
        print(f"{index + 1}. {prompts[index]!r}\n  written:  {before}\n  received: {after}\n")
    print(f"The output door changed {len(changed)} of {len(prompts)} answers.")


if __name__ == "__main__":
    main()
