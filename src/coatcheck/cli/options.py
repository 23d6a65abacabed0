"""Arguments and options that several commands take."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

File = Annotated[
    Path | None,
    Argument(metavar="[FILE]", help="Standard input if left out.", show_default=False),
]
Encoding = Annotated[
    str | None,
    Option(help="For a file that is not UTF-8 or UTF-16, such as cp949 or cp1252."),
]
Caller = Annotated[
    str,
    Option(help="Whose scope it is: the name of a client key, if the proxy has any."),
]
Host = Annotated[str, Option(help="Any other address than loopback needs client_keys.")]
