"""The dashboard's figures. They come from clear columns, so nothing is decrypted."""

import statistics
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import date, timedelta
from typing import Any

from sqlalchemy import Connection, Row, select

from coatcheck.desk import schema
from coatcheck.desk.desk import Desk
from coatcheck.desk.records import AUTOMATIC_TOPIC
from coatcheck.store import DAY

OUTCOMES = ("as is", "edited", "rewritten", "no draft")
ACCEPTED = ("as is", "edited")
_Row = Row[*tuple[Any, ...]]


@dataclass
class Group:
    """The outcomes of some replies, and the distances of those that had a draft."""

    outcomes: Counter[str] = field(default_factory=Counter)
    distances: list[float] = field(default_factory=list)

    @property
    def acceptance(self) -> float | None:
        """Of the replies that had a draft, the share sent as is or edited."""
        if not self.distances:
            return None
        return sum(self.outcomes[each] for each in ACCEPTED) / len(self.distances)

    @property
    def distance(self) -> float | None:
        if not self.distances:
            return None
        return statistics.fmean(self.distances)


@dataclass
class SourceUse:
    asked: int = 0
    failed: int = 0
    cited: int = 0  # by a draft that was accepted


class Insights:
    """The figures for the cases, replies and drafts of the last `days`."""

    def __init__(self, desk: Desk, days: float) -> None:
        since = time.time() - days * DAY
        with desk.read() as connection:
            cases = _cases_since(connection, since)
            replies = _replies_since(connection, since)
            drafts = _drafts_since(connection, since)

        self.cases = len(cases)
        self.linked = sum(case.first_reply_at is not None for case in cases)
        self.answered = sum(map(_is_answered, cases))
        self.reopened = sum(case.reopened > 0 for case in cases)
        self.hidden_by_hand = sum(case.hidden_by_hand for case in cases)
        self.first_response = _median_first_response(cases)

        self.overall = _grouped(replies, lambda _: "").get("", Group())
        self.by_week = _grouped(replies, _week)
        self.by_topic = _grouped(replies, lambda reply: reply.topic)
        self.by_model = _grouped(replies, lambda reply: reply.model)
        self.by_prompt = _grouped(replies, lambda reply: reply.prompt_version)

        accepted = [reply for reply in replies if reply.outcome in ACCEPTED]
        self.sources = _source_use(drafts, accepted)
        self.articles = _cited_articles(accepted)
        self.doors = _hidden_by_door(drafts)
        self.gaps = _knowledge_gaps(replies)


def _cases_since(connection: Connection, since: float) -> Sequence[_Row]:
    case = schema.cases.c
    query = select(
        case.status,
        case.created_at,
        case.first_reply_at,
        case.reopened,
        case.hidden_by_hand,
    )
    query = query.where(case.created_at >= since, case.topic != AUTOMATIC_TOPIC)
    return connection.execute(query).all()


def _replies_since(connection: Connection, since: float) -> Sequence[_Row]:
    case = schema.cases.c
    message = schema.messages.c
    draft = schema.drafts.c
    with_case = schema.messages.join(schema.cases, case.id == message.case_id)
    with_draft = with_case.outerjoin(schema.drafts, draft.id == message.draft_id)
    query = select(message.at, message.outcome, message.distance, case.topic)
    query = query.add_columns(draft.model, draft.prompt_version, draft.sources)
    query = query.select_from(with_draft)
    query = query.where(message.state == "sent", message.at >= since)
    return connection.execute(query).all()


def _drafts_since(connection: Connection, since: float) -> Sequence[_Row]:
    draft = schema.drafts.c
    query = select(draft.sources, draft.counts).where(draft.at >= since)
    return connection.execute(query).all()


def _is_answered(case: _Row) -> bool:
    return case.first_reply_at is not None or case.status in ("waiting", "resolved")


def _median_first_response(cases: Sequence[_Row]) -> float | None:
    waits: list[float] = []
    for case in cases:
        if case.first_reply_at is not None:
            waits.append(max(case.first_reply_at - case.created_at, 0))
    if not waits:
        return None
    return statistics.median(waits)


def _grouped(
    replies: Sequence[_Row], key: Callable[[_Row], str | None]
) -> dict[str, Group]:
    """Sorted by key, and without the replies whose key is None."""
    groups: dict[str, Group] = defaultdict(Group)
    for reply in replies:
        name = key(reply)
        if name is None:
            continue
        groups[name].outcomes[reply.outcome] += 1
        if reply.distance is not None:
            groups[name].distances.append(reply.distance)
    return dict(sorted(groups.items()))


def _week(reply: _Row) -> str:
    day = date.fromtimestamp(reply.at)
    monday = day - timedelta(day.weekday())
    return monday.isoformat()


def _source_use(
    drafts: Sequence[_Row], accepted: Sequence[_Row]
) -> dict[str, SourceUse]:
    uses: dict[str, SourceUse] = defaultdict(SourceUse)
    for draft in drafts:
        for source in draft.sources:
            uses[source["name"]].asked += 1
            uses[source["name"]].failed += source["failed"]
    for reply in accepted:
        for source in reply.sources or ():
            uses[source["name"]].cited += source["cited"]
    return uses


def _cited_articles(replies: Sequence[_Row]) -> Counter[str]:
    articles: Counter[str] = Counter()
    for reply in replies:
        for source in reply.sources or ():
            articles.update(source["articles"])
    return articles


def _hidden_by_door(drafts: Sequence[_Row]) -> dict[str, Counter[str]]:
    """The labels of what the gate hid. Retrieved text counts as a tool result."""
    doors: dict[str, Counter[str]] = defaultdict(Counter)
    for draft in drafts:
        for count in draft.counts:
            if count["action"] not in ("token", "redact"):
                continue
            door = "tool_results" if count["door"] == "retrieved" else count["door"]
            doors[door][count["label"]] += count["count"]
    return doors


def _knowledge_gaps(replies: Sequence[_Row]) -> Counter[str]:
    """By topic, the rewritten drafts that cited no article."""
    rewritten = [reply for reply in replies if reply.outcome == "rewritten"]
    return Counter(reply.topic for reply in rewritten if not _cited_articles([reply]))
