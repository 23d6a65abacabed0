"""History from .eml and mbox files."""

import mailbox
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from pathlib import Path

from coatcheck.desk import intake
from coatcheck.desk.desk import Desk
from coatcheck.desk.mail import parsing
from coatcheck.errors import InputError


def files_in(paths: Sequence[Path]) -> list[Path]:
    if missing := [str(path) for path in paths if not path.exists()]:
        raise InputError(f"There is no {', '.join(missing)}. Nothing was imported.")
    return [file for path in paths for file in (sorted(path.rglob("*")) if path.is_dir() else [path]) if file.is_file()]


def _mails_in(path: Path) -> Iterator[bytes]:
    with path.open("rb") as file:
        if path.suffix.lower() == ".eml" or not file.peek(5).startswith(b"From "):
            yield file.read(parsing.LARGEST_MAIL + 1)
            return
    with closing(mailbox.mbox(path, create=False)) as box:
        yield from map(box.get_bytes, box.keys())


def _is_ours(desk: Desk, raw: bytes) -> bool:
    """From us, to somebody else."""
    try:
        headers = parsing.parse(re.split(rb"\n\r?\n", raw[:100_000], maxsplit=1)[0] + b"\n\n").content
    except InputError:
        return False
    return desk.is_own_address(headers.sender) and not all(map(desk.is_own_address, headers.to))


def import_files(
    desk: Desk, files: Sequence[Path], *, draft: bool, on_mail: Callable[[int], None] = lambda _: None
) -> Counter[str]:
    """Customers' mail first and our own after it, so that each reply finds its case whatever the order of the files."""
    results: Counter[str] = Counter()
    with_replies: dict[Path, None] = {}
    for path in files:
        for raw in _mails_in(path):
            if _is_ours(desk, raw):
                with_replies[path] = None
            else:
                results[intake.take_mail(desk, raw, draft=draft).result] += 1
                on_mail(len(raw))
    for path in with_replies:
        for raw in (each for each in _mails_in(path) if _is_ours(desk, each)):
            results[intake.take_mail(desk, raw, was_sent=True, draft=draft).result] += 1
            on_mail(len(raw))
    return results
