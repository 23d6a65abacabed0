"""Who makes a request. A route takes `Operator` or `Admin` to require a sign-in."""

import hmac
import time
from dataclasses import dataclass
from typing import Annotated, Any

from fastapi import Depends, Request
from fastapi.concurrency import run_in_threadpool
from starlette.responses import HTMLResponse

from coatcheck.desk import users
from coatcheck.desk.channels.mail import poller
from coatcheck.desk.desk import Desk
from coatcheck.desk.records import User
from coatcheck.desk.web.rendering import render
from coatcheck.errors import AccessError, ForbiddenError

COOKIE = "coatcheck_desk"
_SECONDS_BETWEEN_REVEALS = 600


class SignInNeededError(AccessError):
    """The request has no session; it is sent to the sign-in page."""


@dataclass
class Visit:
    """A request of a signed-in user."""

    desk: Desk
    user: User
    token: str
    last_reveals: dict[tuple[int, str], float]

    @property
    def csrf(self) -> str:
        return self.desk.key_of("csrf", self.token).hex()

    def audit_reveal(self, target: str) -> None:
        """Records that the user saw real values, at most once in ten minutes."""
        key = (self.user.id, target)
        last = self.last_reveals.get(key)
        if last is None or time.monotonic() - last >= _SECONDS_BETWEEN_REVEALS:
            self.desk.audit(self.user.actor, "reveal", target)
            self.last_reveals[key] = time.monotonic()

    def page(self, name: str, status: int = 200, **values: Any) -> HTMLResponse:
        """Renders a template with these values, and those that every page shows."""
        shared = {
            "user": self.user,
            "csrf": self.csrf,
            "page": name,
            "trouble": poller.trouble(self.desk),
            "quarantined": self.desk.quarantine.count(),
            "team": {each.id: each for each in self.desk.users.all()},
        }
        return render(self.user.language, name, status, shared | values)


async def _desk(request: Request) -> Desk:
    desk: Desk = request.app.state.desk
    return desk


async def _visit(request: Request) -> Visit:
    desk = await _desk(request)
    token = request.cookies.get(COOKIE)
    if not token:
        raise SignInNeededError
    user = await run_in_threadpool(users.signed_in, desk, token)
    if user is None:
        raise SignInNeededError
    visit = Visit(desk, user, token, request.app.state.last_reveals)
    if request.method != "GET":
        await _require_csrf_token(request, visit)
    return visit


async def _require_csrf_token(request: Request, visit: Visit) -> None:
    form = await request.form()
    given = str(form.get("csrf"))
    if not hmac.compare_digest(given.encode(), visit.csrf.encode()):
        raise ForbiddenError(
            "This form has expired. Go back, reload the page and try again."
        )


DeskOf = Annotated[Desk, Depends(_desk)]
Operator = Annotated[Visit, Depends(_visit)]


async def _admin(visit: Operator) -> Visit:
    if visit.user.role != "admin":
        raise ForbiddenError("Only an admin can do this.")
    return visit


Admin = Annotated[Visit, Depends(_admin)]
