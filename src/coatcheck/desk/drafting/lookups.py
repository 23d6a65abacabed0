"""Looks a customer up in the user's own systems: over HTTP, in SQL or in a CSV file."""

import csv
from collections.abc import Iterable
from itertools import islice, zip_longest
from typing import Any, TextIO
from urllib.parse import quote

from pydantic_core import to_jsonable_python
from sqlalchemy import NullPool, create_engine, text
from sqlalchemy.exc import DBAPIError

from coatcheck import http_client
from coatcheck.errors import UpstreamError
from coatcheck.settings import SourceSettings

MOST_ROWS = 20
LARGEST_REPLY = 1 << 20
_HEADER_WITHIN_LINES = 12


def look_up(settings: SourceSettings, customer: str) -> Any:
    """What the source has on the customer, as text or JSON; falsy if it has nothing."""
    read = {"http": _read_http, "sql": _read_sql, "csv": _read_csv}[settings.kind]
    return read(settings, customer)


def _read_http(settings: SourceSettings, customer: str) -> str | None:
    assert settings.url is not None
    if not customer.strip("."):
        customer = "-"  # dots alone would name another path
    url = settings.url.get_secret_value()
    headers = {name: each.get_secret_value() for name, each in settings.headers.items()}
    reply = http_client.request(
        "GET",
        url.replace("{customer}", quote(customer, safe="")),
        headers=headers,
        timeout=settings.timeout,
        max_bytes=LARGEST_REPLY,
        retry=True,
        server_name=settings.name,  # the model reads errors, and needs no host name
    )
    if reply.status == 404:
        return None
    if not reply.ok:
        raise UpstreamError(f"HTTP {reply.status}: {reply.text()}")
    return reply.text()


def _read_sql(settings: SourceSettings, customer: str) -> Any:
    assert settings.url is not None
    url = settings.url.get_secret_value()
    engine = create_engine(url, poolclass=NullPool, hide_parameters=True)
    query = text(settings.query or "")
    try:
        with engine.connect() as connection:  # never committed
            result = connection.execute(query, {"customer": customer})
            rows = [dict(row) for row in result.mappings().fetchmany(MOST_ROWS)]
    except DBAPIError as error:
        raise UpstreamError(str(error.orig)) from None
    return to_jsonable_python(rows, fallback=str, bytes_mode="hex")


def _read_csv(settings: SourceSettings, customer: str) -> list[dict[str, str]]:
    assert settings.path is not None
    try:
        with settings.path.open(encoding=settings.encoding, newline="") as file:
            return _matching_records(file, settings.column, customer)
    except UnicodeError:
        raise UpstreamError(
            f"The file is not {settings.encoding}. Save it as CSV in UTF-8, or set the "
            "source's encoding, to cp949 or utf-16 for example."
        ) from None
    except csv.Error:
        raise UpstreamError(
            "The file has a stray or unclosed quotation mark. Export it again as CSV."
        ) from None


def _matching_records(file: TextIO, column: str, customer: str) -> list[dict[str, str]]:
    header, delimiter = _find_header(file, column)
    at = [name.casefold() for name in header].index(column.casefold())

    def is_theirs(row: list[str]) -> bool:
        return len(row) > at and row[at].strip().casefold() == customer.casefold()

    # Strict, or an unclosed quote would put other customers' rows into this one's cell.
    rows = csv.reader(file, delimiter=delimiter, skipinitialspace=True, strict=True)
    return [_record(header, row) for row in islice(filter(is_theirs, rows), MOST_ROWS)]


def _find_header(lines: Iterable[str], column: str) -> tuple[list[str], str]:
    """The column names and the delimiter. A title may stand above them."""
    for line in islice(lines, _HEADER_WITHIN_LINES):
        for delimiter in ",;\t|":
            rows = csv.reader([line], delimiter=delimiter, skipinitialspace=True)
            names = [name.strip() for name in next(rows, [])]
            if column.casefold() in map(str.casefold, names):
                return names, delimiter
    raise UpstreamError(
        f"The file has no column {column!r}. "
        "Set the source's column to the one with the address."
    )


def _record(header: list[str], row: list[str]) -> dict[str, str]:
    """The row by column name. One with no name of its own goes by its number."""
    record: dict[str, str] = {}
    for number, (name, cell) in enumerate(zip_longest(header, row, fillvalue=""), 1):
        if name and name not in record:
            record[name] = cell
        elif name or cell:
            record[f"{name or 'column'} {number}"] = cell
    return record
