"""All that is particular to SQLite's FTS5. Triggers keep its table in step with `knowledge_chunks`."""

from collections.abc import Sequence

from sqlalchemy import ColumnElement, Connection, Integer, column, func, literal_column, select, table, text

TABLES = (
    *(f"knowledge_words{suffix}" for suffix in ("", "_data", "_idx", "_docsize", "_config")),
    "knowledge_word_counts",
)

_words = table("knowledge_words", column("rowid", Integer))
_counts = table("knowledge_word_counts", column("term"), column("doc", Integer))

# The `+` keeps SQLite from running the full-text query once for each chunk that a filter allows.
CHUNK_ID = literal_column("+knowledge_words.rowid", Integer)


def chunks_with(connection: Connection, terms: Sequence[str]) -> dict[str, int]:
    """In how many chunks each term stands."""
    found = connection.execute(select(_counts.c.term, _counts.c.doc).where(_counts.c.term.in_(terms)))
    return dict.fromkeys(terms, 0) | {row.term: row.doc for row in found}


def best(
    connection: Connection,
    terms: Sequence[str],
    conditions: Sequence[ColumnElement[bool]],
    *,
    need_all: bool,
    among: int,
    limit: int,
) -> list[int]:
    """The best `limit` of the first `among` chunks that match. Terms are quoted, so none is read as an operator."""
    query = (" AND " if need_all else " OR ").join('"' + term.replace('"', '""') + '"' for term in terms)
    whole = literal_column("knowledge_words", Integer)
    matches = (
        select(_words.c.rowid, func.bm25(whole, 3, 1).label("cost"))
        .where(whole.op("MATCH")(query), *conditions)
        .limit(among)
        .subquery()
    )
    return list(connection.scalars(select(matches.c.rowid).order_by(matches.c.cost).limit(limit)))


def forget_deleted(connection: Connection) -> None:
    """FTS5 keeps the words of deleted rows until its segments are merged."""
    connection.execute(text("INSERT INTO knowledge_words(knowledge_words) VALUES ('optimize')"))
