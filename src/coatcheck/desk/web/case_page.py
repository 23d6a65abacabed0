"""What a case's page shows."""

from typing import Any, get_args

import nh3
from fastapi import APIRouter
from starlette.responses import HTMLResponse, Response

from coatcheck.desk import quotes
from coatcheck.desk.cases import conversation, intake, linking, replies, triage
from coatcheck.desk.learning import outcomes
from coatcheck.desk.records import Draft, Message
from coatcheck.desk.web.lists import download
from coatcheck.desk.web.pages import Operator, Visit
from coatcheck.gate import Scope
from coatcheck.settings.desk import Priority

router = APIRouter()
# Mail's own HTML goes in a frame that may run nothing and load nothing.
_INERT = (
    "sandbox allow-popups allow-popups-to-escape-sandbox; default-src 'none'; style-src 'unsafe-inline'; "
    "frame-ancestors 'self'"
)
_TAGS = nh3.ALLOWED_TAGS - {"img", "map", "area"}


def _opened(scope: Scope, draft: Draft) -> dict[str, Any]:
    """Each text by itself, so that evidence which is JSON stays valid."""
    evidence = [
        item
        | {key: scope.restore(item.get(key, "")) for key in ("title", "content", "why")}
        for item in draft.evidence
    ]
    return {
        "reply": scope.restore(draft.reply),
        "hypotheses": list(map(scope.restore, draft.hypotheses)),
        "evidence": evidence,
    }


def _diff(
    scope: Scope, message: Message, drafts: dict[int, Draft]
) -> list[outcomes.Change]:
    draft = drafts.get(message.draft_id or 0)
    return (
        outcomes.word_diff(scope.restore(draft.reply), message.text)
        if draft and draft.reply and message.distance
        else []
    )


def case_page(visit: Visit, case_id: int, status: int = 200, **values: Any) -> Response:
    desk = visit.desk
    visit.reveals(f"case {desk.cases.one(case_id).id}")
    with desk.read():
        case = desk.cases.one(case_id)
        scope, messages = desk.scope(case), conversation.messages_of(desk, case)
        drafts = {
            each.id: each
            for each in desk.drafts.all(
                desk.drafts.c.case_id == case.id, desk.drafts.c.state != "withdrawn"
            )
        }
        draft = max(
            drafts.values(), key=lambda each: (each.revision, each.id), default=None
        )
        opened = _opened(scope, draft) if draft else None
        is_current = draft is not None and draft.revision == case.revision
        unsent = desk.compositions.first(
            desk.compositions.c.case_id == case.id,
            desk.compositions.c.user_id == visit.user.id,
        )
        text = (
            unsent.text if unsent else opened["reply"] if opened and is_current else ""
        )
        return visit.page(
            "case",
            status,
            case=case,
            messages=[
                (
                    each,
                    quotes.segments(each.text, each.subject),
                    _diff(scope, each, drafts),
                )
                for each in messages
            ],
            channels=conversation.channels_of(desk, case),
            attachments=desk.attachments.all(
                desk.attachments.c.scope_id == case.scope_id
            ),
            draft=draft,
            opened=opened,
            is_current=is_current,
            recipients=replies.possible_recipients(desk, case, messages),
            can_send=bool(desk.settings.mailbox and desk.settings.mailbox.smtp),
            saved=desk.saved_replies.all(),
            others=intake.other_open_cases(desk, case),
            suggestions=linking.suggestions_for(desk, case),
            topics=list(
                dict.fromkeys([*desk.settings.topics, triage.OTHER, case.topic])
            ),
            priorities=get_args(Priority),
            **{"confirm": None, "chosen": [case.customer], "text": text} | values,
        )


@router.get("/cases/{case_id}")
def show_case(visit: Operator, case_id: int) -> Response:
    return case_page(visit, case_id)


@router.get("/cases/{case_id}/stamp")
def stamp(visit: Operator, case_id: int) -> dict[str, Any]:
    """What an open page polls, to learn that it is out of date."""
    desk = visit.desk
    case = desk.cases.one(case_id)
    on_its_way = desk.messages.count(
        desk.messages.c.case_id == case.id,
        desk.messages.c.state.in_(("queued", "sending")),
    )
    return {
        "revision": case.revision,
        "drafting": case.draft_at is not None,
        "sending": bool(on_its_way),
    }


@router.get("/messages/{message_id}/html")
def mail_html(visit: Operator, message_id: int) -> Response:
    message = visit.desk.messages.one(message_id)
    visit.reveals(f"case {message.case_id}")
    cleaned = nh3.clean(
        message.html,
        tags=_TAGS,
        url_schemes={"https", "http", "mailto"},
        set_tag_attribute_values={"a": {"target": "_blank"}},
    )
    return HTMLResponse(
        f'<!doctype html><body style="font: 14px/1.5 sans-serif">{cleaned}',
        headers={"content-security-policy": _INERT},
    )


@router.get("/attachments/{attachment_id}")
def download_attachment(visit: Operator, attachment_id: int) -> Response:
    attachment = visit.desk.attachments.one(attachment_id)
    visit.reveals(f"attachment {attachment.id}")
    return download(visit.desk.attachments.content(attachment.id), attachment.filename)
