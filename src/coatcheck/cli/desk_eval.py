"""`coatcheck desk eval`."""

import statistics
from collections import Counter
from typing import Any

from coatcheck.desk import Desk, Instructions, RemoteModel, replay_all
from coatcheck.errors import BlockedError, InputError, UpstreamError
from coatcheck.settings.desk import ModelSettings


def show_replays(desk: Desk, given: dict[str, Any], limit: int) -> None:
    chosen = dict(desk.settings.model or {}) | {
        name: value for name, value in given.items() if value
    }
    if "name" not in chosen:
        raise InputError("Name a model with --model, or set desk.model.")
    settings, replays = ModelSettings(**chosen), []
    instructions = Instructions.of(desk, settings.prompt)
    for replay in replay_all(desk, RemoteModel(settings), instructions, limit):
        replays.append(replay)
        distance = (
            "" if replay.distance is None else f", distance {replay.distance:.2f}"
        )
        print(
            f"case {replay.case_id}: {replay.outcome}{distance}"
            + "".join(f", LEAK at the {door} door" for door in replay.leaks),
            flush=True,
        )
    if not replays:
        raise InputError(
            "No case has a linked reply yet, so there is nothing to replay."
        )
    print(
        f"\n{settings.name}, prompt {instructions.version}: "
        + ", ".join(
            f"{n} {each}" for each, n in Counter(r.outcome for r in replays).items()
        )
    )
    for name, distances in (
        ("now", [r.distance for r in replays]),
        ("of the drafts that operators had", [r.distance_before for r in replays]),
    ):
        if known := [each for each in distances if each is not None]:
            print(
                f"Mean distance {name}: {statistics.fmean(known):.2f} over {len(known)}"
            )
    if leaking := sum(bool(replay.leaks) for replay in replays):
        raise BlockedError(
            f"A known value passed a door in {leaking} of {len(replays)} replays. Check the policy and any source "
            "of your own."
        )
    if any(replay.outcome == "model down" for replay in replays):
        raise UpstreamError(
            "The model could not be reached for some cases, so they were not scored."
        )
    print("No known value passed any door.")
