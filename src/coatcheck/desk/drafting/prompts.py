"""Puts a case to the model, and reads its answer. Drafting and evaluation share this."""

import hashlib
import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, Field, ValidationError

from coatcheck.desk import quotes
from coatcheck.desk.cases import triage
from coatcheck.desk.desk import Desk
from coatcheck.desk.drafting import evidence
from coatcheck.desk.drafting.model import Model
from coatcheck.desk.records import Case, Message
from coatcheck.errors import SetupError
from coatcheck.gate import Masked, Scope
from coatcheck.gate.tokens import hint
from coatcheck.settings.desk import Priority

ATTEMPTS, _MOST_MESSAGES, _LONGEST_MESSAGE = 3, 20, 8000
_FORMAT = """Answer with one JSON object and nothing else:
{"topic": one of %s, "priority": "urgent" | "high" | "normal" | "low",
 "evidence": [{"id": "E1", "stance": "supports" | "contradicts" | "neutral", "why": "..."}],
 "hypotheses": ["..."], "reply": "...", "citations": [the ids of the evidence that the reply rests on]}"""


class Verdict(BaseModel):
    id: str
    stance: Literal["supports", "contradicts", "neutral"]
    why: str = ""


class Answer(BaseModel):
    topic: str = triage.OTHER
    priority: Priority = "normal"
    evidence: list[Verdict] = []
    hypotheses: list[str] = []
    reply: str = Field(min_length=1)
    citations: list[str] = []


@dataclass(frozen=True)
class Instructions:
    text: str

    @classmethod
    def of(cls, desk: Desk, path: Path | None) -> "Instructions":
        try:
            task = (path or Path(__file__).with_name("prompt.txt")).read_text(
                encoding="utf-8-sig"
            )
        except (OSError, UnicodeError):
            raise SetupError(
                f"Cannot read the prompt in {path}. It must be a UTF-8 text file."
            ) from None
        topics = json.dumps([*desk.settings.topics, triage.OTHER], ensure_ascii=False)
        return cls(
            f"{task.strip()}\n\n{hint(desk.gate.settings.token_style)}\n\n{_FORMAT % topics}"
        )

    @property
    def version(self) -> str:
        return hashlib.sha256(self.text.encode()).hexdigest()[:8]


def for_the_model(messages: Sequence[Message]) -> list[Message]:
    """No notes, no automatic mail, and no reply that may never have left."""
    return [
        each
        for each in messages
        if each.direction != "note"
        and each.kind == "person"
        and each.state in ("received", "sent")
    ][-_MOST_MESSAGES:]


def question_in(messages: Sequence[Message]) -> str:
    last = next((each for each in reversed(messages) if each.direction == "in"), None)
    return f"{last.subject}\n{quotes.bare(last.text, last.subject)}" if last else ""


def masked_conversation(
    scope: Scope, case: Case, messages: Sequence[Message]
) -> dict[str, Any]:
    """Earlier messages go without their quotes, which only repeat the conversation."""
    turns = [
        {
            "from": "support"
            if each.direction == "out"
            else "customer"
            if each.sender.lower() == case.customer.lower()
            else "someone else",
            "text": each.text
            if each is messages[-1]
            else quotes.own_words(each.text, each.subject),
        }
        for each in messages
    ]
    masked: dict[str, Any] = scope.mask(
        {
            "customer": {"full_name": case.name, "email": case.customer},
            "subject": case.subject,
            "messages": turns,
        }
    )
    for turn in masked["messages"]:
        turn["text"] = evidence.shortened(turn["text"], _LONGEST_MESSAGE)
    return masked


def prompt_of(
    scope: Scope, conversation: dict[str, Any], items: Sequence[dict[str, Any]]
) -> Masked:
    """Through the gate once more as a whole, so that what the evidence revealed is hidden in the conversation too."""
    shown = [
        {key: item[key] for key in ("id", "source", "failed", "title") if item[key]}
        | {"content": evidence.structured(item["content"])}
        for item in items
    ]
    return scope.mask(
        json.dumps({**conversation, "evidence": shown}, ensure_ascii=False, indent=1),
        door="input",
    )


def ask(
    model: Model,
    scope: Scope,
    instructions: Instructions,
    prompt: Masked,
    known_ids: set[str],
) -> Answer | None:
    """None if every attempt was malformed. The answer has passed the output door, and still holds its tokens."""
    turns = [prompt]
    for _ in range(ATTEMPTS):
        given = model.complete(instructions.text, turns)
        try:
            braces = re.search(
                r"\{\s*\".*\}", given.rpartition("</think>")[2], re.DOTALL
            )
            answer = Answer.model_validate_json(braces[0] if braces else given)
        except ValidationError as error:
            fault = "; ".join(
                f"{'.'.join(map(str, each['loc']))} {each['msg']}"
                for each in error.errors()[:3]
            )
        else:
            if known_ids.issuperset(answer.citations):
                return _checked(scope, answer)
            fault = "a citation names no piece of evidence"
        turns = [
            prompt,
            scope.mask(given[:20_000] or "(nothing)", restorable=False),
            scope.mask(f"That was not valid: {fault}. Send the JSON object again."),
        ]
    return None


def _checked(scope: Scope, answer: Answer) -> Answer:
    answer.reply, answer.hypotheses = (
        scope.check(answer.reply),
        [scope.check(each) for each in answer.hypotheses],
    )
    for verdict in answer.evidence:
        verdict.why = scope.check(verdict.why)
    return answer
