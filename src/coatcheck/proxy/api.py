"""The gate over HTTP, for programs in other languages and for the page."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated, Any, Self

from fastapi import APIRouter, Depends, Request, Security
from fastapi.concurrency import run_in_threadpool
from fastapi.security import APIKeyHeader
from pydantic import BaseModel, ConfigDict, Field, model_validator
from starlette.responses import Response

from coatcheck import statuses
from coatcheck.errors import BlockedError, NotFoundError
from coatcheck.gate import Scope
from coatcheck.protocols import OUTCOMES, encode_json
from coatcheck.proxy.exchange import Services
from coatcheck.serving import KEY_HEADER
from coatcheck.store import Event, audit

_RECENT = 50
router = APIRouter(
    prefix="/v1",
    dependencies=[Security(APIKeyHeader(name=KEY_HEADER, auto_error=False))],
)


class Text(BaseModel):
    model_config = ConfigDict(extra="forbid")
    text: str


class Content(BaseModel):
    """Give `text` or `value`; the reply has the same field."""

    model_config = ConfigDict(extra="forbid")
    text: str | None = None
    value: Any = Field(None, description="Any JSON value.")

    @model_validator(mode="after")
    def _one_of_them(self) -> Self:
        if (self.text is None) == (self.value is None):
            raise ValueError("give either `text` or `value`")
        return self

    @property
    def given(self) -> Any:
        return self.value if self.text is None else self.text

    def reply(self, result: Any) -> Response:
        return Response(
            encode_json({"value" if self.text is None else "text": result}),
            media_type="application/json",
        )


class Masking(Content):
    scope: str | None = Field(
        None,
        description="A vault scope, private to the caller. Without one nothing is kept.",
    )
    subject: str | None = Field(None, description="Whom the scope is about.")
    restorable: bool = Field(
        True, description="False for other people's text, whose tokens never open."
    )


class Restoring(Content):
    scope: str
    check: bool = Field(
        False, description="Pass the output door first. Use it for a model's text."
    )


class Span(BaseModel):
    start: int = Field(description="In code points, not UTF-16 units.")
    end: int
    label: str
    score: float
    reason: str


class Findings(BaseModel):
    findings: list[Span]


async def _services(request: Request) -> Services:
    services: Services = request.app.state.services
    return services


ServicesOf = Annotated[Services, Depends(_services)]


@contextmanager
def _observed(
    request: Request, services: Services, name: str | None, subject: str | None = None
) -> Iterator[Scope]:
    event = Event(request.state.caller, f"POST {request.url.path}")
    try:
        yield services.gate.scope(
            name,
            subject=subject,
            caller=event.caller,
            on_event=lambda each: event.counts.update(each.counts),
        )
    except Exception as error:
        event.outcome = OUTCOMES.get(statuses.status_of(error), "refused")
        raise
    finally:
        services.observer.record(event)


@router.post("/scan", summary="What the policy would hide, and why")
def scan(body: Text, services: ServicesOf) -> Findings:
    return Findings(
        findings=[
            Span.model_validate(finding, from_attributes=True)
            for finding in services.gate.scan(body.text)
        ]
    )


@router.post("/mask", summary="Swap personal values for tokens", response_model=Content)
def mask(body: Masking, request: Request, services: ServicesOf) -> Response:
    with _observed(request, services, body.scope, body.subject) as scope:
        return body.reply(scope.mask(body.given, restorable=body.restorable))


@router.post("/restore", summary="Swap a scope's tokens back", response_model=Content)
def restore(body: Restoring, request: Request, services: ServicesOf) -> Response:
    with _observed(request, services, body.scope) as scope:
        if not services.gate.has_scope(body.scope, caller=scope.caller):
            raise NotFoundError(
                "This caller has no scope of that name. It was never used, or it has expired."
            )
        return body.reply(
            scope.restore(scope.check(body.given) if body.check else body.given)
        )


@router.post("/preview", include_in_schema=False)
def preview(body: Text, request: Request, services: ServicesOf) -> dict[str, Any]:
    """For the page: a request scope that leaves no event, so trying things out does not bury real traffic."""
    try:
        masked, refusal = (
            str(services.gate.scope(caller=request.state.caller).mask(body.text)),
            None,
        )
    except BlockedError as error:
        masked, refusal = "", str(error)
    return {
        "findings": scan(body, services).findings,
        "masked": masked,
        "refusal": refusal,
    }


@router.get("/recent", summary="The caller's latest requests, in counts")
async def recent(request: Request, services: ServicesOf) -> list[dict[str, Any]]:
    await services.observer.flush()
    events = await run_in_threadpool(
        audit.recent, services.gate.database, request.state.caller, _RECENT
    )
    return [
        {
            "at": event.at,
            "route": event.action,
            "outcome": event.outcome,
            "counts": event.rows(),
        }
        for event in events
    ]
