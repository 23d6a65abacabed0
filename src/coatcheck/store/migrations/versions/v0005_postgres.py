"""PostgreSQL's own columns and indexes, and a copy of the erasure journal for other replicas."""

import sqlalchemy as sa
from alembic import op

from coatcheck.errors import SetupError

revision = "0005"
down_revision = "0004"

_POSTGRES = (
    "ALTER TABLE knowledge_vectors ALTER vector TYPE vector USING NULL",
    "CREATE TABLE knowledge_words (rowid integer PRIMARY KEY REFERENCES knowledge_chunks ON DELETE CASCADE, "
    "terms tsvector NOT NULL)",
    "CREATE INDEX ON knowledge_words USING gin (terms)",
    # Written out, since PostgreSQL's own parser would split our terms again.
    "CREATE FUNCTION knowledge_terms(terms text) RETURNS tsvector LANGUAGE sql IMMUTABLE AS $$ "
    "SELECT coalesce(string_agg(quote_literal(term) || ':' || least(place, 16383), ' '), '')::tsvector "
    "FROM unnest(string_to_array(terms, ' ')) WITH ORDINALITY AS each(term, place) WHERE term <> '' $$",
    "CREATE FUNCTION knowledge_chunk_added() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN "
    "INSERT INTO knowledge_words VALUES "
    "(new.id, setweight(knowledge_terms(new.heading_terms), 'B') || knowledge_terms(new.text_terms)) "
    "ON CONFLICT (rowid) DO UPDATE SET terms = excluded.terms; RETURN NULL; END $$",
    "CREATE TRIGGER knowledge_chunk_added AFTER INSERT OR UPDATE OF heading_terms, text_terms ON knowledge_chunks "
    "FOR EACH ROW EXECUTE FUNCTION knowledge_chunk_added()",
    "CREATE TABLE desk_search (rowid integer PRIMARY KEY REFERENCES desk_messages ON DELETE CASCADE, "
    "terms text NOT NULL)",
    "CREATE INDEX ON desk_search USING gin (string_to_array(terms, ' '))",
    *(f"ALTER TABLE {name} ALTER id TYPE bigint" for name in ("audit_events", "vault_entries")),
    *(f"ALTER SEQUENCE {name}_id_seq AS bigint" for name in ("audit_events", "vault_entries")),
)


def upgrade() -> None:
    op.add_column("erasures", sa.Column("journal_line", sa.LargeBinary))
    if op.get_bind().dialect.name != "postgresql":
        return
    try:
        op.execute("CREATE EXTENSION IF NOT EXISTS vector")
    except (sa.exc.ProgrammingError, sa.exc.NotSupportedError):
        raise SetupError(
            "The database lacks pgvector. Install it on the server, and run CREATE EXTENSION vector there as a "
            "superuser."
        ) from None
    for statement in _POSTGRES:
        op.execute(statement)
