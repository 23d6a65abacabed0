"""The dashboard's figures. They come from clear columns only, so nothing is unsealed."""

import statistics
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import date, timedelta
from typing import Any

from sqlalchemy import Row, select

from coatcheck.desk import schema
from coatcheck.desk.cases import triage
from coatcheck.desk.desk import Desk
from coatcheck.store import DAY

OUTCOMES = ("as is", "edited", "rewritten", "no draft")
ACCEPTED = OUTCOMES[:2]


@dataclass
class Group:
    outcomes: Counter[str] = field(default_factory=Counter)
    distances: list[float] = field(default_factory=list)

    @property
    def acceptance(self) -> float | None:
        """Of the replies that had a draft, those sent as is or edited."""
        return (
            sum(self.outcomes[each] for each in ACCEPTED) / len(self.distances)
            if self.distances
            else None
        )

    @property
    def distance(self) -> float | None:
        return statistics.fmean(self.distances) if self.distances else None


@dataclass
class SourceUse:
    asked: int = 0
    failed: int = 0
    cited: int = 0


def _grouped(
    replies: Sequence[Row[*tuple[Any, ...]]],
    key: Callable[[Row[*tuple[Any, ...]]], str | None],
) -> dict[str, Group]:
    groups: dict[str, Group] = defaultdict(Group)
    for reply in replies:
        if (name := key(reply)) is not None:
            groups[name].outcomes[reply.outcome] += 1
            groups[name].distances += [] if reply.distance is None else [reply.distance]
    return dict(sorted(groups.items()))


def _week(reply: Row[*tuple[Any, ...]]) -> str:
    day = date.fromtimestamp(reply.at)
    return (day - timedelta(day.weekday())).isoformat()


class Insights:
    def __init__(self, desk: Desk, days: float) -> None:
        case, message, draft = schema.cases.c, schema.messages.c, schema.drafts.c
        since = time.time() - days * DAY
        case_columns = (
            case.status,
            case.created_at,
            case.first_reply_at,
            case.reopened,
            case.hidden_by_hand,
        )
        reply_columns = (
            message.at,
            message.outcome,
            message.distance,
            case.topic,
            draft.model,
            draft.prompt_version,
            draft.sources,
        )
        replied = schema.messages.join(
            schema.cases, case.id == message.case_id
        ).outerjoin(schema.drafts, draft.id == message.draft_id)
        with desk.read() as connection:
            cases = connection.execute(
                select(*case_columns).where(
                    case.created_at >= since, case.topic != triage.AUTOMATIC
                )
            ).all()
            replies = connection.execute(
                select(*reply_columns)
                .select_from(replied)
                .where(message.state == "sent", message.at >= since)
            ).all()
            drafts = connection.execute(
                select(draft.sources, draft.counts).where(draft.at >= since)
            ).all()

        self.cases = len(cases)
        self.linked = sum(each.first_reply_at is not None for each in cases)
        self.answered = sum(
            each.first_reply_at is not None or each.status in ("waiting", "resolved")
            for each in cases
        )
        self.reopened = sum(each.reopened > 0 for each in cases)
        self.hidden_by_hand = sum(each.hidden_by_hand for each in cases)
        waits = [
            max(each.first_reply_at - each.created_at, 0)
            for each in cases
            if each.first_reply_at is not None
        ]
        self.first_response = statistics.median(waits) if waits else None

        self.overall = _grouped(replies, lambda _: "").get("", Group())
        self.by_week = _grouped(replies, _week)
        self.by_topic = _grouped(replies, lambda reply: reply.topic)
        self.by_model = _grouped(replies, lambda reply: reply.model)
        self.by_prompt = _grouped(replies, lambda reply: reply.prompt_version)
        self._count_sources(
            drafts,
            [each for each in replies if each.outcome in ACCEPTED and each.sources],
        )
        rewritten = (each for each in replies if each.outcome == "rewritten")
        self.gaps = Counter(
            each.topic
            for each in rewritten
            if not any(source["articles"] for source in each.sources or ())
        )

    def _count_sources(
        self,
        drafts: Sequence[Row[*tuple[Any, ...]]],
        accepted: Sequence[Row[*tuple[Any, ...]]],
    ) -> None:
        self.sources: dict[str, SourceUse] = defaultdict(SourceUse)
        self.articles: Counter[str] = Counter()
        self.doors: dict[str, Counter[str]] = defaultdict(Counter)
        for draft in drafts:
            for source in draft.sources:
                self.sources[source["name"]].asked += 1
                self.sources[source["name"]].failed += source["failed"]
            for count in draft.counts:
                if count["action"] in ("token", "redact"):
                    self.doors[
                        "tool_results"
                        if count["door"] == "retrieved"
                        else count["door"]
                    ][count["label"]] += count["count"]
        for source in (source for reply in accepted for source in reply.sources):
            self.sources[source["name"]].cited += source["cited"]
            self.articles.update(source["articles"])
