"""Writing a document's chunks.

Mentions, facets, vectors and full-text entries go when their chunk does.
"""

import json
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from sqlalchemy import Connection, select

from coatcheck.gate import tokens
from coatcheck.knowledge.fulltext import forget_deleted
from coatcheck.knowledge.model import Chunk
from coatcheck.knowledge.paths import stem
from coatcheck.knowledge.prepare.steps import Finished
from coatcheck.knowledge.tables import (
    chunks,
    documents,
    facets,
    get_state,
    mentions,
    note_change,
    set_state,
)
from coatcheck.knowledge.terms import terms
from coatcheck.store import erased_values, in_batches

_LONGEST_FACET = 500
_SEARCHED_METADATA = ("keywords", "tags")  # like text, as the words of the path are
_HOLDS_DELETED_WORDS = "holds_deleted_words"

_Row = dict[str, Any]


class Record(NamedTuple):
    """A row of `knowledge_documents`."""

    key: bytes
    folder: bytes | None
    stamp: bytes
    outline: bytes = b""
    left_out: Sequence[int] = ()


def store_document(connection: Connection, record: Record, finished: Finished) -> None:
    """Add or replace a document. Unchanged chunks keep their rows and their vectors."""
    update = documents.update().where(documents.c.key == record.key)
    if not connection.execute(update, record._asdict()).rowcount:
        connection.execute(documents.insert(), record._asdict())
    wanted = _without_the_erased(connection, finished)
    rows = {chunk.id: _row(record.key, chunk) for chunk in wanted}
    unchanged = _delete_stale(connection, record.key, rows)
    new = [chunk for chunk in wanted if chunk.id not in unchanged]
    if new:
        _insert(connection, new, rows, finished.mentions)
    note_change(connection)


def remove_documents(connection: Connection, keys: Sequence[bytes]) -> int:
    """Remove the documents and their words, and give how many there were."""
    count = 0
    for key in keys:
        delete = documents.delete().where(documents.c.key == key)
        count += connection.execute(delete).rowcount
    if count:
        set_state(connection, _HOLDS_DELETED_WORDS, True)
        note_change(connection)
    forget_deleted_words(connection)
    return count


def forget_deleted_words(connection: Connection) -> None:
    """Purge the full-text index, if this run or an interrupted one deleted a chunk."""
    if get_state(connection, _HOLDS_DELETED_WORDS):
        forget_deleted(connection)
        set_state(connection, _HOLDS_DELETED_WORDS, False)


def _without_the_erased(connection: Connection, finished: Finished) -> list[Chunk]:
    """The file may still name somebody who was erased."""
    erased: set[bytes] = set()
    column = erased_values.c.value_hash
    for hashes in in_batches(finished.mentions.values()):
        erased.update(connection.scalars(select(column).where(column.in_(hashes))))
    if not erased:
        return finished.chunks
    tokens = {token for token, hashed in finished.mentions.items() if hashed in erased}
    return [chunk for chunk in finished.chunks if tokens.isdisjoint(_tokens(chunk))]


def _delete_stale(
    connection: Connection, key: bytes, rows: dict[str, _Row]
) -> set[str]:
    """Delete the document's chunks that are not in `rows`. Give the others' ids."""
    unchanged = set()
    stale = []
    stored = connection.execute(select(chunks).where(chunks.c.document_key == key))
    for old in stored.mappings():
        row = rows.get(old["public_id"])
        if row and all(old[name] == value for name, value in row.items()):
            unchanged.add(old["public_id"])
        else:
            stale.append(old["id"])
    for ids in in_batches(stale):
        connection.execute(chunks.delete().where(chunks.c.id.in_(ids)))
        set_state(connection, _HOLDS_DELETED_WORDS, True)
    return unchanged


def _row(key: bytes, chunk: Chunk) -> _Row:
    searched = [chunk.text, stem(chunk.source)]
    searched += (str(chunk.metadata.get(name, "")) for name in _SEARCHED_METADATA)
    text_terms = terms("\n".join(searched))
    return {
        "document_key": key,
        "term_count": text_terms.count(" ") + 1,
        "heading_terms": terms(" ".join(chunk.headings)),
        "text_terms": text_terms,
        "public_id": chunk.id,
        "source": chunk.source,
        "headings": chunk.headings,
        "text": chunk.text,
        "metadata": chunk.metadata,
    }


def _insert(
    connection: Connection,
    new: Sequence[Chunk],
    rows: dict[str, _Row],
    hashes: dict[str, bytes],
) -> None:
    insert = chunks.insert().returning(chunks.c.public_id, chunks.c.id)
    added = connection.execute(insert, [rows[chunk.id] for chunk in new])
    ids = {row.public_id: row.id for row in added}
    facet_rows: list[_Row] = []
    mention_rows: list[_Row] = []
    for chunk in new:
        facet_rows += _facet_rows(chunk, ids[chunk.id])
        mention_rows += _mention_rows(chunk, ids[chunk.id], hashes)
    connection.execute(facets.insert(), facet_rows)
    if mention_rows:
        connection.execute(mentions.insert(), mention_rows)


def _facet_rows(chunk: Chunk, chunk_id: int) -> Iterator[_Row]:
    pairs = [("source", chunk.source)]
    for name, given in chunk.metadata.items():
        values = [given] if isinstance(given, str) else given
        pairs += ((name, value) for value in values if len(value) <= _LONGEST_FACET)
    for name, value in dict.fromkeys(pairs):
        yield {"chunk_id": chunk_id, "name": name, "value": value}


def _mention_rows(
    chunk: Chunk, chunk_id: int, hashes: dict[str, bytes]
) -> Iterator[_Row]:
    if not hashes:
        return
    for token in _tokens(chunk) & hashes.keys():
        yield {"chunk_id": chunk_id, "token": token, "value_hash": hashes[token]}


def _tokens(chunk: Chunk) -> set[str]:
    texts = [chunk.source, *chunk.headings, chunk.text, json.dumps(chunk.metadata)]
    return set(tokens.find("\n".join(texts)))
