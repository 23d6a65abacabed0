"""What the commands about people and about the stored data have in common."""

import json
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

if TYPE_CHECKING:
    from coatcheck.gate import Gate

AsJson = Annotated[bool, Option("--json", help="Print JSON.")]


def open_gate() -> "Gate":
    """A gate on the data folder."""
    from coatcheck.gate import Gate

    return Gate(lasting_tokens=True)


def show(value: Any, as_json: bool) -> None:
    """Prints a JSON value as it is, or as indented text."""
    from coatcheck.bulk import write_out
    from coatcheck.privacy import readable

    if as_json:
        text = json.dumps(value, ensure_ascii=False, indent=2)
    else:
        text = "\n".join(readable(value))
    write_out(text + "\n")
