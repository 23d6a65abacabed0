"""Which cases an operator sees: views, filters and search."""

import time
from dataclasses import dataclass
from typing import Any, Literal, get_args

from sqlalchemy import ColumnElement, func, literal, select, union

from coatcheck.desk import fulltext, schema
from coatcheck.desk.desk import Desk
from coatcheck.desk.records import ACTIVE, Case, User

View = Literal["open", "mine", "unassigned", "waiting", "overdue", "resolved"]
PAGE, MOST_COUNTED = 50, 999


@dataclass
class Wanted:
    view: View = "open"
    q: str = ""
    topic: str = ""
    priority: str = ""
    channel: str = ""
    page: int = 1


def _in_view(view: View, user: User) -> ColumnElement[bool]:
    cases = schema.cases.c
    active = cases.status.in_(ACTIVE)
    return {
        "open": active,
        "mine": active & (cases.assignee_id == user.id),
        "unassigned": active & cases.assignee_id.is_(None),
        "waiting": cases.status == "waiting",
        "overdue": active & (cases.due_at < time.time()),
        "resolved": cases.status == "resolved",
    }[view]


def _matching(desk: Desk, query: str) -> ColumnElement[bool]:
    """By words, by a hidden value such as an address or a name, or by number."""
    cases, messages = schema.cases.c, schema.messages.c
    with desk.read() as connection:
        holding_words = fulltext.matching(connection, desk.database.keys.lookup, query)
    by_words = select(messages.case_id).where(messages.id.in_(holding_words))
    by_value = select(cases.id).where(
        cases.scope_id.in_(desk.vault.holding(query).limit(fulltext.MOST_MATCHES))
    )
    by_customer = select(cases.id).where(
        cases.customer_hash.in_(desk.vault.fingerprints(query))
    )
    number = query.removeprefix("#")
    return cases.id.in_(
        union(
            by_words,
            by_value,
            by_customer,
            select(
                literal(int(number) if number.isdecimal() and len(number) < 10 else 0)
            ),
        )
    )


def cases_for(desk: Desk, user: User, wanted: Wanted) -> list[Case]:
    """One more than a page, if there is another page. A search looks through all cases."""
    cases, query = schema.cases.c, wanted.q.strip()[:300]
    filters = [
        cases[name] == value
        for name in ("topic", "priority", "channel")
        if (value := getattr(wanted, name))
    ]
    order = (
        cases.updated_at.desc()
        if query or wanted.view in ("waiting", "resolved")
        else cases.due_at
    )
    page = select(cases.id).where(
        _matching(desk, query) if query else _in_view(wanted.view, user), *filters
    )
    return desk.cases.all(
        cases.id.in_(
            page.order_by(order)
            .limit(PAGE + 1)
            .offset(PAGE * min(max(wanted.page - 1, 0), 10**6))
        ),
        order=order,
    )


def counts_for(desk: Desk, user: User) -> dict[str, int]:
    """Counted only up to a little past MOST_COUNTED, so that a long history costs nothing."""
    some = {
        view: select(literal(1))
        .select_from(schema.cases)
        .where(_in_view(view, user))
        .limit(MOST_COUNTED + 1)
        for view in get_args(View)
    }
    with desk.read() as connection:
        row = connection.execute(
            select(
                *(
                    select(func.count()).select_from(query.subquery()).scalar_subquery()
                    for query in some.values()
                )
            )
        ).one()
    return dict(zip(some, row, strict=True))


def overview(desk: Desk) -> list[dict[str, Any]]:
    """Every case, by its clear columns."""
    cases, messages = schema.cases.c, schema.messages.c
    count = select(func.count()).where(
        messages.case_id == cases.id,
        messages.direction != "note",
        messages.state != "suggested",
    )
    query = select(
        cases.id,
        cases.status,
        cases.priority,
        cases.topic,
        cases.channel,
        count.scalar_subquery().label("messages"),
    )
    with desk.read() as connection:
        return [row._asdict() for row in connection.execute(query.order_by(cases.id))]
