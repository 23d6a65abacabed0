"""Tries the mailbox and the model, for the first run and the admin's page."""

from collections.abc import Callable
from typing import NamedTuple

from coatcheck.desk.channels.mail import servers
from coatcheck.desk.desk import Desk
from coatcheck.desk.drafting.model import RemoteModel
from coatcheck.errors import CoatcheckError, SetupError


class Check(NamedTuple):
    name: str
    problem: str  # empty if the check passed


def run_checks(desk: Desk) -> list[Check]:
    """Signs in to both mail servers, and puts one question to the model."""
    return [
        Check("Reading mail", _problem_of(_check_imap, desk)),
        Check("Sending mail", _problem_of(_check_smtp, desk)),
        Check("The model", _problem_of(_check_model, desk)),
    ]


def _problem_of(check: Callable[[Desk], None], desk: Desk) -> str:
    try:
        check(desk)
    except (CoatcheckError, OSError) as error:
        return str(error)
    return ""


def _check_imap(desk: Desk) -> None:
    with servers.imap(desk) as client:
        assert desk.settings.mailbox is not None
        client.select_folder(desk.settings.mailbox.inbox, readonly=True)


def _check_smtp(desk: Desk) -> None:
    with servers.smtp(desk):
        pass


def _check_model(desk: Desk) -> None:
    if desk.settings.model is None:
        raise SetupError(
            "No model is set, so there will be evidence but no drafts. "
            "Add desk.model to coatcheck.toml."
        )
    question = desk.gate.scope().mask("Are you there?")
    RemoteModel(desk.settings.model).complete("Answer in one word.", [question])
