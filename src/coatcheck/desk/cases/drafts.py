"""Whose words a draft holds, and taking those words back."""

import time
from collections.abc import Collection, Iterable

from sqlalchemy import select

from coatcheck.desk import schema
from coatcheck.desk.desk import Desk
from coatcheck.desk.records import ACTIVE, Draft


def note_people(desk: Desk, draft_id: int, person_ids: Iterable[int]) -> None:
    rows = [{"draft_id": draft_id, "person_id": each} for each in person_ids]
    if rows:
        with desk.write() as connection:
            connection.execute(schema.draft_people.insert(), rows)


def people_in(desk: Desk, draft_id: int) -> set[int]:
    columns = schema.draft_people.c
    query = select(columns.person_id).where(columns.draft_id == draft_id)
    with desk.read() as connection:
        return set(connection.scalars(query))


def holding(desk: Desk, person_ids: Collection[int]) -> list[Draft]:
    """The drafts that hold words of any of these people."""
    columns = schema.draft_people.c
    ids = select(columns.draft_id).where(columns.person_id.in_(person_ids))
    return desk.drafts.all(desk.drafts.c.id.in_(ids))


def drop_doubles(desk: Desk, person_id: int, other_id: int) -> None:
    """Before two people are joined: a draft that holds both is noted for the first."""
    table = schema.draft_people
    first = table.alias()
    with_first = select(first.c.draft_id).where(first.c.person_id == person_id)
    is_double = (table.c.person_id == other_id) & table.c.draft_id.in_(with_first)
    with desk.write() as connection:
        connection.execute(table.delete().where(is_double))


def withdraw(desk: Desk, draft: Draft) -> None:
    """Empties a draft. The dashboard needs the row."""
    draft.state = "withdrawn"
    draft.prompt = ""
    draft.reply = ""
    draft.problem = ""
    draft.evidence = []
    draft.hypotheses = []
    is_of_draft = schema.draft_people.c.draft_id == draft.id
    with desk.write() as connection:
        desk.drafts.save(draft)
        connection.execute(schema.draft_people.delete().where(is_of_draft))


def replace(desk: Desk, draft: Draft) -> None:
    """Withdraws a draft, and has another made if its case awaits an answer."""
    withdraw(desk, draft)
    case = desk.cases.one(draft.case_id)
    if case.status in ACTIVE:
        desk.cases.set(case, draft_at=time.time())
