"""History from .eml and mbox files."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from email.parser import BytesHeaderParser
from itertools import groupby
from pathlib import Path

from coatcheck.desk.cases import intake
from coatcheck.desk.channels.mail import parsing
from coatcheck.desk.desk import Desk
from coatcheck.errors import InputError

# Not every program escapes a "From " that starts a line of text, so a separator needs its time too.
_SEPARATOR = re.compile(r"From (?:\S+ +\w{3},? .*\d:\d\d.*|-?)\s*")
_BESIDE_MAIL = re.compile(r"\..*|table_of_contents|.*\.msf|Thumbs\.db|desktop\.ini")


def files_in(paths: Sequence[Path]) -> list[Path]:
    """Of a folder, all but the files that mail programs and file managers keep for themselves."""
    if missing := [str(path) for path in paths if not path.exists()]:
        raise InputError(f"There is no {', '.join(missing)}. Nothing was imported.")
    return [
        file
        for path in paths
        for file in (sorted(path.rglob("*")) if path.is_dir() else [path])
        if file.is_file() and (file == path or not _BESIDE_MAIL.fullmatch(file.name))
    ]


def _mails_in(path: Path) -> Iterator[bytes]:
    with path.open("rb") as file:
        start = parsing.trimmed(file.peek())
        if path.suffix.lower() == ".eml" or not start.startswith(b"From "):
            yield file.read(parsing.LARGEST_MAIL + 1)
            return
    with path.open(
        encoding="latin-1", newline=""
    ) as box:  # the bytes as they are, with any line ends
        next(line for line in box if "From " in line)
        for is_separator, lines in groupby(
            box, lambda line: bool(_SEPARATOR.fullmatch(line))
        ):
            if not is_separator:
                yield "".join(lines).encode("latin-1")


def _is_ours(desk: Desk, raw: bytes) -> bool:
    """From us, to somebody else."""
    head = BytesHeaderParser().parsebytes(
        re.split(rb"\n\r?\n", parsing.trimmed(raw[:100_000]), maxsplit=1)[0]
    )
    return any(
        desk.is_own_address(address)
        for _, address in parsing.addresses(head, "from")[:1]
    ) and not all(
        desk.is_own_address(address) for _, address in parsing.addresses(head, "to")
    )


def import_files(
    desk: Desk,
    files: Sequence[Path],
    *,
    draft: bool,
    on_mail: Callable[[int], None] = lambda _: None,
    on_unreadable: Callable[[Path, str], None] = lambda *_: None,
) -> Counter[str]:
    """Customers' mail first and our own after it, so that each reply finds its case whatever the order of the files."""
    results: Counter[str] = Counter()
    with_replies: dict[Path, None] = {}

    def take(path: Path, raw: bytes, *, was_sent: bool) -> None:
        result = intake.take_mail(desk, raw, was_sent=was_sent, draft=draft).result
        results[result] += 1
        if result == "quarantined" and (
            item := desk.quarantine.first(order=desk.quarantine.c.id.desc())
        ):
            on_unreadable(path, item.reason)
        on_mail(len(raw))

    for path in files:
        for raw in _mails_in(path):
            if _is_ours(desk, raw):
                with_replies[path] = None
            else:
                take(path, raw, was_sent=False)
    for path in with_replies:
        for raw in (each for each in _mails_in(path) if _is_ours(desk, each)):
            take(path, raw, was_sent=True)
    return results
