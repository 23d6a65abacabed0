"""The search index of messages: keyed hashes of the words of masked text, in FTS5 or a GIN index."""

import re
from collections.abc import Iterator
from typing import Any

from sqlalchemy import Connection, Integer, Select, String, column, select, table, text

from coatcheck.store import Key, is_postgres

INDEX = table("desk_search", column("rowid", Integer), column("terms", String))
TABLES = (
    "desk_search",
    "desk_search_config",
    "desk_search_content",
    "desk_search_data",
    "desk_search_idx",
)
MOST_MATCHES = 2000
_WORD = re.compile(r"[가-힣]+|[^\W_가-힣]+")


def _words(content: str, *, in_query: bool) -> Iterator[str]:
    """Korean goes by pairs of syllables, so a noun is found whatever is attached to it."""
    for word in _WORD.findall(content.casefold()):
        if "가" <= word[0] <= "힣" and len(word) > 1:
            yield from (word[at : at + 2] for at in range(len(word) - 1))
            yield from () if in_query else word[0]
        else:
            yield word


def _terms(key: Key, content: str, *, in_query: bool = False) -> list[str]:
    return sorted(
        key.digest("term", word)[:5].hex()
        for word in set(_words(content, in_query=in_query))
    )


def put(connection: Connection, key: Key, message_id: int, masked: str) -> None:
    connection.execute(INDEX.delete().where(INDEX.c.rowid == message_id))
    connection.execute(
        INDEX.insert(), {"rowid": message_id, "terms": " ".join(_terms(key, masked))}
    )


def matching(connection: Connection, key: Key, query: str) -> Select[Any]:
    """The ids of the latest messages that hold every word."""
    terms = _terms(key, query, in_query=True) or ["none"]
    if is_postgres(connection):
        holds = text(
            "string_to_array(terms, ' ') @> string_to_array(:terms, ' ')"
        ).bindparams(terms=" ".join(terms))
    else:
        holds = text("desk_search MATCH :terms").bindparams(
            terms=" ".join(f'"{term}"' for term in terms)
        )
    return (
        select(INDEX.c.rowid)
        .where(holds)
        .order_by(INDEX.c.rowid.desc())
        .limit(MOST_MATCHES)
    )


def compact(connection: Connection) -> None:
    if not is_postgres(connection):
        connection.execute(
            text("INSERT INTO desk_search (desk_search) VALUES ('optimize')")
        )
