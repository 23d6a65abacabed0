"""Who is asking, and the page that they get."""

import hmac
import time
import tomllib
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cache
from pathlib import Path
from typing import Annotated, Any

from fastapi import Depends, Request
from fastapi.concurrency import run_in_threadpool
from jinja2 import Environment, PackageLoader, StrictUndefined
from starlette.responses import HTMLResponse, RedirectResponse

from coatcheck.desk import users
from coatcheck.desk.channels.mail import poller
from coatcheck.desk.desk import Desk
from coatcheck.desk.drafting import evidence
from coatcheck.desk.records import User
from coatcheck.errors import AccessError, ForbiddenError

COOKIE = "coatcheck_desk"
LANGUAGES = {"en": "English", "ko": "한국어", "nl": "Nederlands"}
TRANSLATIONS: dict[str, list[str]] = tomllib.loads(
    Path(__file__).with_name("translations.toml").read_text(encoding="utf-8")
)
_UNITS = ((86_400, "{} d"), (3600, "{} h"), (60, "{} min"))
_REVEALS_APART = 600


class SignInNeededError(AccessError):
    pass


@cache
def _templates(language: str) -> Environment:
    def translated(text: str) -> str:
        return (
            TRANSLATIONS[text][list(LANGUAGES).index(language) - 1]
            if language != "en" and text in TRANSLATIONS
            else text
        )

    def span(seconds: float) -> str:
        size, form = next(
            (unit for unit in _UNITS if abs(seconds) >= 2 * unit[0]), _UNITS[-1]
        )
        return translated(form).format(round(abs(seconds) / size))

    def relative(at: float) -> str:
        return translated("in {}" if at > time.time() else "{} ago").format(
            span(at - time.time())
        )

    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals |= {
        "_": translated,
        "language": language,
        "languages": LANGUAGES,
    }
    environment.filters |= {
        "span": span,
        "structured": evidence.structured,
        "relative": relative,
        "iso": lambda at: datetime.fromtimestamp(at, UTC).isoformat(timespec="seconds"),
        "share": lambda share: "–" if share is None else f"{share:.0%}",
    }
    return environment


def language_in(accepted: str) -> str:
    return next(
        (
            code
            for each in accepted.split(",")
            if (code := each.strip()[:2].lower()) in LANGUAGES
        ),
        "en",
    )


def public_page(
    accepted: str, name: str, status: int = 200, **values: Any
) -> HTMLResponse:
    return HTMLResponse(
        _templates(language_in(accepted))
        .get_template(f"{name}.html")
        .render(**{"problem": ""} | values),
        status,
    )


def go(path: str) -> RedirectResponse:
    return RedirectResponse(path, 303)


@dataclass
class Visit:
    desk: Desk
    user: User
    token: str
    last_reveals: dict[tuple[int, str], float]

    @property
    def csrf(self) -> str:
        return self.desk.key_of("csrf", self.token).hex()

    def reveals(self, target: str) -> None:
        """Audited; a page that refreshes itself counts once in ten minutes."""
        if (
            time.monotonic()
            - self.last_reveals.get((self.user.id, target), -_REVEALS_APART)
            >= _REVEALS_APART
        ):
            self.desk.audit(self.user.actor, "reveal", target)
            self.last_reveals[self.user.id, target] = time.monotonic()

    def page(self, name: str, status: int = 200, **values: Any) -> HTMLResponse:
        shared = {
            "user": self.user,
            "csrf": self.csrf,
            "page": name,
            "problem": "",
            "trouble": poller.trouble(self.desk),
        }
        shared |= {
            "quarantined": self.desk.quarantine.count(),
            "team": {each.id: each for each in self.desk.users.all()},
        }
        return HTMLResponse(
            _templates(self.user.language)
            .get_template(f"{name}.html")
            .render(**shared | values),
            status,
        )


async def _desk(request: Request) -> Desk:
    desk: Desk = request.app.state.desk
    return desk


async def _visit(request: Request) -> Visit:
    desk, token = await _desk(request), request.cookies.get(COOKIE, "")
    if (
        not token
        or (user := await run_in_threadpool(users.signed_in, desk, token)) is None
    ):
        raise SignInNeededError
    visit = Visit(desk, user, token, request.app.state.last_reveals)
    if request.method != "GET" and not hmac.compare_digest(
        str((await request.form()).get("csrf")).encode(), visit.csrf.encode()
    ):
        raise ForbiddenError(
            "This form has expired. Go back, reload the page and try again."
        )
    return visit


DeskOf = Annotated[Desk, Depends(_desk)]
Operator = Annotated[Visit, Depends(_visit)]


async def _admin(visit: Operator) -> Visit:
    if visit.user.role != "admin":
        raise ForbiddenError("Only an admin can do this.")
    return visit


Admin = Annotated[Visit, Depends(_admin)]
