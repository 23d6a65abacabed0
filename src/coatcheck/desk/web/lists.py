"""The worklist, the quarantine, articles, saved replies and the dashboard."""

import time
from typing import Annotated, get_args
from urllib.parse import quote

from fastapi import APIRouter, Form, Query
from starlette.responses import Response

from coatcheck.desk.cases import triage, worklist
from coatcheck.desk.cases.worklist import View, Wanted
from coatcheck.desk.learning import articles
from coatcheck.desk.learning.insights import OUTCOMES, Insights
from coatcheck.desk.records import Channel, SavedReply
from coatcheck.desk.web.pages import Operator, Visit, go
from coatcheck.errors import InputError
from coatcheck.settings.desk import Priority
from coatcheck.vault import destroy_scopes

router = APIRouter()
Text = Annotated[str, Form()]
_MOST_SHOWN = 200


def download(content: bytes, filename: str) -> Response:
    """Never shown in the browser, whatever it claims to be."""
    disposition = f"attachment; filename*=UTF-8''{quote(filename.encode(errors='replace'), safe='')}"
    return Response(
        content,
        media_type="application/octet-stream",
        headers={"content-disposition": disposition},
    )


def _worklist(visit: Visit, wanted: Wanted) -> Response:
    desk = visit.desk
    visit.reveals("worklist")
    with desk.read():
        found, counts = (
            worklist.cases_for(desk, visit.user, wanted),
            worklist.counts_for(desk, visit.user),
        )
        choices = {
            "topic": [*desk.settings.topics, triage.OTHER],
            "priority": get_args(Priority),
            "channel": get_args(Channel),
        }
        return visit.page(
            "worklist",
            cases=found[: worklist.PAGE],
            has_more=len(found) > worklist.PAGE,
            counts=counts,
            wanted=wanted,
            choices=choices,
            now=time.time(),
        )


@router.get("/")
def show_view(visit: Operator, view: View = "open") -> Response:
    return _worklist(visit, Wanted(view))


@router.post("/")
def search(
    visit: Operator,
    view: Annotated[View, Form()] = "open",
    q: Text = "",
    topic: Text = "",
    priority: Text = "",
    channel: Text = "",
    page: Annotated[int, Form()] = 1,
) -> Response:
    """By POST, since a search for an address must not end up in a URL."""
    return _worklist(visit, Wanted(view, q, topic, priority, channel, page))


@router.get("/quarantine")
def show_quarantine(visit: Operator) -> Response:
    return visit.page(
        "quarantine",
        items=visit.desk.quarantine.all(
            order=visit.desk.quarantine.c.id.desc(), limit=_MOST_SHOWN
        ),
    )


@router.get("/quarantine/{item_id}")
def download_quarantined(visit: Operator, item_id: int) -> Response:
    item = visit.desk.quarantine.one(item_id)
    visit.reveals(f"quarantine {item.id}")
    return download(visit.desk.quarantine.content(item.id), f"quarantine-{item.id}.eml")


@router.post("/quarantine/{item_id}/delete")
def delete_quarantined(visit: Operator, item_id: int) -> Response:
    with visit.desk.write() as connection:
        destroy_scopes(connection, [visit.desk.quarantine.one(item_id).scope_id])
        visit.desk.audit(visit.user.actor, "delete", f"quarantine {item_id}")
    return go("/quarantine")


@router.get("/articles")
def show_articles(visit: Operator) -> Response:
    shelf = visit.desk.articles
    proposed, approved = (
        shelf.all(shelf.c.state == state, order=shelf.c.id.desc(), limit=_MOST_SHOWN)
        for state in ("proposed", "approved")
    )
    return visit.page("articles", proposed=proposed, approved=approved)


@router.post("/articles/{article_id}/approve")
def approve_article(
    visit: Operator, article_id: int, title: Text = "", body: Text = ""
) -> Response:
    articles.approve(
        visit.desk, visit.user, article_id, title, body.replace("\r\n", "\n")
    )
    return go("/articles")


@router.post("/articles/{article_id}/discard")
def discard_article(visit: Operator, article_id: int) -> Response:
    articles.discard(visit.desk, visit.user, article_id)
    return go("/articles")


@router.get("/saved")
def show_saved_replies(visit: Operator) -> Response:
    return visit.page("saved", replies=visit.desk.saved_replies.all())


@router.post("/saved")
def add_saved_reply(visit: Operator, title: Text = "", text: Text = "") -> Response:
    if not (title.strip() and text.strip()):
        raise InputError("A saved reply needs a title and a text.")
    with visit.desk.write():
        visit.desk.saved_replies.add(
            SavedReply(
                scope_id=visit.desk.vault.create_scope().id,
                title=title.strip(),
                text=text,
            )
        )
    return go("/saved")


@router.post("/saved/{reply_id}/delete")
def delete_saved_reply(visit: Operator, reply_id: int) -> Response:
    with visit.desk.write() as connection:
        destroy_scopes(connection, [visit.desk.saved_replies.one(reply_id).scope_id])
    return go("/saved")


@router.get("/dashboard")
def dashboard(
    visit: Operator, days: Annotated[int, Query(ge=1, le=3650)] = 90
) -> Response:
    figures, shelf = Insights(visit.desk, days), visit.desk.articles
    titles = {
        articles.source_of(each.id): each.title
        for each in shelf.all(shelf.c.state == "approved")
    }
    return visit.page(
        "dashboard", figures=figures, days=days, outcomes=OUTCOMES, titles=titles
    )
