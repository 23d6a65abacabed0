"""Knowledge from replies: a resolved case proposes an article, a person approves it."""

import re
import time
from collections.abc import Iterable, Sequence

from sqlalchemy import select

from coatcheck.desk import salutations, schema
from coatcheck.desk.desk import ACTOR, Desk
from coatcheck.desk.records import Article, Case, Message, User
from coatcheck.errors import InputError
from coatcheck.gate import Scope
from coatcheck.gate.tokens import HIDDEN
from coatcheck.text import quotes
from coatcheck.vault import destroy_scopes

# An order number is one customer's too.
_REFERENCE = re.compile(r"#?\b[A-Za-z]{0,4}-?\d[\d\-]{3,}\d\b", re.ASCII)
_SOURCE = re.compile(r"article ([0-9]{1,9})")
_MOST_ANSWERS = 3


def source_of(article_id: int) -> str:
    """The article's name in the knowledge index."""
    return f"article {article_id}"


def people_behind(desk: Desk, sources: Iterable[str]) -> set[int]:
    """The people whose cases these documents of the index were made from."""
    matches = filter(None, map(_SOURCE.fullmatch, sources))
    ids = [int(match[1]) for match in matches]
    query = select(schema.articles.c.person_id).where(schema.articles.c.id.in_(ids))
    with desk.read() as connection:
        return set(filter(None, connection.scalars(query)))


def _without_values(scope: Scope, text: str) -> str:
    return scope.learn(text).replace(HIDDEN, "…")


def propose(desk: Desk, case: Case, messages: Sequence[Message]) -> None:
    """Makes an article of the customer's question and its answers, once for a case."""
    theirs = [each for each in messages if each.person_id == case.person_id]
    questions = [each for each in theirs if each.is_question]
    answers = [each for each in theirs if each.state == "sent"]
    if not questions or not answers or not desk.allow_a_model([case.person_id]):
        return
    if desk.articles.count(desk.articles.c.case_id == case.id):
        return
    title = re.sub(r"(?i)^(?:\s*(?:re|fwd?)\s?:)+\s*", "", case.subject)
    if questions[0].references:
        title = case.topic  # somebody else may have chosen the subject
    chosen = [questions[0], *answers[-_MOST_ANSWERS:]]
    texts = [quotes.written(each.text, each.subject) for each in chosen]
    body = "\n\n".join(map(salutations.bare, texts))
    scope = desk.scope(case)
    article = Article(
        scope_id=_new_scope_for(desk, case),
        case_id=case.id,
        person_id=case.person_id,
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
    with desk.write():
        article = desk.articles.one(article_id)
        if not desk.allow_a_model([article.person_id]):
            raise InputError(
                "Without consent, this person's text does not go to the model."
            )
        case = desk.cases.first(desk.cases.c.id == article.case_id)
        scope = desk.scope(case) if case else desk.gate.scope()
        article.title = _without_values(scope, " ".join(title.split()))
        article.body = _without_values(scope, body)
        article.state = "approved"
        article.at = time.time()
        desk.articles.save(article)
        _note_published(desk, article)
        desk.audit(user.actor, "approve", source_of(article.id))
    publish(desk, article)
    withdraw_orphans(desk)  # in case an erasure came in between


def publish(desk: Desk, article: Article) -> None:
    """Puts the article into the knowledge index, in place of any earlier version."""
    text = f"# {article.title}\n\n{article.body}"
    desk.index.put(source_of(article.id), text, {"topic": article.topic})


def follow_consent(desk: Desk) -> None:
    """Has the index hold the approved articles of exactly those who allow a model."""
    withdraw_refused(desk)
    for article_id, person_id in _approved(desk, is_published=False):
        if desk.allow_a_model([person_id]):
            _republish(desk, article_id)


def withdraw_refused(desk: Desk) -> None:
    """Takes the articles of people who refuse a model out of the knowledge index."""
    for article_id, person_id in _approved(desk, is_published=True):
        if not desk.allow_a_model([person_id]):
            is_this_article = schema.published.c.article_id == article_id
            with desk.write() as connection:
                desk.index.remove(source_of(article_id))
                connection.execute(schema.published.delete().where(is_this_article))


def _approved(desk: Desk, *, is_published: bool) -> list[tuple[int, int]]:
    """The id and the person's id of each approved article that has a person."""
    articles = schema.articles.c
    in_index = articles.id.in_(select(schema.published.c.article_id))
    query = select(articles.id, articles.person_id).where(
        articles.state == "approved",
        articles.person_id.is_not(None),
        in_index if is_published else ~in_index,
    )
    with desk.read() as connection:
        return [(row.id, row.person_id) for row in connection.execute(query)]


def _republish(desk: Desk, article_id: int) -> None:
    with desk.write():
        article = desk.articles.first(desk.articles.c.id == article_id)
        if article is None:
            return
        _note_published(desk, article)
    publish(desk, article)
    withdraw_orphans(desk)  # in case an erasure came in between


def _note_published(desk: Desk, article: Article) -> None:
    published = schema.published
    is_this_article = published.c.article_id == article.id
    with desk.write() as connection:
        connection.execute(published.delete().where(is_this_article))
        connection.execute(published.insert().values(article_id=article.id))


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
