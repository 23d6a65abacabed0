"""Knowledge from replies: a resolved case proposes an article, and a person approves it."""

import re
import time

from sqlalchemy import select

from coatcheck.desk import quotes, schema
from coatcheck.desk.cases import conversation
from coatcheck.desk.desk import ACTOR, Desk
from coatcheck.desk.records import Article, Case, User
from coatcheck.errors import InputError
from coatcheck.gate import Scope
from coatcheck.gate.tokens import HIDDEN
from coatcheck.vault import destroy_scopes

_REFERENCE = re.compile(
    r"#?\b[A-Za-z]{0,4}-?\d[\d\-]{3,}\d\b", re.ASCII
)  # an order number is one customer's too


def source_of(article_id: int) -> str:
    return f"article {article_id}"


def _for_anyone(scope: Scope, text: str) -> str:
    return scope.learn(text).replace(HIDDEN, "…")


def propose(desk: Desk, case: Case) -> None:
    """In a scope of its own with the same subject: it outlives the case, and erasure still reaches it."""
    messages = conversation.messages_of(desk, case)
    questions = [
        each for each in messages if each.direction == "in" and each.kind == "person"
    ]
    answers = [each for each in messages if each.state == "sent"]
    if not (questions and answers) or desk.articles.count(
        desk.articles.c.case_id == case.id
    ):
        return
    scope, locker = desk.scope(case), desk.vault.create_scope()
    title = re.sub(r"(?i)^(?:\s*(?:re|fwd?)\s?:)+\s*", "", case.subject)
    body = "\n\n".join(
        quotes.bare(each.text, each.subject) for each in (questions[0], *answers[-3:])
    )
    title, body = (
        _REFERENCE.sub("…", _for_anyone(scope, text)) for text in (title, body)
    )
    if case.customer:
        desk.gate.scope_of(locker.id, subject=case.customer, caller=ACTOR).attribute(
            name=case.name
        )
    desk.articles.add(
        Article(
            scope_id=locker.id,
            case_id=case.id,
            at=time.time(),
            topic=case.topic,
            title=title,
            body=body,
        )
    )


def approve(desk: Desk, user: User, article_id: int, title: str, body: str) -> None:
    if not (title.strip() and body.strip()):
        raise InputError("An article needs a title and a text.")
    with desk.write() as connection:
        article = desk.articles.one(article_id)
        origin = desk.cases.first(desk.cases.c.id == article.case_id)
        scope = desk.scope(origin) if origin else desk.gate.scope()
        article.title, article.body = (
            _for_anyone(scope, " ".join(title.split())),
            _for_anyone(scope, body),
        )
        article.state, article.at = "approved", time.time()
        desk.articles.save(article)
        connection.execute(
            schema.published.delete().where(schema.published.c.article_id == article.id)
        )
        connection.execute(schema.published.insert().values(article_id=article.id))
        desk.audit(user.actor, "approve", source_of(article.id))
    publish(desk, article)
    withdraw_orphans(desk)  # in case an erasure came in between


def publish(desk: Desk, article: Article) -> None:
    desk.index.put(
        source_of(article.id),
        f"# {article.title}\n\n{article.body}",
        {"topic": article.topic},
    )


def discard(desk: Desk, user: User, article_id: int) -> None:
    with desk.write() as connection:
        destroy_scopes(connection, [desk.articles.one(article_id).scope_id])
        withdraw_orphans(desk)
        desk.audit(user.actor, "discard", source_of(article_id))


def withdraw_orphans(desk: Desk) -> None:
    """Takes out of the knowledge index each article that was discarded, erased or has expired."""
    is_orphan = schema.published.c.article_id.not_in(select(schema.articles.c.id))
    with desk.write() as connection:
        for article_id in connection.scalars(
            select(schema.published.c.article_id).where(is_orphan)
        ).all():
            desk.index.remove(source_of(article_id))
        connection.execute(schema.published.delete().where(is_orphan))
