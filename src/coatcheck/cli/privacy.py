"""The commands for erasure, export, retention, consent, audit, backups and keys."""

import json
import sys
from dataclasses import asdict
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer
from typer import Argument, Option

from coatcheck.errors import InputError, NotFoundError

if TYPE_CHECKING:
    from coatcheck.gate import Gate
    from coatcheck.privacy import Preview, Receipt
    from coatcheck.store import Event, MasterKeys
    from coatcheck.vault import Purpose

_WIDTH_OF_A_PIPE = 220

commands = typer.Typer()
keys = typer.Typer(help="The master key.", no_args_is_help=True)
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
Keep = Annotated[
    list[str] | None,
    Option(help="A linked or doubted value that is not this person's, and must stay."),
]
AsJson = Annotated[bool, Option("--json", help="Print JSON.")]


def _gate() -> "Gate":
    from coatcheck.gate import Gate

    return Gate(lasting_tokens=True)


def _show(value: Any, as_json: bool) -> None:
    from coatcheck.bulk import write_out
    from coatcheck.privacy import readable

    if as_json:
        text = json.dumps(value, ensure_ascii=False, indent=2)
    else:
        text = "\n".join(readable(value))
    write_out(text + "\n")


def _tell(message: str) -> None:
    print(message, file=sys.stderr)


@commands.command()
def erase(
    who: Who,
    yes: Annotated[
        bool, Option("--yes", help="Erase; without it, only preview.")
    ] = False,
    also: Also = None,
    keep: Keep = None,
    as_json: AsJson = False,
) -> None:
    """Erase a person from every store, and check that nothing is left."""
    from coatcheck import privacy

    if yes:
        receipt = privacy.erase(_gate(), who, also or [], keep=keep or [])
        _show(_receipt_shown(receipt, as_json), as_json)
    else:
        preview = privacy.preview(_gate(), who, also or [], keep=keep or [])
        _show_preview(preview, as_json)


def _receipt_shown(receipt: "Receipt", as_json: bool) -> dict[str, Any]:
    return receipt.shown() if as_json else receipt.in_plain_words()


def _show_preview(preview: "Preview", as_json: bool) -> None:
    if not (preview.stores or preview.to_confirm):
        raise NotFoundError(
            "No store has that identifier on record. "
            "With --yes, the files in the data folder are searched for it too."
        )
    doubts = []
    for value, why in preview.to_confirm.items():
        doubts.append({"value": value, "why": why, "where": str(preview.places[value])})
    shown = asdict(preview) | {"to_confirm": doubts}
    del shown["searched"]
    if not as_json:
        del shown["stores"], shown["places"]
        shown["mentioned"] = [
            f"{value}, also in {preview.places[value]}" for value in preview.mentioned
        ]
    _show(shown, as_json)
    advice = "Add --yes to erase"
    if doubts:
        advice += ", and --also VALUE or --keep VALUE for each value to confirm"
    _tell(f"Nothing was erased. {advice}.")


@commands.command()
def receipts(
    wanted: Annotated[
        str, Argument(metavar="[ID|WHO]", help="A receipt's id, or who was erased.")
    ] = "",
    as_json: AsJson = False,
) -> None:
    """Show the receipts of the latest erasures."""
    from coatcheck.privacy import find_receipts

    found = find_receipts(_gate(), wanted)
    if not found:
        raise NotFoundError("There is no such receipt.")
    _show([_receipt_shown(receipt, as_json) for receipt in found], as_json)


@commands.command()
def export(who: Who, also: Also = None, as_json: AsJson = False) -> None:
    """Print all that is held on a person, without other people's values."""
    from coatcheck import privacy

    exported = privacy.export(_gate(), who, also or [])
    _show(exported, as_json)
    if exported["customers_to_confirm"]:
        _tell(
            "A customer who is not in this export may be the same person. `erase` "
            "without --yes lists them; add --also VALUE to confirm one."
        )


@commands.command()
def purge() -> None:
    """Delete what has outlived its retention, and finish any interrupted erasure.

    The servers do this every hour.
    """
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
    from coatcheck.privacy import identifier_in, is_name
    from coatcheck.vault import People

    gate = _gate()
    who = identifier_in(who)
    if answer:
        purpose: Purpose = "sensitive" if sensitive else "model"
        gate.record_consent(who, granted=answer == "yes", purpose=purpose)
    is_known = gate.vault.scopes_about([who]) or People(gate.vault).holders(who)
    if is_name(who) and not is_known:
        note = "Nobody here goes by that name. For a customer, give their address."
        print(note, file=sys.stderr)
    given = gate.consent_of([who])
    shown = {
        "masked text may go to a model": given.model,
        "health and beliefs may be readable": given.sensitive,
    }
    _show(shown, as_json=False)


@commands.command()
def inventory(as_json: AsJson = False) -> None:
    """List each store with its retention and erasure path, and who gets masked text."""
    from coatcheck.privacy import take_inventory

    listed = take_inventory(_gate())
    if as_json:
        _show(listed, as_json)
        return
    for rows in listed.values():
        _show_table(rows)


def _show_table(rows: list[dict[str, Any]]) -> None:
    from rich.console import Console
    from rich.table import Table

    table = Table(*rows[0], box=None, pad_edge=False)
    for row in rows:
        table.add_row(*map(str, row.values()))
    width = None if sys.stdout.isatty() else _WIDTH_OF_A_PIPE
    Console(markup=False, width=width).print(table, "")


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
    from coatcheck.store import audit as trail

    database = _gate().database
    count = trail.verify(database)
    events = trail.newest_first(database)
    wanted = (event for event in events if _is_wanted(event, action, door))
    for event in islice(wanted, limit):
        print(_event_line(event, as_json))
    _tell(f"The trail of {count} events verifies.")


def _is_wanted(event: "Event", action: str, door: str) -> bool:
    if door and all(count.door != door for count in event.counts):
        return False
    return action in event.action


def _event_line(event: "Event", as_json: bool) -> str:
    from coatcheck.privacy import moment

    fields = {
        "at": moment(event.at),
        "who": event.caller,
        "action": event.action,
        "target": event.target,
        "outcome": event.outcome,
    }
    if as_json:
        return json.dumps(fields | {"counts": event.rows()})
    counts = ", ".join(
        f"{number} {count.label} {count.door} {count.action}"
        for count, number in event.counts.items()
    )
    return "  ".join(filter(None, [*fields.values(), counts]))


@commands.command()
def backup(file: Path) -> None:
    """Write a consistent copy of the database, while it is in use."""
    from coatcheck.privacy import back_up

    back_up(_gate(), file)
    _tell(
        f"Wrote {file}. It holds neither the master key nor the erasure journal: "
        "keep both, apart from it."
    )


@commands.command("restore-backup")
def restore_backup(
    file: Path,
    yes: Annotated[
        bool, Option("--yes", help="Replace the data that is there.")
    ] = False,
) -> None:
    """Replace the database with a backup, less everyone who has been erased since.

    Stop the servers first.
    """
    from coatcheck.privacy import restore
    from coatcheck.settings import Settings
    from coatcheck.store import FILE_NAME

    settings = Settings()
    has_database = settings.database_url or (settings.home / FILE_NAME).exists()
    if has_database and not yes:
        raise InputError(
            "This would replace all that the database holds. "
            "Back that up first, then add --yes."
        )
    repeated = restore(settings, file)
    _tell(f"Restored, and repeated {repeated} erasures from the journal.")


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
    _tell(
        f"Moved and verified {sum(counts.values()):,} rows. "
        "Set COATCHECK_DATABASE_URL to that URL and start the servers again. "
        f"Then delete {settings.home / FILE_NAME}, or keep it with your backups."
    )


@keys.command()
def rotate(
    yes: Annotated[bool, Option("--yes", help="Do not ask, on a terminal.")] = False,
) -> None:
    """Replace the master key, while the servers run. Older backups need the old one."""
    from coatcheck import privacy

    gate = _gate()
    master = gate.database.keys.master
    lacks_new_key = master.in_environment and len(master.known) == 1
    if not lacks_new_key:  # or else the rotation refuses, and says what to do
        _warn_of_older_backups(master)
        if sys.stdin and sys.stdin.isatty() and sys.stderr.isatty() and not yes:
            typer.confirm("Rotate now?", abort=True, err=True)
    count = privacy.rotate(gate)
    next_step = "Keep a copy of the new master.key"
    if gate.settings.master_key is not None:
        next_step = "Remove the old key from COATCHECK_MASTER_KEY"
    _tell(
        f"Wrapped {count} scope keys under the new master key. {next_step}, "
        "and make a new backup: older ones need the old key."
    )


def _warn_of_older_backups(master: "MasterKeys") -> None:
    keep = f"Rotating deletes that key. To keep it, first copy {master.path}"
    if master.in_environment:
        keep = "To keep it, copy the last key in COATCHECK_MASTER_KEY"
    _tell(
        "Backups made before now will open only with the old master key. "
        f"{keep} to a safe place, apart from the backups and the data folder. "
        "With that key, they also still show whoever was erased after they were made."
    )
