"""The audit trail's chain, consents and the record of erasures."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.add_column("audit_events", sa.Column("target", sa.String, nullable=False, server_default=""))
    op.add_column("audit_events", sa.Column("link", sa.LargeBinary))
    op.create_table(
        "audit_anchor", *(sa.Column(name, sa.LargeBinary, nullable=False) for name in ("first", "last", "seal"))
    )
    op.create_table(
        "consents",
        sa.Column("value_hash", sa.LargeBinary, primary_key=True),
        sa.Column("purpose", sa.String, primary_key=True),
        sa.Column("granted", sa.Boolean, nullable=False),
        sa.Column("at", sa.Double, nullable=False),
    )
    op.create_table(
        "erasures",
        sa.Column("id", sa.String, primary_key=True),
        sa.Column("at", sa.Double, nullable=False),
        sa.Column("locker_id", sa.String),
        sa.Column("plan", sa.LargeBinary),
    )
    op.create_table(
        "erased_values",
        sa.Column("erasure_id", sa.String, sa.ForeignKey("erasures.id", ondelete="CASCADE"), primary_key=True),
        sa.Column("value_hash", sa.LargeBinary, primary_key=True, index=True),
    )
