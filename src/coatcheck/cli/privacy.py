"""The commands about a person: erasure, receipts, export and consent."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer
from typer import Argument, Option

from coatcheck.cli.reports import AsJson, open_gate, show
from coatcheck.cli.terminal import say
from coatcheck.errors import NotFoundError

if TYPE_CHECKING:
    from coatcheck.privacy import Preview, Receipt
    from coatcheck.vault import Purpose


commands = typer.Typer()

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
        receipt = privacy.erase(open_gate(), who, also or [], keep=keep or [])
        show(_receipt_shown(receipt, as_json), as_json)
    else:
        preview = privacy.preview(open_gate(), who, also or [], keep=keep or [])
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
    show(shown, as_json)
    advice = "Add --yes to erase"
    if doubts:
        advice += ", and --also VALUE or --keep VALUE for each value to confirm"
    say(f"Nothing was erased. {advice}.")


@commands.command()
def receipts(
    wanted: Annotated[
        str, Argument(metavar="[ID|WHO]", help="A receipt's id, or who was erased.")
    ] = "",
    as_json: AsJson = False,
) -> None:
    """Show the receipts of the latest erasures."""
    from coatcheck.privacy import find_receipts

    found = find_receipts(open_gate(), wanted)
    if not found:
        raise NotFoundError("There is no such receipt.")
    show([_receipt_shown(receipt, as_json) for receipt in found], as_json)


@commands.command()
def export(who: Who, also: Also = None, as_json: AsJson = False) -> None:
    """Print all that is held on a person, without other people's values."""
    from coatcheck import privacy

    exported = privacy.export(open_gate(), who, also or [])
    show(exported, as_json)
    if exported["customers_to_confirm"]:
        say(
            "A customer who is not in this export may be the same person. `erase` "
            "without --yes lists them; add --also VALUE to confirm one."
        )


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

    gate = open_gate()
    who = identifier_in(who)
    if answer:
        purpose: Purpose = "sensitive" if sensitive else "model"
        gate.record_consent(who, granted=answer == "yes", purpose=purpose)
    is_known = gate.vault.scopes_about([who]) or People(gate.vault).holders(who)
    if is_name(who) and not is_known:
        note = "Nobody here goes by that name. For a customer, give their address."
        say(note)
    given = gate.consent_of([who])
    shown = {
        "masked text may go to a model": given.model,
        "health and beliefs may be readable": given.sensitive,
    }
    show(shown, as_json=False)
