"""Brings the desk's indexes and clear columns in line after an erasure or a purge."""

from collections.abc import Collection

from coatcheck.desk.cases import conversation
from coatcheck.desk.desk import Desk
from coatcheck.desk.learning import articles
from coatcheck.gate import Gate


def mend_indexes(gate: Gate, edited: Collection[str]) -> None:
    desk = Desk(gate)
    articles.withdraw_orphans(desk)
    for scope_id in edited:
        for case in desk.cases.all(desk.cases.c.scope_id == scope_id):
            scope = desk.scope(case)
            for message in desk.messages.all(desk.messages.c.case_id == case.id):
                conversation.index(desk, scope, message)
            conversation.touch(
                desk, case, updated_at=case.updated_at
            )  # an open page still shows the erased values
        for article in desk.articles.all(
            desk.articles.c.scope_id == scope_id, desk.articles.c.state == "approved"
        ):
            articles.publish(desk, article)
