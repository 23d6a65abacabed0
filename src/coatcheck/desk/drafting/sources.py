"""Where evidence comes from.

A source is asked about the case's customer, never about what a mail or a model chose.
"""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from coatcheck.desk import quotes
from coatcheck.desk.cases import conversation
from coatcheck.desk.desk import Desk
from coatcheck.desk.drafting import lookups
from coatcheck.desk.records import Case
from coatcheck.gate.tokens import HIDDEN
from coatcheck.settings import SourceSettings

KNOWLEDGE = "Knowledge"
EARLIER_CASES = "Earlier cases"
DEFAULT_TIMEOUT = 10
_MOST_PASSAGES = 4
_MOST_CASES = 3
_MOST_MESSAGES_OF_A_CASE = 4
_SPEAKERS = {"in": "Customer", "out": "Support"}


class Found(NamedTuple):
    """A piece of evidence, before it is masked."""

    title: str
    content: Any  # text or a JSON value
    origin: str = ""  # which article or case


@dataclass(frozen=True)
class Source:
    """One question for one system, ready to be asked."""

    name: str
    look_up: Callable[[], list[Found]]
    timeout: float = DEFAULT_TIMEOUT
    about: Literal["customer", "others"] = "customer"  # values about others never open


def declared(settings: SourceSettings, customer: str) -> Source:
    """The source that an entry of `desk.sources` declares."""

    def look_up() -> list[Found]:
        if not customer:
            return []
        content = lookups.look_up(settings, customer)
        if not content:
            return []
        return [Found(settings.name, content)]

    return Source(settings.name, look_up, settings.timeout)


def knowledge(desk: Desk, question: str, without: Collection[str] = ()) -> Source:
    """The passages that best fit the question, but none of the documents `without`."""

    def look_up() -> list[Found]:
        found = []
        for hit in desk.index.search(question, _MOST_PASSAGES * (1 + len(without))):
            if hit.source not in without:
                title = " > ".join(hit.headings) or hit.source
                texts = (title, hit.text, hit.source)
                found.append(Found(*(text.replace(HIDDEN, "…") for text in texts)))
        return found[:_MOST_PASSAGES]

    return Source(KNOWLEDGE, look_up, about="others")


def cases_before(desk: Desk, case: Case, at: float) -> Sequence[Case]:
    """The customer's latest other cases that were opened before `at`."""
    if not case.customer:
        return []
    cases = desk.cases.c
    return desk.cases.all(
        cases.customer_hash.in_(desk.vault.fingerprints(case.customer)),
        cases.id != case.id,
        cases.created_at < at,
        order=cases.created_at.desc(),
        limit=_MOST_CASES,
    )


def earlier_cases(desk: Desk, case: Case, at: float) -> Source:
    """The last messages before `at` of the customer's other cases."""

    def look_up() -> list[Found]:
        return [_summary(desk, other, at) for other in cases_before(desk, case, at)]

    return Source(EARLIER_CASES, look_up, about="others")


def _summary(desk: Desk, case: Case, at: float) -> Found:
    messages = conversation.messages_of(desk, case)
    dialogue = [each for each in messages if each.at < at and each.is_dialogue]
    lines = [
        f"{_SPEAKERS[message.direction]}: {quotes.bare(message.text)}"
        for message in dialogue[-_MOST_MESSAGES_OF_A_CASE:]
    ]
    return Found(case.subject, "\n".join(lines), f"case {case.id}")
