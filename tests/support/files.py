"""Text through the functions for files."""

import csv
import io
from pathlib import Path

from coatcheck.bulk import mask_files, redact_files, restore_files


def as_csv(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


def rows_in(text, **dialect):
    return list(csv.reader(io.StringIO(text, newline=""), strict=True, **dialect))


def _through(function, text, name, *arguments):
    Path(name).write_bytes(text.encode())
    function(name, "result", *arguments)
    return Path("result").read_bytes().decode()


def masked(text, gate, scope, name="in.csv"):
    return _through(mask_files, text, name, gate, scope)


def redacted(text, gate, name="in.csv"):
    return _through(redact_files, text, name, gate)


def restored(text, scope, name="in.csv"):
    return _through(restore_files, text, name, scope)
