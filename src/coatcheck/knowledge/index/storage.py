"""Writing a document's chunks. Mentions, facets, vectors and full-text entries go when their chunk does."""

import json
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from sqlalchemy import Connection, select

from coatcheck.gate.tokens import TOKEN
from coatcheck.knowledge import fulltext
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
_DESCRIBING = ("keywords", "tags")  # searched like text, as the words of the path are


class Record(NamedTuple):
    """A row of `knowledge_documents`."""

    key: bytes
    folder: bytes | None
    stamp: bytes
    outline: bytes = b""
    left_out: Sequence[int] = ()


def store(connection: Connection, record: Record, finished: Finished) -> None:
    """Chunks that did not change keep their rows, and so their vectors."""
    if not connection.execute(
        documents.update().where(documents.c.key == record.key), record._asdict()
    ).rowcount:
        connection.execute(documents.insert(), record._asdict())
    new = {
        chunk.id: (chunk, _row(record.key, chunk))
        for chunk in _without_the_erased(connection, finished)
    }
    stale = []
    for old in connection.execute(
        select(chunks).where(chunks.c.document_key == record.key)
    ).mappings():
        if old["public_id"] in new and all(
            old[name] == value for name, value in new[old["public_id"]][1].items()
        ):
            del new[old["public_id"]]
        else:
            stale.append(old["id"])
    for ids in in_batches(stale):
        connection.execute(chunks.delete().where(chunks.c.id.in_(ids)))
        set_state(connection, "holds_deleted_words", True)
    if new:
        _insert(connection, list(new.values()), finished.mentions)
    note_change(connection)


def _without_the_erased(connection: Connection, finished: Finished) -> list[Chunk]:
    """The file may still name somebody who was erased."""
    erased = set[bytes]()
    for hashes in in_batches(finished.mentions.values()):
        is_mentioned = erased_values.c.value_hash.in_(hashes)
        erased.update(
            connection.scalars(select(erased_values.c.value_hash).where(is_mentioned))
        )
    tokens = {
        token for token, value_hash in finished.mentions.items() if value_hash in erased
    }
    return [
        chunk for chunk in finished.chunks if not (tokens and tokens & _tokens(chunk))
    ]


def delete(connection: Connection, keys: Sequence[bytes]) -> int:
    count = sum(
        connection.execute(documents.delete().where(documents.c.key == key)).rowcount
        for key in keys
    )
    if count:
        set_state(connection, "holds_deleted_words", True)
        note_change(connection)
    return count


def forget_deleted_words(connection: Connection) -> None:
    """The note outlives an interrupted run, so the next one does it."""
    if get_state(connection, "holds_deleted_words"):
        fulltext.forget_deleted(connection)
        set_state(connection, "holds_deleted_words", False)


def _row(key: bytes, chunk: Chunk) -> dict[str, Any]:
    about = [
        stem(chunk.source),
        *(str(chunk.metadata.get(name, "")) for name in _DESCRIBING),
    ]
    text_terms = terms("\n".join([chunk.text, *about]))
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
    new: Sequence[tuple[Chunk, dict[str, Any]]],
    hashes: dict[str, bytes],
) -> None:
    added = connection.execute(
        chunks.insert().returning(chunks.c.public_id, chunks.c.id),
        [row for _, row in new],
    )
    ids = {row.public_id: row.id for row in added}
    connection.execute(
        facets.insert(),
        [
            {"chunk_id": ids[chunk.id], "name": name, "value": value}
            for chunk, _ in new
            for name, value in _facets(chunk)
        ],
    )
    mentioned = [
        {"chunk_id": ids[chunk.id], "token": token, "value_hash": hashes[token]}
        for chunk, _ in (new if hashes else ())
        for token in _tokens(chunk) & hashes.keys()
    ]
    if mentioned:
        connection.execute(mentions.insert(), mentioned)


def _tokens(chunk: Chunk) -> set[str]:
    return set(
        TOKEN.findall(
            "\n".join(
                [chunk.source, *chunk.headings, chunk.text, json.dumps(chunk.metadata)]
            )
        )
    )


def _facets(chunk: Chunk) -> Iterator[tuple[str, str]]:
    yield "source", chunk.source
    for name, given in chunk.metadata.items():
        values = dict.fromkeys([given] if isinstance(given, str) else given)
        yield from (
            (name, value)
            for value in values
            if len(value) <= _LONGEST_FACET
            and (name, value) != ("source", chunk.source)
        )
