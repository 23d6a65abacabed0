"""The desk's tables. What people wrote is in `sealed`, under the key of its case; other columns are never personal."""

import time
from collections.abc import Collection
from typing import Any

from sqlalchemy import (
    JSON,
    Boolean,
    Column,
    Connection,
    Double,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    String,
    Table,
    select,
)

from coatcheck.desk import fulltext
from coatcheck.settings import Settings
from coatcheck.store import DAY, Store, metadata
from coatcheck.vault import destroy_scopes, scopes

SUGGESTION_DAYS, PROPOSAL_DAYS = 14, 90


def _belongs_to(name: str, target: str) -> Column[Any]:
    return Column(
        name,
        String if name == "scope_id" else Integer,
        ForeignKey(target, ondelete="CASCADE"),
        nullable=False,
        index=True,
    )


def _needed(kind: Any, *names: str) -> list[Column[Any]]:
    return [Column(name, kind, nullable=False) for name in names]


def _optional(kind: Any, *names: str) -> list[Column[Any]]:
    return [Column(name, kind) for name in names]


def _sealed(name: str, *columns: Any) -> Table:
    """Ids are never used twice, so a stale page or a slow worker cannot reach somebody else's row."""
    own = (
        Column("id", Integer, primary_key=True),
        _belongs_to("scope_id", "vault_scopes.id"),
        Column("sealed", LargeBinary, nullable=False),
    )
    return Table(name, metadata, *own, *columns, sqlite_autoincrement=True)


users = _sealed(
    "desk_users",
    Column("login_hash", LargeBinary, nullable=False, unique=True),
    *_needed(String, "role", "language"),
)
sessions = Table(
    "desk_sessions",
    metadata,
    Column("token_hash", LargeBinary, primary_key=True),
    _belongs_to("user_id", "desk_users.id"),
    Column("expires_at", Double, nullable=False),
)
attempts = Table(
    "desk_attempts",
    metadata,
    Column("key_hash", LargeBinary, nullable=False, index=True),
    Column("at", Double, nullable=False),
)

cases = _sealed(
    "desk_cases",
    Column("customer_hash", LargeBinary, index=True),
    *_needed(String, "status", "topic", "priority", "language", "channel", "alert"),
    *_needed(Double, "created_at", "updated_at", "due_at"),
    *_optional(Double, "first_reply_at"),
    Column("resolved_at", Double, index=True),
    Column("draft_at", Double, index=True),
    Column("assignee_id", Integer, ForeignKey("desk_users.id", ondelete="SET NULL")),
    *_needed(Integer, "revision", "reopened", "hidden_by_hand"),
    *_needed(Boolean, "is_triaged"),
    Index(
        "ix_desk_cases_worklist", "status", "due_at", "assignee_id", "topic", "priority"
    ),
    Index("ix_desk_cases_assignee", "assignee_id", "status", "due_at"),
    Index("ix_desk_cases_latest", "status", "updated_at"),
)
threads = Table(
    "desk_threads",
    metadata,
    Column("id", Integer, primary_key=True),
    _belongs_to("case_id", "desk_cases.id"),
    Column("channel", String, nullable=False),
    sqlite_autoincrement=True,
)
drafts = _sealed(
    "desk_drafts",
    _belongs_to("case_id", "desk_cases.id"),
    Column("at", Double, nullable=False, index=True),
    *_needed(Integer, "revision"),
    *_needed(String, "state", "model", "prompt_version"),
    *_needed(JSON, "sources", "counts"),
)
messages = _sealed(
    "desk_messages",
    _belongs_to("case_id", "desk_cases.id"),
    _belongs_to("thread_id", "desk_threads.id"),
    Column("at", Double, nullable=False),
    Column("state", String, nullable=False),
    *_needed(String, "direction", "kind", "linked_by", "outcome"),
    *_optional(Double, "lease_until", "distance"),
    *_optional(Integer, "author_id", "draft_id"),
    Index("ix_desk_messages_state", "state", "at"),
)
references = Table(
    "desk_references",
    metadata,
    Column("key_hash", LargeBinary, primary_key=True),
    Column(
        "message_id",
        Integer,
        ForeignKey("desk_messages.id", ondelete="CASCADE"),
        primary_key=True,
        index=True,
    ),
    Column("is_own", Boolean, nullable=False),
)
attachments = _sealed(
    "desk_attachments",
    _belongs_to("message_id", "desk_messages.id"),
    *_needed(Integer, "size"),
    *_needed(LargeBinary, "content"),
)
compositions = _sealed(
    "desk_compositions",
    _belongs_to("case_id", "desk_cases.id"),
    _belongs_to("user_id", "desk_users.id"),
)
quarantine = _sealed(
    "desk_quarantine",
    *_needed(Double, "at"),
    *_needed(String, "reason"),
    *_needed(Integer, "size"),
    *_needed(LargeBinary, "content"),
)
articles = _sealed(
    "desk_articles",
    Column("case_id", Integer, nullable=False, index=True),
    *_needed(Double, "at"),
    *_needed(String, "state", "topic"),
)
published = Table(
    "desk_published", metadata, Column("article_id", Integer, primary_key=True)
)
saved_replies = _sealed("desk_saved_replies")
secrets = _sealed(
    "desk_secrets", Column("name_hash", LargeBinary, nullable=False, unique=True)
)
ledger = Table(
    "desk_ledger",
    metadata,
    Column("identity_hash", LargeBinary, primary_key=True),
    Column("at", Double, nullable=False, index=True),
    Column(
        "message_id",
        Integer,
        ForeignKey("desk_messages.id", ondelete="SET NULL"),
        index=True,
    ),
    Column("mailbox", String),
    *_optional(Double, "uid_validity", "uid"),
)
state = Table(
    "desk_state",
    metadata,
    Column("name", String, primary_key=True),
    Column("value", JSON, nullable=False),
)


def _ago(days: float) -> float:
    return time.time() - days * DAY


def _purge_cases(connection: Connection, settings: Settings) -> int:
    """An open case has no `resolved_at`, so it never expires."""
    return destroy_scopes(
        connection,
        select(cases.c.scope_id).where(
            cases.c.resolved_at < _ago(settings.desk.case_days)
        ),
    )


def _purge_suggestions(connection: Connection, _settings: Settings) -> int:
    return connection.execute(
        messages.delete().where(
            messages.c.state == "suggested", messages.c.lease_until < time.time()
        )
    ).rowcount


def _purge_quarantine(connection: Connection, settings: Settings) -> int:
    return destroy_scopes(
        connection,
        select(quarantine.c.scope_id).where(
            quarantine.c.at < _ago(settings.desk.quarantine_days)
        ),
    )


def _purge_articles(connection: Connection, settings: Settings) -> int:
    is_stale = (articles.c.state == "proposed") & (articles.c.at < _ago(PROPOSAL_DAYS))
    return destroy_scopes(
        connection,
        select(articles.c.scope_id).where(
            is_stale | (articles.c.at < _ago(settings.desk.article_days))
        ),
    )


def _purge_ledger(connection: Connection, settings: Settings) -> int:
    return connection.execute(
        ledger.delete().where(ledger.c.at < _ago(settings.record_days))
    ).rowcount


def _purge_sessions(connection: Connection, _settings: Settings) -> int:
    return connection.execute(
        sessions.delete().where(sessions.c.expires_at < time.time())
    ).rowcount


def _purge_attempts(connection: Connection, _settings: Settings) -> int:
    return connection.execute(attempts.delete().where(attempts.c.at < _ago(1))).rowcount


def _after_erasure(gate: Any, edited: Collection[str]) -> None:
    from coatcheck.desk.upkeep import (
        mend_indexes,  # needs the `desk` extra, which a desk with cases has
    )

    mend_indexes(gate, edited)


_WITH_CASE = "with its case"
STORES = (
    Store(
        users,
        "operators' names and password hashes, encrypted",
        True,
        "until an admin removes the user",
        parent=scopes,
    ),
    Store(
        sessions, "keyed hashes of sign-in cookies", False, "12 hours", _purge_sessions
    ),
    Store(attempts, "keyed hashes of failed sign-ins", False, "1 day", _purge_attempts),
    Store(
        cases,
        "customer and subject, encrypted",
        True,
        "{desk.case_days:g} days after it is resolved",
        _purge_cases,
        parent=scopes,
        after_erasure=_after_erasure,
    ),
    Store(threads, "the channel of each thread", False, _WITH_CASE, parent=cases),
    Store(
        messages,
        "mail, chat, transcripts and notes, encrypted; an index of keyed hashes",
        True,
        _WITH_CASE,
        _purge_suggestions,
        parent=scopes,
        companions=fulltext.TABLES,
        copied_with=(fulltext.INDEX,),
        compact=fulltext.compact,
    ),
    Store(
        references,
        "keyed hashes of message and thread ids",
        False,
        _WITH_CASE,
        parent=messages,
    ),
    Store(attachments, "files, encrypted", True, _WITH_CASE, parent=scopes),
    Store(
        drafts,
        "evidence, prompts and drafts, masked and encrypted",
        True,
        _WITH_CASE,
        parent=scopes,
    ),
    Store(compositions, "unsent replies, encrypted", True, _WITH_CASE, parent=scopes),
    Store(
        quarantine,
        "unreadable mail, encrypted",
        True,
        "{desk.quarantine_days:g} days",
        _purge_quarantine,
        parent=scopes,
    ),
    Store(
        articles,
        "articles made from cases, encrypted",
        True,
        "{desk.article_days:g} days; 90 unless approved",
        _purge_articles,
        parent=scopes,
        after_erasure=_after_erasure,
    ),
    Store(
        published,
        "which articles are in the knowledge index",
        False,
        "with its article",
        after_erasure=_after_erasure,
    ),
    Store(
        saved_replies,
        "the team's saved replies, encrypted",
        True,
        "until deleted",
        parent=scopes,
    ),
    Store(
        secrets,
        "the mailbox's latest refresh token, encrypted",
        False,
        "until replaced",
        parent=scopes,
    ),
    Store(
        ledger,
        "keyed hashes of mail already seen; outlives erasure",
        False,
        "{record_days:g} days",
        _purge_ledger,
    ),
    Store(state, "where the poller stands", False, "as long as the installation"),
)
