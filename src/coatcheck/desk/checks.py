"""Tries the mailbox and the model, for the first run and the admin's page."""

from collections.abc import Callable
from typing import NamedTuple

from coatcheck.desk.channels.mail import servers
from coatcheck.desk.desk import Desk
from coatcheck.desk.drafting.model import RemoteModel
from coatcheck.errors import CoatcheckError, SetupError


class Check(NamedTuple):
    name: str
    problem: str


def run_checks(desk: Desk) -> list[Check]:
    def reading() -> None:
        with servers.imap(desk) as client:
            client.select_folder(
                desk.settings.mailbox.inbox if desk.settings.mailbox else "INBOX",
                readonly=True,
            )

    def sending() -> None:
        with servers.smtp(desk):
            pass

    def model() -> None:
        if desk.settings.model is None:
            raise SetupError(
                "No model is set, so there will be evidence but no drafts. Add desk.model to coatcheck.toml."
            )
        RemoteModel(desk.settings.model).complete(
            "Answer in one word.", [desk.gate.scope().mask("Are you there?")]
        )

    return [
        _tried("Reading mail", reading),
        _tried("Sending mail", sending),
        _tried("The model", model),
    ]


def _tried(name: str, attempt: Callable[[], None]) -> Check:
    try:
        attempt()
    except (CoatcheckError, OSError) as error:
        return Check(name, str(error))
    return Check(name, "")
