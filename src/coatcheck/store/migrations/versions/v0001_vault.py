"""The keyring, the audit trail and the vault."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def _scope_id() -> sa.Column[str]:
    return sa.Column(
        "scope_id", sa.String, sa.ForeignKey("vault_scopes.id", ondelete="CASCADE"), nullable=False, index=True
    )


def upgrade() -> None:
    op.create_table(
        "keyring",
        sa.Column("name", sa.String, primary_key=True),
        sa.Column("wrapped", sa.LargeBinary, nullable=False),
    )
    op.create_table(
        "audit_events",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("at", sa.Double, nullable=False, index=True),
        sa.Column("caller", sa.String, nullable=False),
        sa.Column("action", sa.String, nullable=False),
        sa.Column("outcome", sa.String, nullable=False),
        sa.Column("counts", sa.JSON, nullable=False),
    )
    op.create_table(
        "vault_scopes",
        sa.Column("id", sa.String, primary_key=True),
        sa.Column("wrapped_key", sa.LargeBinary, nullable=False),
        sa.Column("days", sa.Double, nullable=False),
        sa.Column("expires_at", sa.Double, nullable=False, index=True),
    )
    op.create_table("vault_names", sa.Column("name_hash", sa.LargeBinary, primary_key=True), _scope_id())
    op.create_table(
        "vault_entries",
        sa.Column("id", sa.Integer, primary_key=True),
        _scope_id(),
        sa.Column("token", sa.String, nullable=False),
        sa.Column("value_hash", sa.LargeBinary, nullable=False, index=True),
        sa.Column("sealed", sa.LargeBinary, nullable=False),
        sqlite_autoincrement=True,
    )
