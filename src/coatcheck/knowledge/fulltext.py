"""The full-text index: FTS5 in SQLite, `tsvector` in PostgreSQL. Triggers keep it in step with `knowledge_chunks`."""

from collections.abc import Iterable, Mapping, Sequence
from functools import reduce
from operator import add
from typing import Any

from sqlalchemy import (
    ColumnElement,
    Connection,
    Integer,
    Select,
    cast,
    column,
    func,
    literal_column,
    select,
    table,
    text,
)
from sqlalchemy.dialects.postgresql import TSQUERY

from coatcheck.store import is_postgres

TABLES = (
    *(
        f"knowledge_words{suffix}"
        for suffix in ("", "_data", "_idx", "_docsize", "_config")
    ),
    "knowledge_word_counts",
)
_BY_LENGTH = 1  # ts_rank then divides by the logarithm of a chunk's length

_words = table("knowledge_words", column("rowid", Integer), column("terms"))
_counts = table("knowledge_word_counts", column("term"), column("doc", Integer))


def chunks_with(connection: Connection, terms: Sequence[str]) -> dict[str, int]:
    """In how many chunks each term stands."""
    if is_postgres(connection):
        counting = select(func.count()).select_from(_words)
        return {
            term: connection.scalar(
                counting.where(_words.c.terms.op("@@")(_tsquery([term])))
            )
            or 0
            for term in terms
        }
    found = connection.execute(
        select(_counts.c.term, _counts.c.doc).where(_counts.c.term.in_(terms))
    )
    return dict.fromkeys(terms, 0) | {row.term: row.doc for row in found}


def best(
    connection: Connection,
    weights: Mapping[str, float],
    allowed: Sequence[Select[Any]],
    *,
    need_all: bool,
    among: int,
    limit: int,
) -> list[int]:
    """The best `limit` of the first `among` chunks that match. Terms are quoted, so none is read as an operator."""
    matching = _matching_in_postgres if is_postgres(connection) else _matching_in_sqlite
    matches = matching(weights, allowed, need_all).limit(among).subquery()
    return list(
        connection.scalars(
            select(matches.c.rowid).order_by(matches.c.cost).limit(limit)
        )
    )


def _matching_in_sqlite(
    terms: Iterable[str], allowed: Sequence[Select[Any]], need_all: bool
) -> Select[Any]:
    query = (" AND " if need_all else " OR ").join(
        '"' + term.replace('"', '""') + '"' for term in terms
    )
    whole = literal_column("knowledge_words", Integer)
    # The `+` keeps SQLite from running the full-text query once for each chunk that a filter allows.
    conditions = map(literal_column("+knowledge_words.rowid", Integer).in_, allowed)
    return select(_words.c.rowid, func.bm25(whole, 3, 1).label("cost")).where(
        whole.op("MATCH")(query), *conditions
    )


def _matching_in_postgres(
    weights: Mapping[str, float], allowed: Sequence[Select[Any]], need_all: bool
) -> Select[Any]:
    """`ts_rank` knows nothing of rarity, so each term is ranked apart and weighted."""
    ranks = (
        func.ts_rank(_words.c.terms, _tsquery([term]), _BY_LENGTH) * -weight
        for term, weight in weights.items()
    )
    matches = _words.c.terms.op("@@")(_tsquery(weights, " & " if need_all else " | "))
    return select(_words.c.rowid, reduce(add, ranks).label("cost")).where(
        matches, *map(_words.c.rowid.in_, allowed)
    )


def _tsquery(terms: Iterable[str], operator: str = "") -> ColumnElement[Any]:
    return cast(
        operator.join(
            "'" + term.replace("\\", "\\\\").replace("'", "''") + "'" for term in terms
        ),
        TSQUERY,
    )


def forget_deleted(connection: Connection) -> None:
    """FTS5 keeps the words of deleted rows until its segments are merged. PostgreSQL's vacuum runs by itself."""
    if not is_postgres(connection):
        connection.execute(
            text("INSERT INTO knowledge_words(knowledge_words) VALUES ('optimize')")
        )
