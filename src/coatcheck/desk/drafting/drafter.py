"""The worker's job: evidence and a draft for a case that has a new message."""

import time
from collections import Counter
from collections.abc import Collection, Sequence
from typing import Any

from coatcheck.desk.cases import actions, conversation, triage
from coatcheck.desk.desk import ACTOR, Desk
from coatcheck.desk.drafting import evidence, prompts, sources
from coatcheck.desk.drafting.evidence import Result
from coatcheck.desk.drafting.model import Model
from coatcheck.desk.drafting.prompts import Answer, Instructions
from coatcheck.desk.records import Case, Draft, Message
from coatcheck.detect import DENIED
from coatcheck.errors import BlockedError, NoConsentError, NotFoundError, UpstreamError
from coatcheck.gate import Masked, Scope
from coatcheck.gate.tokens import HIDDEN
from coatcheck.store import Count, Event, audit

_LEASE_MARGIN = 60


def gather(
    desk: Desk,
    case: Case,
    scope: Scope,
    messages: Sequence[Message],
    at: float,
    without: Collection[str] = (),
) -> list[Result]:
    """What was hidden by hand in the customer's other cases is hidden here too."""
    for other in sources.cases_before(desk, case, at):
        for value in desk.scope(other).values(DENIED) if other.hidden_by_hand else ():
            scope.hide(value)
    question = scope.learn(prompts.question_in(messages)).replace(HIDDEN, " ")[:1000]
    declared = [sources.declared(each, case.customer) for each in desk.settings.sources]
    return evidence.gather(
        [
            *declared,
            sources.earlier_cases(desk, case, at),
            sources.knowledge(desk, question, without),
        ]
    )


class Drafter:
    def __init__(self, desk: Desk, model: Model | None) -> None:
        self._desk, self._model, settings = desk, model, desk.settings
        self._instructions = Instructions.of(
            desk, settings.model.prompt if settings.model else None
        )
        slowest_source = max((each.timeout for each in settings.sources), default=10)
        self._lease = (
            slowest_source
            + prompts.ATTEMPTS * (settings.model.timeout if settings.model else 0)
            + _LEASE_MARGIN
        )

    def draft_next(self) -> bool:
        """Was there a case to draft for? If this process dies, the lease runs out and another takes it up."""
        desk = self._desk
        is_due = desk.cases.c.draft_at <= time.time()
        if not desk.cases.count(is_due):
            return False
        with desk.write():
            case = desk.cases.first(is_due, order=desk.cases.c.draft_at)
            if case is None:
                return False
            desk.cases.set(case, draft_at=time.time() + self._lease)
        try:
            Attempt(desk, case, self._model, self._instructions).run()
        except NotFoundError:
            desk.cases.set(
                case, desk.cases.c.draft_at == case.draft_at, draft_at=time.time()
            )  # edited or gone: start afresh
        return True


class Attempt:
    """Every write checks that the case still has the key it started with, so nothing erased is written back."""

    def __init__(
        self, desk: Desk, case: Case, model: Model | None, instructions: Instructions
    ) -> None:
        self._desk, self._model, self._instructions = desk, model, instructions
        self._counts: Counter[Count] = Counter()
        with desk.read():
            self._case, self._locker = (
                desk.cases.one(case.id),
                desk.vault.key_of(case.scope_id),
            )
            self._messages = prompts.for_the_model(conversation.messages_of(desk, case))
        self._lease = case.draft_at
        self._scope = desk.gate.scope_of(
            self._locker,
            caller=ACTOR,
            on_event=lambda event: self._counts.update(event.counts),
        )
        self._draft = Draft(
            scope_id=case.scope_id,
            case_id=case.id,
            revision=self._case.revision,
            state="no model",
        )

    def run(self) -> None:
        draft, answer = self._draft, None
        results = gather(
            self._desk, self._case, self._scope, self._messages, time.time()
        )
        try:
            prompt = self._prompt(results)
            if self._model and self._messages:
                draft.model, draft.prompt_version = (
                    self._model.name,
                    self._instructions.version,
                )
                draft.instructions, draft.prompt = self._instructions.text, prompt
                answer = prompts.ask(
                    self._model,
                    self._scope,
                    self._instructions,
                    prompt,
                    {item["id"] for item in draft.evidence},
                )
                draft.state = (
                    "malformed"
                    if answer is None
                    else "sample"
                    if self._model.is_sample
                    else "ready"
                )
        except NoConsentError:
            draft.state, draft.evidence = (
                "no consent",
                evidence.masked_items(self._scope, results, stays_here=True),
            )
        except (UpstreamError, BlockedError) as error:
            draft.state, draft.problem = (
                "model down" if isinstance(error, UpstreamError) else "blocked",
                str(error),
            )
        self._save(results, answer)

    def _prompt(self, results: Sequence[Result]) -> Masked:
        others = {
            each.sender
            for each in self._messages
            if each.direction == "in" and each.sender
        }
        if not self._desk.gate.consent_of(others).model:
            raise NoConsentError("Somebody who wrote in this case has not consented.")
        masked = prompts.masked_conversation(self._scope, self._case, self._messages)
        self._draft.evidence = evidence.masked_items(self._scope, results)
        declared = {each.name for each in self._desk.settings.sources}
        self._scope.attribute(
            text=" ".join(
                item["content"]
                for item in self._draft.evidence
                if item["source"] in declared
            )
        )
        return prompts.prompt_of(self._scope, masked, self._draft.evidence)

    def _save(self, results: Sequence[Result], answer: Answer | None) -> None:
        desk, draft = self._desk, self._draft
        if answer:
            verdicts = {verdict.id: verdict.model_dump() for verdict in answer.evidence}
            draft.evidence = [
                item
                | verdicts.get(item["id"], {})
                | {"cited": item["id"] in answer.citations}
                for item in draft.evidence
            ]
            draft.reply, draft.hypotheses = answer.reply, answer.hypotheses
        event = Event(
            ACTOR, "draft", draft.state, self._counts, target=f"case {draft.case_id}"
        )
        draft.sources, draft.counts, draft.at = (
            [_usage(result, draft.evidence) for result in results],
            event.rows(),
            time.time(),
        )
        with desk.write():
            case = desk.cases.one(draft.case_id)
            if desk.vault.key_of(case.scope_id) != self._locker:
                raise NotFoundError("The case was edited by an erasure.")
            desk.drafts.add(draft)
            desk.cases.set(case, desk.cases.c.draft_at == self._lease, draft_at=None)
            if answer and not case.is_triaged:
                actions.set_triage(
                    desk,
                    ACTOR,
                    case.id,
                    answer.topic
                    if answer.topic in desk.settings.topics
                    else triage.OTHER,
                    answer.priority,
                )
            audit.record(desk.database, [event])


def _usage(result: Result, items: Sequence[dict[str, Any]]) -> dict[str, Any]:
    cited = [
        item
        for item in items
        if item["source"] == result.source.name and item.get("cited")
    ]
    articles = (
        sorted({item["origin"] for item in cited})
        if result.source.name == sources.KNOWLEDGE
        else []
    )
    return {
        "name": result.source.name,
        "failed": bool(result.problem),
        "cited": bool(cited),
        "articles": articles,
    }
