"""The full-text index: FTS5 in SQLite, `tsvector` in PostgreSQL.

Triggers keep it in step with `knowledge_chunks`.
"""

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

FULLTEXT_TABLES = (
    "knowledge_words",
    "knowledge_words_data",
    "knowledge_words_idx",
    "knowledge_words_docsize",
    "knowledge_words_config",
    "knowledge_word_counts",
)
_BY_LENGTH = 1  # ts_rank then divides by the logarithm of a chunk's length

_words = table("knowledge_words", column("rowid", Integer), column("terms"))
_counts = table("knowledge_word_counts", column("term"), column("doc", Integer))


def chunks_with(connection: Connection, terms: Sequence[str]) -> dict[str, int]:
    """In how many chunks each term stands."""
    if is_postgres(connection):
        return {term: _count_in_postgres(connection, term) for term in terms}
    counts = select(_counts.c.term, _counts.c.doc).where(_counts.c.term.in_(terms))
    found = {row.term: row.doc for row in connection.execute(counts)}
    return dict.fromkeys(terms, 0) | found


def best_matches(
    connection: Connection,
    weights: Mapping[str, float],
    allowed: Sequence[Select[Any]],
    *,
    need_all: bool,
    among: int,
    limit: int,
) -> list[int]:
    """The ids of the best `limit` of the first `among` chunks that hold the terms.

    Terms are quoted, so none is read as an operator.
    """
    matching = _matching_in_postgres if is_postgres(connection) else _matching_in_sqlite
    matches = matching(weights, allowed, need_all).limit(among).subquery()
    best = select(matches.c.rowid).order_by(matches.c.cost).limit(limit)
    return list(connection.scalars(best))


def forget_deleted(connection: Connection) -> None:
    """Remove the words of deleted chunks, which FTS5 keeps until it merges segments.

    PostgreSQL's vacuum runs by itself.
    """
    if not is_postgres(connection):
        merge = "INSERT INTO knowledge_words(knowledge_words) VALUES ('optimize')"
        connection.execute(text(merge))


def _matching_in_sqlite(
    terms: Iterable[str], allowed: Sequence[Select[Any]], need_all: bool
) -> Select[Any]:
    operator = " AND " if need_all else " OR "
    query = operator.join('"' + term.replace('"', '""') + '"' for term in terms)
    whole = literal_column("knowledge_words", Integer)
    # The `+` keeps SQLite from running the query once for each allowed chunk.
    rowid = literal_column("+knowledge_words.rowid", Integer)
    ranked = select(_words.c.rowid, func.bm25(whole, 3, 1).label("cost"))
    return ranked.where(whole.op("MATCH")(query), *map(rowid.in_, allowed))


def _matching_in_postgres(
    weights: Mapping[str, float], allowed: Sequence[Select[Any]], need_all: bool
) -> Select[Any]:
    """`ts_rank` knows nothing of rarity, so each term is ranked apart and weighted."""
    costs = (
        func.ts_rank(_words.c.terms, _tsquery([term]), _BY_LENGTH) * -weight
        for term, weight in weights.items()
    )
    operator = " & " if need_all else " | "
    matches = _words.c.terms.op("@@")(_tsquery(weights, operator))
    ranked = select(_words.c.rowid, reduce(add, costs).label("cost"))
    return ranked.where(matches, *map(_words.c.rowid.in_, allowed))


def _count_in_postgres(connection: Connection, term: str) -> int:
    matches = _words.c.terms.op("@@")(_tsquery([term]))
    count = select(func.count()).select_from(_words).where(matches)
    return connection.execute(count).scalar_one()


def _tsquery(terms: Iterable[str], operator: str = "") -> ColumnElement[Any]:
    escaped = (term.replace("\\", "\\\\").replace("'", "''") for term in terms)
    return cast(operator.join(f"'{term}'" for term in escaped), TSQUERY)
