"""The `coatcheck` command."""

import os
import sys
import traceback
from pathlib import Path
from typing import Annotated, Literal

import typer
from typer import Argument, Option

from coatcheck import errors
from coatcheck.cli import deploy, desk, knowledge, privacy
from coatcheck.cli.terminal import configure_streams, say

app = typer.Typer(
    help="Keeps personal data away from language models.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
app.add_typer(knowledge.commands)
app.add_typer(desk.commands, name="desk")
app.add_typer(privacy.commands)
app.add_typer(deploy.commands)

File = Annotated[
    Path | None,
    Argument(metavar="[FILE]", help="Standard input if left out.", show_default=False),
]
Encoding = Annotated[
    str | None,
    Option(help="For a file that is not UTF-8 or UTF-16, such as cp949 or cp1252."),
]
Output = Annotated[
    Path | None, Option("--output", "-o", help="A file, or a folder if FILE is one.")
]
Caller = Annotated[
    str,
    Option(help="Whose scope it is: the name of a client key, if the proxy has any."),
]
Host = Annotated[str, Option(help="Any other address than loopback needs client_keys.")]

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


@app.command()
def demo() -> None:
    """Send a sample ticket through the real proxy to a built-in echo model."""
    from coatcheck.cli.demo import show_demo

    show_demo()


@app.command()
def scan(
    file: File = None,
    jsonl: Annotated[
        bool, Option("--jsonl", help='Read {"text"} lines, write {"spans"} lines.')
    ] = False,
    show: Annotated[bool, Option("--show", help="Print the values too.")] = False,
    encoding: Encoding = None,
) -> None:
    """List what the policy hides, and why."""
    from coatcheck.cli.scan import scan_lines, scan_text

    if jsonl:
        scan_lines(file, encoding)
    else:
        scan_text(file, encoding, show)


@app.command()
def mask(
    file: File = None,
    scope: Annotated[
        str | None, Option(help="The vault scope that keeps the values.")
    ] = None,
    subject: Annotated[str | None, Option(help="Whom the scope is about.")] = None,
    redact: Annotated[
        bool, Option("--redact", help="One way: values are replaced and kept nowhere.")
    ] = False,
    output: Output = None,
    form: Annotated[
        Literal["text", "csv", "jsonl"] | None,
        Option("--format", help="By default, what the file's name says."),
    ] = None,
    jobs: Annotated[
        int | None, Option(min=1, help="Processes; by default one for each core.")
    ] = None,
    ray: Annotated[
        str | None,
        Option(
            metavar="ADDRESS",
            help="HOST:PORT of a Ray cluster to run on, with --redact.",
        ),
    ] = None,
    encoding: Encoding = None,
    caller: Caller = "local",
) -> None:
    """Swap personal values for tokens, in text, CSV or JSON Lines, or a folder."""
    if (scope is not None) == redact:
        raise errors.InputError(
            "Give --scope NAME, to restore the values later, "
            "or --redact, to remove them for good."
        )
    if ray is not None and not redact:
        raise errors.InputError(
            "--ray needs --redact: "
            "a scope's tokens are issued on this machine, one after another."
        )
    from coatcheck.bulk import Masking, RedactingOnCluster, cluster_at, convert, cores
    from coatcheck.gate import Gate

    gate = Gate()
    if ray is not None:
        with cluster_at(ray, gate.settings) as cluster:
            convert(RedactingOnCluster(gate, cluster), file, output, form, encoding)
        return
    vault = None if redact else gate.scope(scope, subject=subject, caller=caller)
    convert(Masking(gate, vault, jobs or cores()), file, output, form, encoding)


@app.command()
def restore(
    scope: Annotated[str, Option(help="The vault scope that issued the tokens.")],
    file: File = None,
    output: Output = None,
    encoding: Encoding = None,
    caller: Caller = "local",
) -> None:
    """Swap a scope's tokens back."""
    from coatcheck.bulk import Restoring, convert
    from coatcheck.gate import Gate

    convert(Restoring(Gate(), scope, caller), file, output, None, encoding)


@app.command("eval")
def evaluate(file: File = None, encoding: Encoding = None) -> None:
    """Score your own labelled examples, and list the misses."""
    from coatcheck.cli.evaluate import show_scores

    show_scores(file, encoding)


@app.command()
def serve(
    port: Annotated[int, Option(min=0, max=65535)] = 8787,
    host: Host = "127.0.0.1",
    openai_url: Annotated[
        str | None, Option(help="What the OpenAI SDK would take as base_url.")
    ] = None,
    anthropic_url: Annotated[
        str | None, Option(help="What the Anthropic SDK would take as base_url.")
    ] = None,
    workers: Annotated[int, Option(min=1, help="Processes.")] = 1,
) -> None:
    """Run the proxy, its HTTP API and its page."""
    from coatcheck.proxy import serve

    given = {
        "COATCHECK_OPENAI_URL": openai_url,
        "COATCHECK_ANTHROPIC_URL": anthropic_url,
    }
    os.environ.update({name: url for name, url in given.items() if url is not None})
    serve(host, port, workers)


@app.command()
def mcp(
    command: Annotated[
        list[str] | None,
        Argument(
            metavar="[-- COMMAND...]", help="Starts a stdio server.", show_default=False
        ),
    ] = None,
    url: Annotated[
        str | None, Option(help="A streamable HTTP server, instead of a command.")
    ] = None,
    scope: Annotated[
        str | None,
        Option(help="A vault scope, to share with the proxy's X-Coatcheck-Scope."),
    ] = None,
    header: Annotated[
        list[str] | None, Option(help="'Name: value', sent to --url.")
    ] = None,
    port: Annotated[
        int | None,
        Option(
            min=1,
            max=65535,
            help="Serve streamable HTTP at /mcp, instead of stdio. Needs --url.",
        ),
    ] = None,
    host: Host = "127.0.0.1",
    caller: Caller = "local",
) -> None:
    """Put the gate around an MCP server."""
    if bool(command) == bool(url) or (command and (port or header)):
        raise errors.InputError(
            "Give either `-- COMMAND...` or --url URL. "
            "--port and --header go with --url."
        )
    from coatcheck.cli import mcp as around

    if url and port:
        around.serve_http(url, header or [], scope, host, port)
    else:
        raise typer.Exit(
            around.serve_stdio(command or [], url, header or [], scope, caller)
        )


@app.command()
def init() -> None:
    """Write a coatcheck.toml whose comments explain the main settings."""
    from importlib.resources import files

    template = files("coatcheck.settings").joinpath("template.toml").read_bytes()
    try:
        with open("coatcheck.toml", "xb", opener=_open_private) as file:
            file.write(template)
    except FileExistsError:
        raise errors.InputError(
            "There is a coatcheck.toml here already. It was left as it is."
        ) from None
    say("Wrote coatcheck.toml. Edit it, then run `coatcheck doctor`.")


def _open_private(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)


@app.command()
def doctor() -> None:
    """Try the key, the database, and each configured model, mailbox and source."""
    from coatcheck.cli.doctor import examine

    examine()


def run() -> None:
    """The entry of every command. An error becomes a message and an exit code."""
    configure_streams()
    try:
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
