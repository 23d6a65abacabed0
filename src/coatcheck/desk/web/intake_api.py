"""The intake endpoint, for every channel."""

from typing import Any, Self

from fastapi import APIRouter, Request
from pydantic import Base64Bytes, BaseModel, ConfigDict, Field, model_validator

from coatcheck.desk.cases import intake
from coatcheck.desk.channels.mail.parsing import LONGEST_TEXT
from coatcheck.desk.records import Channel, Content
from coatcheck.desk.web.pages import DeskOf

router = APIRouter()


class Incoming(BaseModel):
    model_config = ConfigDict(extra="forbid")
    channel: Channel
    id: str = Field("", max_length=500)
    sender: str = Field("", max_length=320, pattern=r"^[^\r\n]*$")
    name: str = Field("", max_length=200)
    subject: str = Field("", max_length=1000)
    text: str = Field("", max_length=LONGEST_TEXT)
    thread: str = Field("", max_length=500)
    case_id: int | None = None
    mail: Base64Bytes | None = None

    @model_validator(mode="after")
    def _is_complete(self) -> Self:
        if not (
            self.mail
            if self.mail is not None and self.channel == "email"
            else self.id and self.sender.strip() and self.text.strip()
        ):
            raise ValueError(
                "give `id`, `sender` and `text`, or for the email channel a whole `mail` in base64"
            )
        return self


@router.post("/api/intake")
def take(body: Incoming, request: Request, desk: DeskOf) -> dict[str, Any]:
    if body.mail is not None and body.channel == "email":
        taken = intake.take_mail(desk, body.mail, case_id=body.case_id)
    else:
        origin = request.state.caller, body.channel
        content = Content(
            sender=body.sender.strip(),
            name=body.name,
            subject=body.subject,
            text=body.text,
        )
        thread = repr((*origin, body.thread)) if body.thread else ""
        taken = intake.take(
            desk,
            intake.Arrival(
                repr((*origin, body.id)),
                body.channel,
                content,
                case_id=body.case_id,
                thread=thread,
            ),
        )
    case = desk.cases.first(desk.cases.c.id == taken.case_id)
    return taken._asdict() | {
        "suggested_cases": [other.id for other in intake.other_open_cases(desk, case)]
        if case
        else []
    }
