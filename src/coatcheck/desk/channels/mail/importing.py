"""History from .eml and mbox files."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby
from pathlib import Path

from coatcheck.desk.cases import relays
from coatcheck.desk.channels.mail import parsing, receiving
from coatcheck.desk.desk import Desk
from coatcheck.errors import InputError

# Not every program escapes a "From " that starts a line of text, so a separator needs
# its time too.
_SEPARATOR = re.compile(r"From (?:\S++ ++\w{3},? (?=.*\d:\d\d).*+|-?)\s*+")
# Files that mail programs and file managers keep for themselves.
_NOT_MAIL = re.compile(r"\..*|table_of_contents|.*\.msf|Thumbs\.db|desktop\.ini")


def files_in(paths: Sequence[Path]) -> list[Path]:
    """The files named, and the mail files in the folders named. All must exist."""
    missing = [str(path) for path in paths if not path.exists()]
    if missing:
        raise InputError(f"There is no {', '.join(missing)}. Nothing was imported.")
    files = []
    for path in paths:
        if path.is_dir():
            inside = sorted(path.rglob("*"))
            files += [each for each in inside if not _NOT_MAIL.fullmatch(each.name)]
        else:
            files.append(path)
    return [file for file in files if file.is_file()]


def _mails_in(path: Path) -> Iterator[bytes]:
    with path.open("rb") as file:
        start = parsing.trimmed(file.peek())
        if path.suffix.lower() == ".eml" or not start.startswith(b"From "):
            yield file.read(parsing.LARGEST_MAIL + 1)
            return
    yield from _mails_in_mbox(path)


def _mails_in_mbox(path: Path) -> Iterator[bytes]:
    # As Latin-1 text the bytes stay as they are, and any line end ends a line.
    with path.open(encoding="latin-1", newline="") as lines:
        next(line for line in lines if "From " in line)  # the first separator
        for is_separator, run in groupby(lines, _is_separator):
            if not is_separator:
                yield "".join(run).encode("latin-1")


def _is_separator(line: str) -> bool:
    return bool(_SEPARATOR.fullmatch(line))


def _is_outgoing(desk: Desk, raw: bytes) -> bool:
    """Whether the mail is from us, to somebody else."""
    content = parsing.parse_headers(raw)
    if not desk.is_own_address(content.sender) or relays.is_passed_on(desk, content):
        return False
    return not all(map(desk.is_own_address, content.to))


def import_files(
    desk: Desk,
    files: Sequence[Path],
    *,
    draft: bool,
    on_mail: Callable[[int], None] = lambda _: None,
    on_unreadable: Callable[[Path, str], None] = lambda *_: None,
) -> Counter[str]:
    """Takes in every mail, and counts the results. `on_mail` gets each one's size.

    Our own mail goes last, so that a reply finds its case whatever the files' order.
    """
    results: Counter[str] = Counter()

    def take(path: Path, raw: bytes, *, was_sent: bool) -> None:
        result = receiving.take_mail(desk, raw, was_sent=was_sent, draft=draft).result
        results[result] += 1
        if result == "quarantined":
            latest = desk.quarantine.first(order=desk.quarantine.c.id.desc())
            if latest:
                on_unreadable(path, latest.reason)
        on_mail(len(raw))

    files_with_replies: dict[Path, None] = {}
    for path in files:
        for raw in _mails_in(path):
            if _is_outgoing(desk, raw):
                files_with_replies[path] = None
            else:
                take(path, raw, was_sent=False)
    for path in files_with_replies:
        for raw in _mails_in(path):
            if _is_outgoing(desk, raw):
                take(path, raw, was_sent=True)
    return results
