"""The admin's pages: the team, the connections, and requests about a person."""

import json
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Form
from starlette.responses import Response

from coatcheck import privacy
from coatcheck.desk import users
from coatcheck.desk.checks import run_checks
from coatcheck.desk.users import Role
from coatcheck.desk.web.lists import download
from coatcheck.desk.web.pages import Admin, go
from coatcheck.errors import InputError, SetupError
from coatcheck.privacy import readable
from coatcheck.statuses import status_of

router = APIRouter(prefix="/admin")
Text = Annotated[str, Form()]
Step = Literal[
    "preview",
    "erase",
    "export",
    "export json",
    "model yes",
    "model no",
    "sensitive yes",
    "sensitive no",
]


@router.get("/team")
def show_team(visit: Admin) -> Response:
    return visit.page("team")


@router.post("/team")
def add_user(
    visit: Admin, role: Annotated[Role, Form()], login: Text = "", password: Text = ""
) -> Response:
    try:
        users.add(
            visit.desk, visit.user.actor, login, password, role, visit.user.language
        )
    except InputError as error:
        return visit.page("team", 400, problem=str(error))
    return go("/admin/team")


@router.post("/team/{user_id}/password")
def reset_password(visit: Admin, user_id: int, password: Text = "") -> Response:
    users.set_password(visit.desk, visit.user.actor, user_id, password)
    return go("/admin/team")


@router.post("/team/{user_id}/remove")
def remove_user(visit: Admin, user_id: int) -> Response:
    users.remove(visit.desk, visit.user, user_id)
    return go("/admin/team")


@router.get("/connections")
def show_connections(visit: Admin) -> Response:
    return visit.page("connections", checks=run_checks(visit.desk))


@router.get("/privacy")
def show_privacy(visit: Admin) -> Response:
    return visit.page("privacy", who="", preview=None, receipt=None)


@router.post("/privacy")
def handle_request(
    visit: Admin,
    step: Annotated[Step, Form()],
    who: Text = "",
    also: Annotated[list[str] | None, Form()] = None,
) -> Response:
    gate, actor, confirmed = visit.desk.gate, visit.user.actor, also or []
    shown: dict[str, Any] = {"who": who, "preview": None, "receipt": None}
    try:
        if step == "erase":
            return visit.page(
                "privacy",
                who="",
                preview=None,
                receipt=privacy.erase(gate, who, confirmed, caller=actor),
            )
        if step == "export":
            return download(
                "\n".join(
                    readable(privacy.export(gate, who, confirmed, caller=actor))
                ).encode(errors="replace"),
                "export.txt",
            )
        if step == "export json":
            return download(
                json.dumps(
                    privacy.export(gate, who, confirmed, caller=actor), indent=2
                ).encode(),
                "export.json",
            )
        shown["preview"] = privacy.preview(gate, who, confirmed)
    except (InputError, SetupError) as error:
        return visit.page("privacy", status_of(error), **shown, problem=str(error))
    if step != "preview":
        gate.record_consent(
            who,
            granted=step.endswith("yes"),
            purpose="model" if step.startswith("model") else "sensitive",
            caller=actor,
        )
    visit.desk.audit(actor, "reveal", "erasure preview")
    return visit.page("privacy", **shown, consent=gate.consent_of([who]))
