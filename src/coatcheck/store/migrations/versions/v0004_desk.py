"""The support desk."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.create_table(
        "desk_attempts",
        sa.Column("key_hash", sa.LargeBinary(), nullable=False),
        sa.Column("at", sa.Double(), nullable=False),
    )
    op.create_index("ix_desk_attempts_key_hash", "desk_attempts", ["key_hash"])
    op.create_table(
        "desk_published", sa.Column("article_id", sa.Integer(), nullable=False), sa.PrimaryKeyConstraint("article_id")
    )
    op.create_table(
        "desk_state",
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("value", sa.JSON(), nullable=False),
        sa.PrimaryKeyConstraint("name"),
    )
    op.create_table(
        "desk_articles",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("scope_id", sa.String(), nullable=False),
        sa.Column("sealed", sa.LargeBinary(), nullable=False),
        sa.Column("case_id", sa.Integer(), nullable=False),
        sa.Column("at", sa.Double(), nullable=False),
        sa.Column("state", sa.String(), nullable=False),
        sa.Column("topic", sa.String(), nullable=False),
        sa.ForeignKeyConstraint(["scope_id"], ["vault_scopes.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_desk_articles_case_id", "desk_articles", ["case_id"])
    op.create_index("ix_desk_articles_scope_id", "desk_articles", ["scope_id"])
    op.create_table(
        "desk_quarantine",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("scope_id", sa.String(), nullable=False),
        sa.Column("sealed", sa.LargeBinary(), nullable=False),
        sa.Column("at", sa.Double(), nullable=False),
        sa.Column("reason", sa.String(), nullable=False),
        sa.Column("size", sa.Integer(), nullable=False),
        sa.Column("content", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(["scope_id"], ["vault_scopes.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_desk_quarantine_scope_id", "desk_quarantine", ["scope_id"])
    op.create_table(
        "desk_saved_replies",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("scope_id", sa.String(), nullable=False),
        sa.Column("sealed", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(["scope_id"], ["vault_scopes.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_desk_saved_replies_scope_id", "desk_saved_replies", ["scope_id"])
    op.create_table(
        "desk_secrets",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("scope_id", sa.String(), nullable=False),
        sa.Column("sealed", sa.LargeBinary(), nullable=False),
        sa.Column("name_hash", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(["scope_id"], ["vault_scopes.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id"),
        sa.UniqueConstraint("name_hash"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_desk_secrets_scope_id", "desk_secrets", ["scope_id"])
    op.create_table(
        "desk_users",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("scope_id", sa.String(), nullable=False),
        sa.Column("sealed", sa.LargeBinary(), nullable=False),
        sa.Column("login_hash", sa.LargeBinary(), nullable=False),
        sa.Column("role", sa.String(), nullable=False),
        sa.Column("language", sa.String(), nullable=False),
        sa.ForeignKeyConstraint(["scope_id"], ["vault_scopes.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id"),
        sa.UniqueConstraint("login_hash"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_desk_users_scope_id", "desk_users", ["scope_id"])
    op.create_table(
        "desk_cases",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("scope_id", sa.String(), nullable=False),
        sa.Column("sealed", sa.LargeBinary(), nullable=False),
        sa.Column("customer_hash", sa.LargeBinary()),
        sa.Column("status", sa.String(), nullable=False),
        sa.Column("topic", sa.String(), nullable=False),
        sa.Column("priority", sa.String(), nullable=False),
        sa.Column("language", sa.String(), nullable=False),
        sa.Column("channel", sa.String(), nullable=False),
        sa.Column("alert", sa.String(), nullable=False),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.Column("updated_at", sa.Double(), nullable=False),
        sa.Column("due_at", sa.Double(), nullable=False),
        sa.Column("first_reply_at", sa.Double()),
        sa.Column("resolved_at", sa.Double()),
        sa.Column("draft_at", sa.Double()),
        sa.Column("assignee_id", sa.Integer()),
        sa.Column("revision", sa.Integer(), nullable=False),
        sa.Column("reopened", sa.Integer(), nullable=False),
        sa.Column("hidden_by_hand", sa.Integer(), nullable=False),
        sa.Column("is_triaged", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(["assignee_id"], ["desk_users.id"], ondelete="SET NULL"),
        sa.ForeignKeyConstraint(["scope_id"], ["vault_scopes.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_desk_cases_assignee", "desk_cases", ["assignee_id", "status", "due_at"])
    op.create_index("ix_desk_cases_customer_hash", "desk_cases", ["customer_hash"])
    op.create_index("ix_desk_cases_draft_at", "desk_cases", ["draft_at"])
    op.create_index("ix_desk_cases_latest", "desk_cases", ["status", "updated_at"])
    op.create_index("ix_desk_cases_resolved_at", "desk_cases", ["resolved_at"])
    op.create_index("ix_desk_cases_scope_id", "desk_cases", ["scope_id"])
    op.create_index("ix_desk_cases_worklist", "desk_cases", ["status", "due_at", "assignee_id", "topic", "priority"])
    op.create_table(
        "desk_sessions",
        sa.Column("token_hash", sa.LargeBinary(), nullable=False),
        sa.Column("user_id", sa.Integer(), nullable=False),
        sa.Column("expires_at", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(["user_id"], ["desk_users.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("token_hash"),
    )
    op.create_index("ix_desk_sessions_user_id", "desk_sessions", ["user_id"])
    op.create_table(
        "desk_compositions",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("scope_id", sa.String(), nullable=False),
        sa.Column("sealed", sa.LargeBinary(), nullable=False),
        sa.Column("case_id", sa.Integer(), nullable=False),
        sa.Column("user_id", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(["case_id"], ["desk_cases.id"], ondelete="CASCADE"),
        sa.ForeignKeyConstraint(["scope_id"], ["vault_scopes.id"], ondelete="CASCADE"),
        sa.ForeignKeyConstraint(["user_id"], ["desk_users.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_desk_compositions_case_id", "desk_compositions", ["case_id"])
    op.create_index("ix_desk_compositions_scope_id", "desk_compositions", ["scope_id"])
    op.create_index("ix_desk_compositions_user_id", "desk_compositions", ["user_id"])
    op.create_table(
        "desk_drafts",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("scope_id", sa.String(), nullable=False),
        sa.Column("sealed", sa.LargeBinary(), nullable=False),
        sa.Column("case_id", sa.Integer(), nullable=False),
        sa.Column("at", sa.Double(), nullable=False),
        sa.Column("revision", sa.Integer(), nullable=False),
        sa.Column("state", sa.String(), nullable=False),
        sa.Column("model", sa.String(), nullable=False),
        sa.Column("prompt_version", sa.String(), nullable=False),
        sa.Column("sources", sa.JSON(), nullable=False),
        sa.Column("counts", sa.JSON(), nullable=False),
        sa.ForeignKeyConstraint(["case_id"], ["desk_cases.id"], ondelete="CASCADE"),
        sa.ForeignKeyConstraint(["scope_id"], ["vault_scopes.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_desk_drafts_at", "desk_drafts", ["at"])
    op.create_index("ix_desk_drafts_case_id", "desk_drafts", ["case_id"])
    op.create_index("ix_desk_drafts_scope_id", "desk_drafts", ["scope_id"])
    op.create_table(
        "desk_threads",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("case_id", sa.Integer(), nullable=False),
        sa.Column("channel", sa.String(), nullable=False),
        sa.ForeignKeyConstraint(["case_id"], ["desk_cases.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_desk_threads_case_id", "desk_threads", ["case_id"])
    op.create_table(
        "desk_messages",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("scope_id", sa.String(), nullable=False),
        sa.Column("sealed", sa.LargeBinary(), nullable=False),
        sa.Column("case_id", sa.Integer(), nullable=False),
        sa.Column("thread_id", sa.Integer(), nullable=False),
        sa.Column("at", sa.Double(), nullable=False),
        sa.Column("state", sa.String(), nullable=False),
        sa.Column("direction", sa.String(), nullable=False),
        sa.Column("kind", sa.String(), nullable=False),
        sa.Column("linked_by", sa.String(), nullable=False),
        sa.Column("outcome", sa.String(), nullable=False),
        sa.Column("lease_until", sa.Double()),
        sa.Column("distance", sa.Double()),
        sa.Column("author_id", sa.Integer()),
        sa.Column("draft_id", sa.Integer()),
        sa.ForeignKeyConstraint(["case_id"], ["desk_cases.id"], ondelete="CASCADE"),
        sa.ForeignKeyConstraint(["scope_id"], ["vault_scopes.id"], ondelete="CASCADE"),
        sa.ForeignKeyConstraint(["thread_id"], ["desk_threads.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_desk_messages_case_id", "desk_messages", ["case_id"])
    op.create_index("ix_desk_messages_scope_id", "desk_messages", ["scope_id"])
    op.create_index("ix_desk_messages_state", "desk_messages", ["state", "at"])
    op.create_index("ix_desk_messages_thread_id", "desk_messages", ["thread_id"])
    op.create_table(
        "desk_attachments",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("scope_id", sa.String(), nullable=False),
        sa.Column("sealed", sa.LargeBinary(), nullable=False),
        sa.Column("message_id", sa.Integer(), nullable=False),
        sa.Column("size", sa.Integer(), nullable=False),
        sa.Column("content", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(["message_id"], ["desk_messages.id"], ondelete="CASCADE"),
        sa.ForeignKeyConstraint(["scope_id"], ["vault_scopes.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_desk_attachments_message_id", "desk_attachments", ["message_id"])
    op.create_index("ix_desk_attachments_scope_id", "desk_attachments", ["scope_id"])
    op.create_table(
        "desk_ledger",
        sa.Column("identity_hash", sa.LargeBinary(), nullable=False),
        sa.Column("at", sa.Double(), nullable=False),
        sa.Column("message_id", sa.Integer()),
        sa.Column("mailbox", sa.String()),
        sa.Column("uid_validity", sa.Double()),
        sa.Column("uid", sa.Double()),
        sa.ForeignKeyConstraint(["message_id"], ["desk_messages.id"], ondelete="SET NULL"),
        sa.PrimaryKeyConstraint("identity_hash"),
    )
    op.create_index("ix_desk_ledger_at", "desk_ledger", ["at"])
    op.create_index("ix_desk_ledger_message_id", "desk_ledger", ["message_id"])
    op.create_table(
        "desk_references",
        sa.Column("key_hash", sa.LargeBinary(), nullable=False),
        sa.Column("message_id", sa.Integer(), nullable=False),
        sa.Column("is_own", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(["message_id"], ["desk_messages.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("key_hash", "message_id"),
    )
    op.create_index("ix_desk_references_message_id", "desk_references", ["message_id"])
    if op.get_bind().dialect.name == "sqlite":
        op.execute("CREATE VIRTUAL TABLE desk_search USING fts5(terms, detail=none, columnsize=0)")
        op.execute(
            "CREATE TRIGGER desk_search_follows AFTER DELETE ON desk_messages "
            "BEGIN DELETE FROM desk_search WHERE rowid = old.id; END"
        )
