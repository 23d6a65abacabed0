"""The desk's tables. What people wrote is in `sealed`, under the key of its case; other columns are never personal."""

import time
from collections.abc import Collection
from typing import Any

from sqlalchemy import (
    Connection,
    select,
)

from coatcheck.desk import fulltext
from coatcheck.desk.schema import (
    PROPOSAL_DAYS,
    articles,
    attachments,
    attempts,
    cases,
    compositions,
    drafts,
    ledger,
    messages,
    published,
    quarantine,
    references,
    saved_replies,
    secrets,
    sessions,
    state,
    threads,
    users,
)
from coatcheck.settings import Settings
from coatcheck.store import DAY, Store
from coatcheck.vault import destroy_scopes, scopes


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
    from coatcheck.desk.reindexing import mend_indexes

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
