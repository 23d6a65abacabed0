"""The standard streams, and what commands say on them."""

import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager


def configure_streams() -> None:
    """Make sure that printing never fails for the sake of an encoding.

    A pipe or a file gets UTF-8, whatever the locale, so nothing is lost. A terminal
    keeps its own encoding, and shows an escape for a character that it lacks.
    """
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            encoding = stream.encoding if stream.isatty() else "utf-8"
            stream.reconfigure(encoding=encoding, errors="backslashreplace")


@contextmanager
def flushing_output() -> Iterator[None]:
    """Raise OSError at the block's end if standard output could not take its data.

    Python would otherwise notice only as it exits, and print a traceback of its own.
    """
    try:
        yield
    finally:
        try:
            if sys.stdout and not sys.stdout.closed:
                sys.stdout.flush()
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            raise


def say(line: str) -> None:
    """Print a message for the user, apart from the data on standard output."""
    print(line, file=sys.stderr)


def printable(text: str) -> str:
    """The text with a space for each character that could steer a terminal."""
    return "".join(
        each if each.isprintable() or each in "\n\t" else " " for each in text
    )


def counted(number: int, noun: str) -> str:
    """Such as `1 file` or `2,000 files`."""
    if number == 1:
        return f"1 {noun}"
    return f"{number:,} {noun}s"
