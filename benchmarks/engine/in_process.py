"""Times the library, by its documented calls alone, so that any release can run it.

For each line of its input, which names a figure, it prints a list of measurements.
"""

import itertools
import json
import re
import sys
import time
from collections.abc import Callable
from pathlib import Path

from benchmarks.long_answers import SIZE, long_answer
from coatcheck import Gate

WARM_UP, IN_A_TURN, PIECE = 60, 10, 4
_SUPPORT = Path(__file__).parents[1] / "detection" / "support.jsonl"
_TEXTS = itertools.cycle(json.loads(line)["text"] for line in _SUPPORT.read_text("utf-8").splitlines())
_SERIAL = itertools.count()
PLAIN_ANSWERS = (
    "Thank you for your message. We have looked into the order, and a replacement will leave our depot today.",
    "Your parcel left the depot this morning, and should arrive soon after noon. Is there anything else?",
    "Bedankt voor uw bericht. Wij hebben de bestelling nagekeken, en sturen vandaag een nieuw exemplaar.",
    "안녕하세요, 문의해 주셔서 감사합니다. 주문을 확인했으며 오늘 중으로 새 상품을 보내 드리겠습니다.",
)


def fresh_request() -> str:
    """Support traffic in three languages that no cache has seen."""
    text = f"Please write to klant{next(_SERIAL)}@postvak.nl about it.\n"
    while len(text.encode()) < SIZE:
        text += next(_TEXTS) + "\n"
    return text.encode()[:SIZE].decode(errors="ignore")


def cpu_milliseconds(gate: Gate, answer_to: Callable[[str], str]) -> float:
    """With a listener for audit events, as in the proxy. Writing the answer is the model's time."""
    request, began = fresh_request(), time.process_time()
    scope = gate.scope(on_event=lambda _: None)
    masked = scope.mask(request)
    masking = time.process_time() - began

    answer = answer_to(masked)
    pieces = [answer[at : at + PIECE] for at in range(0, len(answer), PIECE)]
    began = time.process_time()
    stream = scope.stream()
    for piece in pieces:
        stream.feed(piece)
    stream.close()
    return (masking + time.process_time() - began) * 1000


def new_answer(masked: str) -> str:
    return long_answer(re.findall(r"\{\w+\}|\[\w+\]", masked)[0])


def read_before_first_word(gate: Gate, answer: str) -> int:
    stream = gate.scope().stream()
    return next((count for count, character in enumerate(answer, 1) if stream.feed(character)), len(answer))


def measured(gate: Gate, name: str) -> list[float]:
    if name == "first word":
        return [max(read_before_first_word(gate, each) for each in PLAIN_ANSWERS)]
    answer_to = new_answer if name == "new" else str
    return [cpu_milliseconds(gate, answer_to) for _ in range(IN_A_TURN)]


if __name__ == "__main__":
    gate = Gate()
    for _ in range(WARM_UP):  # the patterns' automata are built as texts need them
        cpu_milliseconds(gate, str)
    for line in sys.stdin:
        print(json.dumps(measured(gate, line.strip())), flush=True)
