"""The first run, signing in and out, and a user's own settings."""

from typing import Annotated

from fastapi import APIRouter, Header, Request
from starlette.responses import Response

from coatcheck.desk import users
from coatcheck.desk.web.forms import Text
from coatcheck.desk.web.rendering import LANGUAGES, language_in, public_page, redirect
from coatcheck.desk.web.visits import COOKIE, DeskOf, Operator
from coatcheck.errors import AccessError, ConflictError, InputError

router = APIRouter()
Accepted = Annotated[str, Header(alias="accept-language")]


@router.get("/login")
def login_page(desk: DeskOf, accepted: Accepted = "") -> Response:
    return public_page(accepted, "login", is_first_run=not desk.users.count())


@router.post("/login")
def sign_in(
    request: Request,
    desk: DeskOf,
    login: Text = "",
    password: Text = "",
    accepted: Accepted = "",
) -> Response:
    is_first_run = not desk.users.count()
    client_address = request.client.host if request.client else ""
    try:
        if is_first_run:
            users.add_first_admin(desk, login, password, language_in(accepted))
        token = users.sign_in(desk, login, password, client_address)
    except (AccessError, InputError) as error:
        if isinstance(error, ConflictError):  # somebody else came first
            is_first_run = False
        return public_page(
            accepted, "login", 400, is_first_run=is_first_run, problem=str(error)
        )
    response = redirect("/admin/connections" if is_first_run else "/")
    response.set_cookie(
        COOKIE,
        token,
        users.SESSION_SECONDS,
        secure=request.url.scheme == "https",
        httponly=True,
        samesite="lax",
    )
    return response


@router.post("/logout")
def sign_out(visit: Operator) -> Response:
    users.sign_out(visit.desk, visit.token)
    return redirect("/login")


@router.get("/me")
def own_settings(visit: Operator) -> Response:
    return visit.page("me")


@router.post("/me/language")
def set_language(visit: Operator, language: Text) -> Response:
    if language not in LANGUAGES:
        language = "en"
    visit.desk.users.set(visit.user, language=language)
    return redirect("/me")


@router.post("/me/password")
def set_password(visit: Operator, current: Text = "", password: Text = "") -> Response:
    if not users.is_password(visit.user, current):
        return visit.page("me", 400, problem="The name or the password is wrong.")
    users.set_password(visit.desk, visit.user.actor, visit.user.id, password)
    return redirect("/login")
