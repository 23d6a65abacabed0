"""The admin's pages: the team, the connections, and requests about a person."""

import json
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Form
from starlette.responses import Response

from coatcheck import privacy
from coatcheck.desk import users
from coatcheck.desk.checks import run_checks
from coatcheck.desk.records import Role
from coatcheck.desk.web.forms import Text, Texts
from coatcheck.desk.web.rendering import download, redirect
from coatcheck.desk.web.visits import Admin, Visit
from coatcheck.errors import InputError, SetupError
from coatcheck.privacy import readable
from coatcheck.statuses import status_of

router = APIRouter(prefix="/admin")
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
    admin = visit.user
    try:
        users.add(visit.desk, admin.actor, login, password, role, admin.language)
    except InputError as error:
        return visit.page("team", 400, problem=str(error))
    return redirect("/admin/team")


@router.post("/team/{user_id}/password")
def reset_password(visit: Admin, user_id: int, password: Text = "") -> Response:
    users.set_password(visit.desk, visit.user.actor, user_id, password)
    return redirect("/admin/team")


@router.post("/team/{user_id}/remove")
def remove_user(visit: Admin, user_id: int) -> Response:
    users.remove(visit.desk, visit.user, user_id)
    return redirect("/admin/team")


@router.get("/connections")
def show_connections(visit: Admin) -> Response:
    return visit.page("connections", checks=run_checks(visit.desk))


@router.get("/privacy")
def show_privacy(visit: Admin) -> Response:
    return _privacy_page(visit)


@router.post("/privacy")
def handle_request(
    visit: Admin, step: Annotated[Step, Form()], who: Text = "", also: Texts = None
) -> Response:
    """`also` lists the further identifiers that the admin has confirmed as theirs."""
    gate = visit.desk.gate
    actor = visit.user.actor
    confirmed = also or []
    try:
        if step == "erase":
            receipt = privacy.erase(gate, who, confirmed, caller=actor)
            return _privacy_page(visit, receipt=receipt)
        if step == "export":
            export = privacy.export(gate, who, confirmed, caller=actor)
            text = "\n".join(readable(export))
            return download(text.encode(errors="replace"), "export.txt")
        if step == "export json":
            export = privacy.export(gate, who, confirmed, caller=actor)
            return download(json.dumps(export, indent=2).encode(), "export.json")
        preview = privacy.preview(gate, who, confirmed)
    except (InputError, SetupError) as error:
        return _privacy_page(visit, status_of(error), who=who, problem=str(error))
    if step in ("model yes", "model no"):
        granted = step == "model yes"
        gate.record_consent(who, granted=granted, purpose="model", caller=actor)
    elif step in ("sensitive yes", "sensitive no"):
        granted = step == "sensitive yes"
        gate.record_consent(who, granted=granted, purpose="sensitive", caller=actor)
    visit.desk.audit(actor, "reveal", "erasure preview")
    consent = gate.consent_of([who])
    return _privacy_page(visit, who=who, preview=preview, consent=consent)


def _privacy_page(visit: Visit, status: int = 200, **values: Any) -> Response:
    defaults = {"who": "", "preview": None, "receipt": None}
    return visit.page("privacy", status, **defaults | values)
