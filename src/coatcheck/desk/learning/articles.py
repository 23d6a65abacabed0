"""Knowledge from replies: a resolved case proposes an article, a person approves it."""

import re
import time
from collections.abc import Sequence

from sqlalchemy import select

from coatcheck.desk import quotes, schema
from coatcheck.desk.desk import ACTOR, Desk
from coatcheck.desk.records import Article, Case, Message, User
from coatcheck.errors import InputError
from coatcheck.gate import Scope
from coatcheck.gate.tokens import HIDDEN
from coatcheck.vault import destroy_scopes

# An order number is one customer's too.
_REFERENCE = re.compile(r"#?\b[A-Za-z]{0,4}-?\d[\d\-]{3,}\d\b", re.ASCII)
_MOST_ANSWERS = 3


def source_of(article_id: int) -> str:
    """The article's name in the knowledge index."""
    return f"article {article_id}"


def _without_values(scope: Scope, text: str) -> str:
    return scope.learn(text).replace(HIDDEN, "…")


def propose(desk: Desk, case: Case, messages: Sequence[Message]) -> None:
    """Makes an article of an answered case's messages, unless the case has one."""
    questions = [each for each in messages if each.is_question]
    answers = [each for each in messages if each.state == "sent"]
    if not questions or not answers:
        return
    if desk.articles.count(desk.articles.c.case_id == case.id):
        return
    title = re.sub(r"(?i)^(?:\s*(?:re|fwd?)\s?:)+\s*", "", case.subject)
    chosen = [questions[0], *answers[-_MOST_ANSWERS:]]
    body = "\n\n".join(quotes.bare(each.text, each.subject) for each in chosen)
    scope = desk.scope(case)
    article = Article(
        scope_id=_new_scope_for(desk, case),
        case_id=case.id,
        at=time.time(),
        topic=case.topic,
        title=_REFERENCE.sub("…", _without_values(scope, title)),
        body=_REFERENCE.sub("…", _without_values(scope, body)),
    )
    desk.articles.add(article)


def _new_scope_for(desk: Desk, case: Case) -> str:
    """A scope that outlives the case, and that erasing the customer still reaches."""
    scope_id = desk.vault.create_scope().id
    if case.customer:
        scope = desk.gate.scope_of(scope_id, subject=case.customer, caller=ACTOR)
        scope.attribute(name=case.name)
    return scope_id


def approve(desk: Desk, user: User, article_id: int, title: str, body: str) -> None:
    """Publishes the article with this title and text, less any personal values."""
    if not (title.strip() and body.strip()):
        raise InputError("An article needs a title and a text.")
    published = schema.published
    with desk.write() as connection:
        article = desk.articles.one(article_id)
        case = desk.cases.first(desk.cases.c.id == article.case_id)
        scope = desk.scope(case) if case else desk.gate.scope()
        article.title = _without_values(scope, " ".join(title.split()))
        article.body = _without_values(scope, body)
        article.state = "approved"
        article.at = time.time()
        desk.articles.save(article)
        is_this_article = published.c.article_id == article.id
        connection.execute(published.delete().where(is_this_article))
        connection.execute(published.insert().values(article_id=article.id))
        desk.audit(user.actor, "approve", source_of(article.id))
    publish(desk, article)
    withdraw_orphans(desk)  # in case an erasure came in between


def publish(desk: Desk, article: Article) -> None:
    """Puts the article into the knowledge index, in place of any earlier version."""
    text = f"# {article.title}\n\n{article.body}"
    desk.index.put(source_of(article.id), text, {"topic": article.topic})


def discard(desk: Desk, user: User, article_id: int) -> None:
    with desk.write() as connection:
        destroy_scopes(connection, [desk.articles.one(article_id).scope_id])
        withdraw_orphans(desk)
        desk.audit(user.actor, "discard", source_of(article_id))


def withdraw_orphans(desk: Desk) -> None:
    """Takes discarded, erased and expired articles out of the knowledge index."""
    published = schema.published
    is_orphan = published.c.article_id.not_in(select(schema.articles.c.id))
    orphans = select(published.c.article_id).where(is_orphan)
    with desk.write() as connection:
        for article_id in connection.scalars(orphans).all():
            desk.index.remove(source_of(article_id))
        connection.execute(published.delete().where(is_orphan))
