"""`coatcheck prepare`, `index` and `search`."""

import typer

commands = typer.Typer()
