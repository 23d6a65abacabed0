"""The knowledge index."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"

_ADD = (
    "INSERT INTO knowledge_words(rowid, heading_terms, text_terms) VALUES (new.id, new.heading_terms, new.text_terms)"
)
_REMOVE = (
    "INSERT INTO knowledge_words(knowledge_words, rowid, heading_terms, text_terms) "
    "VALUES ('delete', old.id, old.heading_terms, old.text_terms)"
)
_SQLITE_FULL_TEXT = (
    "CREATE VIRTUAL TABLE knowledge_words USING fts5"
    "(heading_terms, text_terms, content=knowledge_chunks, content_rowid=id, tokenize=ascii)",
    "CREATE VIRTUAL TABLE knowledge_word_counts USING fts5vocab(knowledge_words, row)",
    f"CREATE TRIGGER knowledge_chunk_added AFTER INSERT ON knowledge_chunks BEGIN {_ADD}; END",
    f"CREATE TRIGGER knowledge_chunk_removed AFTER DELETE ON knowledge_chunks BEGIN {_REMOVE}; END",
    f"CREATE TRIGGER knowledge_chunk_changed AFTER UPDATE OF heading_terms, text_terms ON knowledge_chunks "
    f"BEGIN {_REMOVE}; {_ADD}; END",
)


def _chunk_id() -> sa.Column[int]:
    return sa.Column("chunk_id", sa.Integer, sa.ForeignKey("knowledge_chunks.id", ondelete="CASCADE"), primary_key=True)


def upgrade() -> None:
    op.create_table(
        "knowledge_state",
        sa.Column("name", sa.String, primary_key=True),
        sa.Column("value", sa.JSON, nullable=False),
    )
    op.create_table(
        "knowledge_documents",
        sa.Column("key", sa.LargeBinary, primary_key=True),
        sa.Column("folder", sa.LargeBinary, index=True),
        sa.Column("stamp", sa.LargeBinary, nullable=False),
        sa.Column("outline", sa.LargeBinary, nullable=False),
        sa.Column("left_out", sa.JSON, nullable=False),
    )
    op.create_table(
        "knowledge_chunks",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column(
            "document_key",
            sa.LargeBinary,
            sa.ForeignKey("knowledge_documents.key", ondelete="CASCADE"),
            nullable=False,
            index=True,
        ),
        sa.Column("term_count", sa.Integer, nullable=False, index=True),
        sa.Column("heading_terms", sa.Text, nullable=False),
        sa.Column("text_terms", sa.Text, nullable=False),
        sa.Column("public_id", sa.String, nullable=False),
        sa.Column("source", sa.Text, nullable=False),
        sa.Column("headings", sa.JSON, nullable=False),
        sa.Column("text", sa.Text, nullable=False),
        sa.Column("metadata", sa.JSON, nullable=False),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "knowledge_mentions",
        _chunk_id(),
        sa.Column("token", sa.String, primary_key=True),
        sa.Column("value_hash", sa.LargeBinary, nullable=False, index=True),
    )
    op.create_table(
        "knowledge_facets",
        _chunk_id(),
        sa.Column("name", sa.String, primary_key=True),
        sa.Column("value", sa.String, primary_key=True),
    )
    op.create_index("ix_knowledge_facets_name_value", "knowledge_facets", ["name", "value", "chunk_id"])
    op.create_table("knowledge_vectors", _chunk_id(), sa.Column("vector", sa.LargeBinary, nullable=False))
    if op.get_bind().dialect.name == "sqlite":
        for statement in _SQLITE_FULL_TEXT:
            op.execute(statement)
