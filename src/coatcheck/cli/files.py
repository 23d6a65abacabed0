"""The commands that read files: `scan`, `mask`, `restore` and `eval`."""

from pathlib import Path
from typing import Annotated, Literal

import typer
from typer import Option

from coatcheck.cli.options import Caller, Encoding, File
from coatcheck.cli.terminal import counted, say
from coatcheck.errors import InputError
from coatcheck.processes import cores

commands = typer.Typer()

Format = Annotated[
    Literal["text", "csv", "jsonl"] | None,
    Option("--format", help="By default, what the file's name or content says."),
]
Output = Annotated[
    Path | None, Option("--output", "-o", help="A file, or a folder if FILE is one.")
]


@commands.command()
def scan(
    file: File = None,
    jsonl: Annotated[
        bool, Option("--jsonl", help='Read {"text"} lines, write {"spans"} lines.')
    ] = False,
    show: Annotated[bool, Option("--show", help="Print the values too.")] = False,
    form: Format = None,
    encoding: Encoding = None,
) -> None:
    """List what the policy hides, and why."""
    from coatcheck.cli.scan import scan_lines, scan_text

    if jsonl:
        scan_lines(file, encoding)
    else:
        scan_text(file, form, encoding, show)


@commands.command()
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
    form: Format = None,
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
    """Swap personal values for tokens, in a text, table, document, mail or folder."""
    if (scope is not None) == redact:
        raise InputError(
            "Give --scope NAME, to restore the values later, "
            "or --redact, to remove them for good."
        )
    if ray is not None and not redact:
        raise InputError(
            "--ray needs --redact: "
            "a scope's tokens are issued on this machine, one after another."
        )
    from coatcheck import bulk
    from coatcheck.gate import Gate

    gate = Gate().for_caller(caller)
    options = bulk.Options(form, encoding, shows_progress=True)
    if ray is not None:
        with bulk.cluster_at(ray, gate.settings) as cluster:
            redacting = bulk.Masking(gate, None, bulk.on_cluster(cluster))
            bulk.convert(redacting, file, output, options)
        return
    vault = None if redact else gate.scope(scope, subject=subject, caller=caller)
    masking = bulk.Masking(gate, vault, bulk.on_cores(gate, jobs or cores()))
    painted = bulk.convert(masking, file, output, options)
    if vault:
        _report_painted(painted)


@commands.command()
def restore(
    scope: Annotated[str, Option(help="The vault scope that issued the tokens.")],
    file: File = None,
    output: Output = None,
    form: Format = None,
    encoding: Encoding = None,
    caller: Caller = "local",
) -> None:
    """Swap a scope's tokens back."""
    from coatcheck.bulk import Options, Restoring, convert
    from coatcheck.gate import Gate

    restoring = Restoring(Gate().scope(scope, caller=caller))
    options = Options(form, encoding, shows_progress=True)
    _report_painted(convert(restoring, file, output, options))
    if restoring.closed:
        say(
            f"coatcheck: {counted(restoring.closed, 'token')} stayed closed: another "
            "scope's, erased, or in a link that the masked text did not have."
        )


def _report_painted(count: int) -> None:
    if count:
        say(
            f"coatcheck: {counted(count, 'file')} with pixels (PDF or picture): what "
            "`mask` paints over in those, `restore` cannot bring back."
        )


@commands.command("eval")
def evaluate(
    file: File = None,
    encoding: Encoding = None,
    caller: Annotated[
        str | None, Option(help="Score this caller's policy, not the common one.")
    ] = None,
    check: Annotated[
        bool, Option("--check", help="Exit with 3 if there is a miss.")
    ] = False,
) -> None:
    """Score your own labelled examples, and list the misses."""
    from coatcheck.cli.evaluate import show_scores

    show_scores(file, encoding, caller, check=check)
