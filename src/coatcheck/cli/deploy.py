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
            help="Undo an interrupted deploy, and start live replicas that have ended.",
        ),
    ] = False,
    caddyfile: Annotated[
        bool, Option("--caddyfile", help="Print the site block that Caddy needs.")
    ] = False,
) -> None:
    """Build, start and verify a release, then move Caddy's traffic to it. A failure rolls back."""
    if status + rollback + recover + caddyfile > 1:
        raise InputError(
            "Give only one of --status, --rollback, --recover and --caddyfile."
        )
    if sys.platform == "win32":
        raise SetupError(
            "`deploy` needs Linux or macOS. Here, release with another tool and run `coatcheck verify`."
        )
    from coatcheck.deploy import Caddy, Rollout, status_lines
    from coatcheck.settings import Settings

    settings = Settings()
    if caddyfile:
        print(Caddy(settings).site_block(), end="")
    elif status:
        for line in status_lines(settings):
            print(line)
    else:
        for ending in (
            signal.SIGTERM,
            signal.SIGHUP,
        ):  # these roll back as Ctrl-C does, unless under nohup
            if signal.getsignal(ending) != signal.SIG_IGN:
                signal.signal(ending, signal.default_int_handler)
        rollout = Rollout(settings, _say)
        live = (
            rollout.roll_back()
            if rollback
            else rollout.recover()
            if recover
            else rollout.deploy()
        )
        print(f"{live.revision} is live at {settings.deploy.url}")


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
    """Prove that a server runs this revision, masks and restores, and can import its extras."""
    from coatcheck.deploy import Server, client_key
    from coatcheck.settings import Settings

    settings = Settings()
    extras = extra or settings.deploy.extras
    Server(url, client_key(settings, client or settings.deploy.client)).prove(
        revision, settings.deploy.sample, extras
    )
    print(
        f"{url} runs {revision}, and masks and restores"
        + (f"; {', '.join(extras)} can be used" if extras else "")
    )
