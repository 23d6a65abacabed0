"""The commands that release a build and prove what is running."""

import signal
import sys
from contextlib import suppress
from typing import Annotated

import typer
from typer import Argument, Option

from coatcheck.errors import InputError, SetupError

commands = typer.Typer()


def _say(line: str) -> None:
    with suppress(OSError):  # a closed terminal must not stop a rollback
        print(line, file=sys.stderr, flush=True)


@commands.command()
def deploy(
    status: Annotated[
        bool, Option("--status", help="Show what is live, and whether it answers.")
    ] = False,
    rollback: Annotated[
        bool, Option("--rollback", help="Go back to the release before this one.")
    ] = False,
    recover: Annotated[
        bool,
        Option(
            "--recover",
            help="Undo an interrupted deploy, and restart replicas that have ended.",
        ),
    ] = False,
    caddyfile: Annotated[
        bool, Option("--caddyfile", help="Print the site block that Caddy needs.")
    ] = False,
) -> None:
    """Build and verify a release, then move traffic to it. A failure rolls back."""
    if [status, rollback, recover, caddyfile].count(True) > 1:
        raise InputError(
            "Give only one of --status, --rollback, --recover and --caddyfile."
        )
    if sys.platform == "win32":
        raise SetupError(
            "`deploy` needs Linux or macOS. "
            "Here, release with another tool and run `coatcheck verify`."
        )
    from coatcheck.deploy import Caddy, Rollout, status_lines
    from coatcheck.settings import Settings

    settings = Settings()
    if caddyfile:
        print(Caddy(settings).site_block(), end="")
        return
    if status:
        for line in status_lines(settings):
            print(line)
        return
    _roll_back_on_signals()
    rollout = Rollout(settings, _say)
    if rollback:
        live = rollout.roll_back()
    elif recover:
        live = rollout.recover()
    else:
        live = rollout.deploy()
    print(f"{live.revision} is live at {settings.deploy.url}")


def _roll_back_on_signals() -> None:
    """Makes SIGTERM and SIGHUP act as Ctrl-C does, unless they are ignored (nohup)."""
    for number in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, signal.default_int_handler)


@commands.command()
def verify(
    url: Annotated[
        str,
        Argument(metavar="URL", help="A proxy, or the load balancer in front of it."),
    ],
    revision: Annotated[
        str, Option(help="In full, as the build's `coatcheck --version` prints it.")
    ],
    extra: Annotated[
        list[str] | None,
        Option(help="An extra that must import there; by default, deploy.extras."),
    ] = None,
    client: Annotated[
        str | None,
        Option(help="The name of the client key to send; by default, deploy.client."),
    ] = None,
) -> None:
    """Prove that a server runs this revision, masks, restores and has its extras."""
    from coatcheck.deploy import Server, client_key
    from coatcheck.settings import Settings

    settings = Settings()
    extras = extra or settings.deploy.extras
    key = client_key(settings, client or settings.deploy.client)
    Server(url, key).prove(revision, settings.deploy.sample, extras)
    proven = f"{url} runs {revision}, and masks and restores"
    if extras:
        proven += f"; {', '.join(extras)} can be used"
    print(proven)
