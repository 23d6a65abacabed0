"""Where evidence comes from. A source is asked about the case's customer, never about what a mail or a model chose."""

import csv
import time
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from itertools import islice, zip_longest
from typing import Any, Literal, NamedTuple
from urllib.parse import quote

import httpx
from pydantic_core import to_jsonable_python
from sqlalchemy import NullPool, create_engine, text
from sqlalchemy.exc import DBAPIError

from coatcheck.desk import quotes
from coatcheck.desk.cases import conversation
from coatcheck.desk.desk import Desk
from coatcheck.desk.records import Case
from coatcheck.errors import UpstreamError
from coatcheck.gate.tokens import HIDDEN
from coatcheck.settings.desk import SourceSettings

KNOWLEDGE, EARLIER_CASES = "Knowledge", "Earlier cases"
MOST_ROWS, LARGEST_REPLY, _ARTICLES, _CASES = 20, 1 << 20, 4, 3


class Found(NamedTuple):
    title: str
    content: Any  # text or a JSON value
    origin: str = ""  # which article or case


@dataclass(frozen=True)
class Source:
    name: str
    look_up: Callable[[], list[Found]]
    timeout: float = 10
    about: Literal["customer", "others"] = "customer"  # values about others never open


def declared(settings: SourceSettings, customer: str) -> Source:
    read = {"http": _http, "sql": _sql, "csv": _csv}[settings.kind]

    def look_up() -> list[Found]:
        content = read(settings, customer) if customer else None
        return [Found(settings.name, content)] if content else []

    return Source(settings.name, look_up, settings.timeout)


def _http(settings: SourceSettings, customer: str) -> Any:
    assert settings.url is not None
    url = settings.url.get_secret_value().replace(
        "{customer}", quote(customer, safe="") if customer.strip(".") else "-"
    )
    headers, body = (
        {name: value.get_secret_value() for name, value in settings.headers.items()},
        bytearray(),
    )
    deadline = time.monotonic() + settings.timeout
    with httpx.stream(
        "GET", url, headers=headers, timeout=settings.timeout
    ) as response:
        for chunk in response.iter_bytes():
            body += chunk
            if len(body) > LARGEST_REPLY or time.monotonic() > deadline:
                raise UpstreamError("The reply was over 1 MB, or too slow.")
    content = body.decode(response.charset_encoding or "utf-8", "replace")
    if not response.is_success and response.status_code != 404:
        raise UpstreamError(f"HTTP {response.status_code}: {content}")
    return content if response.is_success else None


def _sql(settings: SourceSettings, customer: str) -> Any:
    assert settings.url is not None
    engine = create_engine(
        settings.url.get_secret_value(), poolclass=NullPool, hide_parameters=True
    )
    try:
        with engine.connect() as connection:  # never committed
            rows = (
                connection.execute(text(settings.query or ""), {"customer": customer})
                .mappings()
                .fetchmany(MOST_ROWS)
            )
    except DBAPIError as error:
        raise UpstreamError(str(error.orig)) from None
    return to_jsonable_python(
        [dict(row) for row in rows], fallback=str, bytes_mode="hex"
    )


def _csv(settings: SourceSettings, customer: str) -> Any:
    assert settings.path is not None
    try:
        with settings.path.open(encoding=settings.encoding, newline="") as file:
            header, delimiter = _header(file, settings.column)
            at = [name.casefold() for name in header].index(settings.column.casefold())
            # Strict, or an unclosed quote would put other customers' rows into this one's cell.
            rows = csv.reader(
                file, delimiter=delimiter, skipinitialspace=True, strict=True
            )
            theirs = (
                row
                for row in rows
                if len(row) > at and row[at].strip().casefold() == customer.casefold()
            )
            return [_record(header, row) for row in islice(theirs, MOST_ROWS)]
    except UnicodeError:
        raise UpstreamError(
            f"The file is not {settings.encoding}. Save it as CSV in UTF-8, or set the source's encoding, "
            "to cp949 or utf-16 for example."
        ) from None
    except csv.Error:
        raise UpstreamError(
            "The file has a stray or unclosed quotation mark. Export it again as CSV."
        ) from None


def _header(lines: Iterable[str], column: str) -> tuple[list[str], str]:
    """The names and the delimiter. A title may stand above them."""
    for line in islice(lines, 12):
        for delimiter in ",;\t|":
            names = [
                name.strip()
                for name in next(
                    csv.reader([line], delimiter=delimiter, skipinitialspace=True), []
                )
            ]
            if column.casefold() in (name.casefold() for name in names):
                return names, delimiter
    raise UpstreamError(
        f"The file has no column {column!r}. Set the source's column to the one with the address."
    )


def _record(header: list[str], row: list[str]) -> dict[str, str]:
    """A column without a name of its own goes by its number."""
    record: dict[str, str] = {}
    for number, (name, cell) in enumerate(zip_longest(header, row, fillvalue=""), 1):
        if name or cell:
            record[
                name if name and name not in record else f"{name or 'column'} {number}"
            ] = cell
    return record


def knowledge(desk: Desk, question: str, without: Collection[str] = ()) -> Source:
    def look_up() -> list[Found]:
        hits = [
            hit
            for hit in desk.index.search(question, _ARTICLES + 4 * len(without))
            if hit.source not in without
        ][:_ARTICLES]
        return [
            Found(
                *(
                    each.replace(HIDDEN, "…")
                    for each in (
                        " > ".join(hit.headings) or hit.source,
                        hit.text,
                        hit.source,
                    )
                )
            )
            for hit in hits
        ]

    return Source(KNOWLEDGE, look_up, about="others")


def cases_before(desk: Desk, case: Case, at: float) -> Sequence[Case]:
    cases = desk.cases.c
    theirs = cases.customer_hash.in_(desk.vault.fingerprints(case.customer))
    return (
        desk.cases.all(
            theirs,
            cases.id != case.id,
            cases.created_at < at,
            order=cases.created_at.desc(),
            limit=_CASES,
        )
        if case.customer
        else []
    )


def earlier_cases(desk: Desk, case: Case, at: float) -> Source:
    def summary(other: Case) -> Found:
        said = [
            each
            for each in conversation.messages_of(desk, other)
            if each.at < at
            and each.kind == "person"
            and each.state in ("received", "sent")
        ]
        lines = [
            f"{'Support' if each.direction == 'out' else 'Customer'}: {quotes.bare(each.text)}"
            for each in said
            if each.direction != "note"
        ]
        return Found(other.subject, "\n".join(lines[-4:]), f"case {other.id}")

    return Source(
        EARLIER_CASES,
        lambda: [summary(other) for other in cases_before(desk, case, at)],
        about="others",
    )
