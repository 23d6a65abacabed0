"""The `coatcheck` command."""

import gc
import sys
import traceback
from typing import Annotated

import typer
from typer import Option

from coatcheck import errors
from coatcheck.cli import (
    deploy,
    desk,
    files,
    knowledge,
    privacy,
    servers,
    setup,
    storage,
)
from coatcheck.cli.terminal import configure_streams, flushing_output, say

app = typer.Typer(
    help="Keeps personal data away from language models.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
app.add_typer(setup.commands)
app.add_typer(files.commands)
app.add_typer(servers.commands)
app.add_typer(knowledge.commands)
app.add_typer(desk.commands, name="desk")
app.add_typer(privacy.commands)
app.add_typer(storage.commands)
app.add_typer(deploy.commands)

# At Python's 700, looking for cycles takes a seventh of a command's start, and a fifth
# of the time to prepare documents.
_ALLOCATIONS_PER_COLLECTION = 10_000
_EXIT_CODES = (
    (errors.InputError, 2),
    (errors.BlockedError, 3),
    (errors.SetupError, 4),
    (errors.UpstreamError, 5),
)


def _show_version(wanted: bool) -> None:
    if wanted:
        from coatcheck.revision import revision

        print(revision())
        raise typer.Exit


@app.callback()
def _options(
    _: Annotated[
        bool,
        Option(
            "--version",
            help="Show the revision.",
            callback=_show_version,
            is_eager=True,
        ),
    ] = False,
) -> None:
    pass


def run() -> None:
    """The entry of every command. An error becomes a message and an exit code."""
    gc.set_threshold(_ALLOCATIONS_PER_COLLECTION)
    configure_streams()
    try:
        with flushing_output():
            app(prog_name="coatcheck")
    except errors.CoatcheckError as error:
        say(f"coatcheck: {error}")
        sys.exit(_exit_code(error))
    except OSError as error:
        say(f"coatcheck: {error.filename or 'input or output'}: {error.strerror}.")
        sys.exit(2)
    except Exception as error:  # its message may quote the text that was being read
        say(f"coatcheck: unexpected {type(error).__name__}")
        say("\n".join(traceback.format_tb(error.__traceback__)))
        sys.exit(1)


def _exit_code(error: errors.CoatcheckError) -> int:
    for kind, code in _EXIT_CODES:
        if isinstance(error, kind):
            return code
    return 1
