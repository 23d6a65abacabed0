"""The commands for erasure, export, retention, consent, the audit trail, backups and keys."""

import json
import sys
from dataclasses import asdict
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer
from typer import Argument, Option

from coatcheck.errors import NotFoundError

if TYPE_CHECKING:
    from coatcheck.gate import Gate

commands, keys = (
    typer.Typer(),
    typer.Typer(help="The master key.", no_args_is_help=True),
)
commands.add_typer(keys, name="keys")

Who = Annotated[
    str,
    Argument(
        metavar="WHO", help="An e-mail address, a phone number or another identifier."
    ),
]
Also = Annotated[
    list[str] | None,
    Option(help="A further identifier or name that you confirm is the same person's."),
]
AsJson = Annotated[bool, Option("--json", help="Print JSON.")]


def _gate() -> "Gate":
    from coatcheck.gate import Gate

    return Gate(lasting_tokens=True)


def _show(value: Any, as_json: bool) -> None:
    from coatcheck.bulk import write_out
    from coatcheck.privacy import readable

    write_out(
        (
            json.dumps(value, ensure_ascii=False, indent=2)
            if as_json
            else "\n".join(readable(value))
        )
        + "\n"
    )


@commands.command()
def erase(
    who: Who,
    yes: Annotated[
        bool, Option("--yes", help="Erase; without it, only preview.")
    ] = False,
    also: Also = None,
    as_json: AsJson = False,
) -> None:
    """Erase a person from every store, and check that nothing is left."""
    from coatcheck import privacy
    from coatcheck.privacy import moment

    if yes:
        receipt = privacy.erase(_gate(), who, also or [])
        seconds = {step: round(spent, 2) for step, spent in receipt.seconds.items()}
        return _show(
            asdict(receipt)
            | {
                "at": moment(receipt.at),
                "seconds": seconds,
                "beyond_reach": list(receipt.beyond_reach),
            },
            as_json,
        )
    preview = privacy.preview(_gate(), who, also or [])
    if not (preview.stores or preview.to_confirm):
        raise NotFoundError(
            "No store has that identifier on record. With --yes, every store is searched for it in full."
        )
    doubts = [{"value": value, "why": why} for value, why in preview.to_confirm.items()]
    _show(asdict(preview) | {"to_confirm": doubts}, as_json)
    return print(
        "Nothing was erased. Add --yes to erase"
        + (", and --also VALUE for each value that you confirm." if doubts else "."),
        file=sys.stderr,
    )


@commands.command()
def export(who: Who, also: Also = None, as_json: AsJson = False) -> None:
    """Print all that is held on a person, without other people's values."""
    from coatcheck import privacy

    _show(privacy.export(_gate(), who, also or []), as_json)


@commands.command()
def purge() -> None:
    """Delete what has outlived its retention, and finish any interrupted erasure. The servers do this every hour."""
    from coatcheck.privacy import keep_house

    gate = _gate()
    purged = gate.database.purged_at_opening + keep_house(gate)
    _show(dict(purged) or {"expired": "nothing"}, as_json=False)


@commands.command()
def consent(
    who: Who,
    answer: Annotated[
        Literal["yes", "no"] | None,
        Argument(metavar="[yes|no]", help="Leave it out to see what is on record."),
    ] = None,
    sensitive: Annotated[
        bool,
        Option(
            "--sensitive",
            help="The separate consent to a model reading health and beliefs.",
        ),
    ] = False,
) -> None:
    """Record whether a person's text may go to a model."""
    gate = _gate()
    if answer:
        gate.record_consent(
            who, granted=answer == "yes", purpose="sensitive" if sensitive else "model"
        )
    given = gate.consent_of([who])
    _show(
        {
            "masked text may go to a model": given.model,
            "health and beliefs may be readable": given.sensitive,
        },
        as_json=False,
    )


@commands.command()
def inventory(as_json: AsJson = False) -> None:
    """List each store with its retention and erasure path, and who receives masked text."""
    from rich.console import Console
    from rich.table import Table

    from coatcheck.privacy import take_inventory

    listed = take_inventory(_gate())
    if as_json:
        return _show(listed, as_json)
    for rows in listed.values():
        table = Table(*rows[0], box=None, pad_edge=False)
        for row in rows:
            table.add_row(*map(str, row.values()))
        Console(markup=False, width=None if sys.stdout.isatty() else 220).print(
            table, ""
        )
    return None


@commands.command()
def audit(
    action: Annotated[
        str,
        Option(help="Only actions that contain this, such as reveal, send or erase."),
    ] = "",
    door: Annotated[str, Option(help="Only events at this door, such as output.")] = "",
    limit: Annotated[int, Option(min=1)] = 100,
    as_json: AsJson = False,
) -> None:
    """Verify the audit trail, and show its latest events."""
    from coatcheck.privacy import moment
    from coatcheck.store import audit as trail

    database = _gate().database
    count = trail.verify(database)
    wanted = (
        each
        for each in trail.newest_first(database)
        if action in each.action
        and (not door or any(met.door == door for met in each.counts))
    )
    for event in islice(wanted, limit):
        fields = {
            "at": moment(event.at),
            "who": event.caller,
            "action": event.action,
            "target": event.target,
            "outcome": event.outcome,
        }
        counts = ", ".join(
            f"{number} {met.label} {met.door} {met.action}"
            for met, number in event.counts.items()
        )
        print(
            json.dumps(fields | {"counts": event.rows()})
            if as_json
            else "  ".join(filter(None, [*fields.values(), counts]))
        )
    print(f"The trail of {count} events verifies.", file=sys.stderr)


@commands.command()
def backup(file: Path) -> None:
    """Write a consistent copy of the database, while it is in use."""
    from coatcheck.privacy import back_up

    back_up(_gate(), file)
    print(
        f"Wrote {file}. It holds neither the master key nor the erasure journal: keep both, apart from it.",
        file=sys.stderr,
    )


@commands.command("restore-backup")
def restore_backup(
    file: Path,
    yes: Annotated[
        bool, Option("--yes", help="Replace the data that is there.")
    ] = False,
) -> None:
    """Replace the database with a backup, less everyone who has been erased since. Stop the servers first."""
    from coatcheck.errors import InputError
    from coatcheck.privacy import restore
    from coatcheck.settings import Settings
    from coatcheck.store import FILE_NAME

    settings = Settings()
    if (settings.database_url or (settings.home / FILE_NAME).exists()) and not yes:
        raise InputError(
            "This would replace all that the database holds. Back that up first, then add --yes."
        )
    print(
        f"Restored, and repeated {restore(settings, file)} erasures from the journal.",
        file=sys.stderr,
    )


@commands.command("migrate-to")
def migrate_to(
    url: Annotated[
        str, Argument(help="postgresql://USER@HOST/NAME; PGPASSWORD is read too.")
    ],
) -> None:
    """Move the SQLite database to an empty PostgreSQL one, and verify every row."""
    from coatcheck.privacy import move_to_postgres
    from coatcheck.settings import Settings
    from coatcheck.store import FILE_NAME

    settings = Settings()
    counts = move_to_postgres(settings, url)
    print(
        f"Moved and verified {sum(counts.values()):,} rows. Set COATCHECK_DATABASE_URL to that URL and start the "
        f"servers again. Then delete {settings.home / FILE_NAME}, or keep it with your backups.",
        file=sys.stderr,
    )


@keys.command()
def rotate() -> None:
    """Replace the master key, while the servers run. Older backups then no longer open."""
    from coatcheck.privacy import rotate

    gate = _gate()
    count, in_environment = rotate(gate), gate.settings.master_key is not None
    next_step = (
        "Remove the old key from COATCHECK_MASTER_KEY, and make"
        if in_environment
        else "Keep a copy of the new master.key, and make"
    )
    print(
        f"Wrapped {count} scope keys under the new master key. {next_step} a new backup: older ones need the old key.",
        file=sys.stderr,
    )
