"""The first run, signing in and out, and a user's own settings."""

from typing import Annotated

from fastapi import APIRouter, Form, Header, Request
from starlette.responses import Response

from coatcheck.desk import users
from coatcheck.desk.web.pages import (
    COOKIE,
    LANGUAGES,
    DeskOf,
    Operator,
    go,
    language_in,
    public_page,
)
from coatcheck.errors import AccessError, ConflictError, InputError

router = APIRouter()
Text = Annotated[str, Form()]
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
    try:
        if is_first_run:
            users.add(
                desk,
                "first run",
                login,
                password,
                "admin",
                language_in(accepted),
                only_if_first=True,
            )
        token = users.sign_in(
            desk, login, password, request.client.host if request.client else ""
        )
    except (AccessError, InputError) as error:
        return public_page(
            accepted,
            "login",
            400,
            is_first_run=is_first_run and not isinstance(error, ConflictError),
            problem=str(error),
        )
    response = go("/admin/connections" if is_first_run else "/")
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
    return go("/login")


@router.get("/me")
def own_settings(visit: Operator) -> Response:
    return visit.page("me")


@router.post("/me/language")
def set_language(visit: Operator, language: Text) -> Response:
    visit.desk.users.set(
        visit.user, language=language if language in LANGUAGES else "en"
    )
    return go("/me")


@router.post("/me/password")
def set_password(visit: Operator, current: Text = "", password: Text = "") -> Response:
    if not users.is_password(visit.user, current):
        return visit.page("me", 400, problem="The name or the password is wrong.")
    users.set_password(visit.desk, visit.user.actor, visit.user.id, password)
    return go("/login")
