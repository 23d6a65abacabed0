"""The search index of messages, in FTS5 or a GIN index.

It holds keyed hashes of the words of masked text.
"""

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
    """Korean goes by pairs of syllables, so a noun is found whatever follows it."""
    for word in _WORD.findall(content.casefold()):
        is_korean = "가" <= word[0] <= "힣"
        if not is_korean or len(word) == 1:
            yield word
            continue
        yield from (word[at : at + 2] for at in range(len(word) - 1))
        if not in_query:
            yield word[0]


def _terms(key: Key, content: str, *, in_query: bool = False) -> list[str]:
    words = set(_words(content, in_query=in_query))
    return sorted(key.digest("term", word)[:5].hex() for word in words)


def put(connection: Connection, key: Key, message_id: int, masked: str) -> None:
    """Indexes a message's text, in place of what the index had for it."""
    terms = " ".join(_terms(key, masked))
    connection.execute(INDEX.delete().where(INDEX.c.rowid == message_id))
    connection.execute(INDEX.insert(), {"rowid": message_id, "terms": terms})


def matching(connection: Connection, key: Key, query: str) -> Select[Any]:
    """The ids of the latest messages that hold every word."""
    terms = _terms(key, query, in_query=True) or ["none"]
    if is_postgres(connection):
        condition = text("string_to_array(terms, ' ') @> string_to_array(:terms, ' ')")
    else:
        condition = text("desk_search MATCH :terms")
        terms = [f'"{term}"' for term in terms]
    ids = select(INDEX.c.rowid).where(condition.bindparams(terms=" ".join(terms)))
    return ids.order_by(INDEX.c.rowid.desc()).limit(MOST_MATCHES)


def compact(connection: Connection) -> None:
    """Drops what deleted messages left in the index."""
    if not is_postgres(connection):
        connection.execute(
            text("INSERT INTO desk_search (desk_search) VALUES ('optimize')")
        )
