"""The forms on a case's page. A refusal shows the same page again, with its reason and the operator's text."""

import re
from collections.abc import Callable, Sequence
from typing import Annotated, Any

from fastapi import APIRouter, File, Form, UploadFile
from starlette.responses import Response

from coatcheck.desk.cases import actions, linking, replies
from coatcheck.desk.cases.replies import ConfirmationNeededError, Reply
from coatcheck.desk.channels.mail import parsing
from coatcheck.desk.records import Content, Status
from coatcheck.desk.web.case_page import case_page
from coatcheck.desk.web.pages import Operator, Visit, go
from coatcheck.errors import InputError, SetupError
from coatcheck.settings.desk import Priority
from coatcheck.statuses import status_of

router = APIRouter(prefix="/cases/{case_id}")
Text = Annotated[str, Form()]
Number = Annotated[int, Form()]
Uploads = Annotated[list[UploadFile] | None, File()]


def _act(
    visit: Visit,
    case_id: int,
    action: Callable[[], object],
    then: str = "",
    **values: object,
) -> Response:
    try:
        action()
    except ConfirmationNeededError as needed:
        return case_page(visit, case_id, 409, confirm=needed, **values)
    except (InputError, SetupError) as error:
        return case_page(visit, case_id, status_of(error), problem=str(error), **values)
    return go(then or f"/cases/{case_id}")


def _files(uploads: Sequence[UploadFile] | None) -> list[parsing.File]:
    def media_type(upload: UploadFile) -> str:
        is_plain = re.fullmatch(
            r"(?!multipart|message)[a-z]+/[\w.+\-]+",
            upload.content_type or "",
            re.ASCII,
        )
        return is_plain[0] if is_plain else "application/octet-stream"

    return [
        parsing.File(
            " ".join(each.filename.split()), media_type(each), each.file.read()
        )
        for each in uploads or ()
        if each.filename
    ]


@router.post("/claim")
def claim(visit: Operator, case_id: int) -> Response:
    return _act(visit, case_id, lambda: actions.claim(visit.desk, visit.user, case_id))


@router.post("/assign")
def assign(visit: Operator, case_id: int, assignee: Number = 0) -> Response:
    return _act(
        visit,
        case_id,
        lambda: actions.assign(visit.desk, visit.user, case_id, assignee),
    )


@router.post("/status")
def set_status(
    visit: Operator, case_id: int, status: Annotated[Status, Form()], revision: Number
) -> Response:
    return _act(
        visit,
        case_id,
        lambda: actions.set_status(visit.desk, visit.user, case_id, status, revision),
        "/" * (status == "resolved"),
    )


@router.post("/triage")
def set_triage(
    visit: Operator, case_id: int, topic: Text, priority: Annotated[Priority, Form()]
) -> Response:
    return _act(
        visit,
        case_id,
        lambda: actions.set_triage(
            visit.desk, visit.user.actor, case_id, topic, priority
        ),
    )


@router.post("/note")
def add_note(visit: Operator, case_id: int, text: Text = "") -> Response:
    return _act(
        visit,
        case_id,
        lambda: actions.add_note(
            visit.desk, visit.user, case_id, text.replace("\r\n", "\n")
        ),
    )


@router.post("/autosave", status_code=204)
def autosave(visit: Operator, case_id: int, revision: Number, text: Text = "") -> None:
    with visit.desk.write():
        if (
            visit.desk.cases.one(case_id).revision == revision
        ):  # a stale page may hold a reply already sent, or erased values
            actions.keep_composition(visit.desk, visit.user, case_id, text)


@router.post("/send")
def send(
    visit: Operator,
    case_id: int,
    revision: Number,
    text: Text = "",
    to: Annotated[list[str] | None, Form()] = None,
    confirmation: Text = "",
    files: Uploads = None,
) -> Response:
    reply = Reply(
        text,
        [each.strip() for each in to or () if each.strip()],
        revision,
        _files(files),
        confirmation,
    )
    kept: dict[str, Any] = {
        "text": text,
        "chosen": reply.recipients,
        "lost_files": bool(reply.files),
    }
    return _act(
        visit,
        case_id,
        lambda: replies.queue(visit.desk, visit.user, case_id, reply),
        **kept,
    )


@router.post("/redraft")
def redraft(visit: Operator, case_id: int) -> Response:
    return _act(visit, case_id, lambda: actions.redraft(visit.desk, case_id))


@router.post("/hide")
def hide(visit: Operator, case_id: int, value: Text = "") -> Response:
    return _act(
        visit, case_id, lambda: actions.hide(visit.desk, visit.user, case_id, value)
    )


@router.post("/merge")
def merge(visit: Operator, case_id: int, target: Number = 0) -> Response:
    return _act(
        visit,
        case_id,
        lambda: actions.merge(visit.desk, visit.user, case_id, target),
        f"/cases/{target}",
    )


@router.post("/split")
def split(
    visit: Operator, case_id: int, message: Annotated[list[int] | None, Form()] = None
) -> Response:
    return _act(
        visit,
        case_id,
        lambda: actions.split(visit.desk, visit.user, case_id, message or []),
    )


@router.post("/record")
def record_reply(
    visit: Operator,
    case_id: int,
    text: Text = "",
    files: Uploads = None,
    mail: Uploads = None,
) -> Response:
    """A whole `mail`, or the composer's `text` with its attachments."""

    def attach() -> None:
        uploaded, typed = _files(mail), Content(text=text.replace("\r\n", "\n"))
        reply = (
            parsing.parse(uploaded[0].content)
            if uploaded
            else parsing.Mail(typed, _files(files))
        )
        linking.attach(
            visit.desk, visit.user.id, case_id, reply, "upload" if uploaded else "paste"
        )

    return _act(visit, case_id, attach)


@router.post("/link")
def link(visit: Operator, case_id: int, message: Number) -> Response:
    return _act(
        visit,
        case_id,
        lambda: linking.link(visit.desk, visit.user.id, case_id, message),
    )


@router.post("/unlink")
def unlink(visit: Operator, case_id: int, message: Number) -> Response:
    return _act(
        visit, case_id, lambda: linking.unlink(visit.desk, visit.user.actor, message)
    )


@router.post("/dismiss")
def dismiss(visit: Operator, case_id: int, message: Number) -> Response:
    return _act(visit, case_id, lambda: linking.dismiss(visit.desk, message))


@router.post("/settle")
def settle(
    visit: Operator,
    case_id: int,
    message: Number,
    was_sent: Annotated[bool, Form()] = False,
) -> Response:
    return _act(
        visit,
        case_id,
        lambda: replies.settle(visit.desk, visit.user, message, was_sent=was_sent),
    )
