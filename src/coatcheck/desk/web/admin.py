"""The admin's pages: the team and the connections."""

from typing import Annotated

from fastapi import APIRouter, Form
from starlette.responses import Response

from coatcheck.desk import users
from coatcheck.desk.checks import run_checks
from coatcheck.desk.records import Role
from coatcheck.desk.web.forms import Text
from coatcheck.desk.web.rendering import redirect
from coatcheck.desk.web.visits import Admin
from coatcheck.errors import InputError

router = APIRouter(prefix="/admin")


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
