"""The search index of messages: keyed hashes of the words of masked text, in SQLite's FTS5."""

import re
from collections.abc import Iterator

from sqlalchemy import Connection, Integer, column, text
from sqlalchemy.sql.selectable import TextualSelect

from coatcheck.store.keys import Key

TABLES = ("desk_search", "desk_search_config", "desk_search_content", "desk_search_data", "desk_search_idx")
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
    return sorted(key.digest("term", word)[:5].hex() for word in set(_words(content, in_query=in_query)))


def put(connection: Connection, key: Key, message_id: int, masked: str) -> None:
    statement = text("INSERT OR REPLACE INTO desk_search (rowid, terms) VALUES (:id, :terms)")
    connection.execute(statement, {"id": message_id, "terms": " ".join(_terms(key, masked))})


def matching(key: Key, query: str) -> TextualSelect:
    """The ids of the latest messages that hold every word."""
    terms = " ".join(f'"{term}"' for term in _terms(key, query, in_query=True)) or '"none"'
    statement = text(
        f"SELECT rowid FROM desk_search WHERE desk_search MATCH :terms ORDER BY rowid DESC LIMIT {MOST_MATCHES}"
    )
    return statement.bindparams(terms=terms).columns(column("rowid", Integer))


def compact(connection: Connection) -> None:
    connection.execute(text("INSERT INTO desk_search (desk_search) VALUES ('optimize')"))
