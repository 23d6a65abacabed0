"""Asks all sources at once, and takes every result and error through the gate."""

import json
import threading
import time
from collections.abc import Sequence
from concurrent.futures import Future
from typing import Any, NamedTuple

from coatcheck.desk.drafting.sources import Found, Source
from coatcheck.errors import CoatcheckError
from coatcheck.gate import Scope
from coatcheck.gate.tokens import LONGEST, TOKEN

LONGEST_ITEM = 6000


class Result(NamedTuple):
    source: Source
    found: list[Found]
    problem: str = ""


def gather(sources: Sequence[Source]) -> list[Result]:
    """A source that overruns its time is left behind in its own thread."""
    started, running = (
        time.monotonic(),
        [(source, _in_thread(source)) for source in sources],
    )
    results = []
    for source, future in running:
        try:
            results.append(
                Result(
                    source,
                    future.result(max(started + source.timeout - time.monotonic(), 0)),
                )
            )
        except TimeoutError:
            results.append(
                Result(source, [], f"No answer within {source.timeout:g} seconds.")
            )
        except Exception as error:
            results.append(
                Result(
                    source,
                    [],
                    str(error)
                    if isinstance(error, CoatcheckError)
                    else f"{type(error).__name__}: {error}",
                )
            )
    return results


def _in_thread(source: Source) -> Future[list[Found]]:
    future: Future[list[Found]] = Future()

    def run() -> None:
        try:
            future.set_result(source.look_up())
        except Exception as error:
            future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return future


def shortened(masked: str, limit: int) -> str:
    """After masking, since half a value would no longer be recognised; and never inside a token."""
    if len(masked) <= limit:
        return masked
    cut = next(
        (
            token.start()
            for token in TOKEN.finditer(masked, limit - LONGEST, limit + LONGEST)
            if token.end() > limit
        ),
        limit,
    )
    return masked[: min(cut, limit)] + " …"


def structured(content: str) -> Any:
    """An item's content as JSON, if that is what it is."""
    try:
        value = json.loads(content)
    except (ValueError, RecursionError):
        return content
    return value if isinstance(value, dict | list) else content


def masked_items(
    scope: Scope, results: Sequence[Result], *, stays_here: bool = False
) -> list[dict[str, Any]]:
    items: list[dict[str, Any]] = []
    for source, found, problem in sorted(
        results, key=lambda result: result.source.about
    ):

        def masked(value: Any, restorable: bool = source.about == "customer") -> str:
            content = scope.mask(
                value, restorable=restorable, door="tool_results", stays_here=stays_here
            )
            return shortened(
                content
                if isinstance(content, str)
                else json.dumps(content, ensure_ascii=False),
                LONGEST_ITEM,
            )

        if problem:
            items.append(
                {
                    "source": source.name,
                    "failed": True,
                    "title": "",
                    "content": shortened(masked(problem, False), 400),
                    "origin": "",
                }
            )
        items += [
            {
                "source": source.name,
                "failed": False,
                "title": masked(each.title),
                "content": masked(each.content),
                "origin": each.origin,
            }
            for each in found
        ]
    return [{"id": f"E{number}", **item} for number, item in enumerate(items, 1)]
