"""The commands that release a build and prove what is running."""

import typer

commands = typer.Typer()
