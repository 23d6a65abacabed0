"""`coatcheck desk eval`."""

import statistics
from collections import Counter
from typing import Any

from coatcheck.desk import Desk, Evaluation, Instructions, RemoteModel, evaluate_replies
from coatcheck.errors import BlockedError, InputError, UpstreamError
from coatcheck.settings import ModelSettings


def run_evaluation(desk: Desk, options: dict[str, Any], limit: int) -> None:
    """Prints each outcome and a summary. Raises on a leak or a model that is down.

    The `options` that are set replace those of `desk.model`.
    """
    settings = _model_settings(desk, options)
    instructions = Instructions.of(desk, settings.prompt)
    model = RemoteModel(settings)
    evaluations = []
    for evaluation in evaluate_replies(desk, model, instructions, limit):
        evaluations.append(evaluation)
        print(_describe(evaluation), flush=True)
    if not evaluations:
        raise InputError(
            "No case has a linked reply yet, so there is nothing to replay."
        )
    _print_summary(f"{settings.name}, prompt {instructions.version}", evaluations)
    _raise_on_failure(evaluations)
    print("No known value passed any door.")


def _model_settings(desk: Desk, options: dict[str, Any]) -> ModelSettings:
    chosen = dict(desk.settings.model or {})
    chosen |= {name: value for name, value in options.items() if value}
    if "name" not in chosen:
        raise InputError("Name a model with --model, or set desk.model.")
    return ModelSettings(**chosen)


def _describe(evaluation: Evaluation) -> str:
    parts = [f"case {evaluation.case_id}: {evaluation.outcome}"]
    if evaluation.distance is not None:
        parts.append(f"distance {evaluation.distance:.2f}")
    parts += [f"LEAK at the {door} door" for door in evaluation.leaks]
    return ", ".join(parts)


def _print_summary(title: str, evaluations: list[Evaluation]) -> None:
    outcomes = Counter(each.outcome for each in evaluations)
    counts = ", ".join(f"{count} {outcome}" for outcome, count in outcomes.items())
    print(f"\n{title}: {counts}")
    _print_mean("now", [each.distance for each in evaluations])
    before = [each.distance_before for each in evaluations]
    _print_mean("of the drafts that operators had", before)


def _print_mean(name: str, distances: list[float | None]) -> None:
    known = [distance for distance in distances if distance is not None]
    if known:
        print(f"Mean distance {name}: {statistics.fmean(known):.2f} over {len(known)}")


def _raise_on_failure(evaluations: list[Evaluation]) -> None:
    leaking = [each for each in evaluations if each.leaks]
    if leaking:
        raise BlockedError(
            f"A known value passed a door in {len(leaking)} of {len(evaluations)} "
            "replays. Check the policy and any source of your own."
        )
    if any(each.outcome == "model down" for each in evaluations):
        raise UpstreamError(
            "The model could not be reached for some cases, so they were not scored."
        )
