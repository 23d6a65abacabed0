"""What each stored response holds, and keyed hashes of restored values."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    op.add_column("vault_names", sa.Column("owner_hash", sa.LargeBinary))
    op.add_column("vault_names", sa.Column("parent_hash", sa.LargeBinary))
    op.add_column("vault_names", sa.Column("history_hash", sa.LargeBinary))
    op.add_column("vault_names", sa.Column("tokens", sa.JSON))
    op.add_column("vault_names", sa.Column("hides_names", sa.Boolean))
    op.create_index("ix_vault_names_history_hash", "vault_names", ["history_hash"])
    op.drop_index("ix_vault_entries_scope_id", "vault_entries")
    op.create_index("ix_vault_entries_scope_id", "vault_entries", ["scope_id", "id"])
    if op.get_bind().dialect.name == "postgresql":
        _add_restored_values()  # SQLite keeps this table in a file of its own


def _add_restored_values() -> None:
    name = "restored_values"
    op.create_table(
        name,
        sa.Column("digest", sa.BigInteger, primary_key=True, autoincrement=False),
        sa.Column("probe", sa.BigInteger, nullable=False),
        sa.Column("shift", sa.Integer, nullable=False),
        sa.Column("length", sa.Integer, nullable=False),
        sa.Column("label", sa.String, nullable=False),
        sa.Column("value_hash", sa.LargeBinary, nullable=False, index=True),
        sa.Column("expires_at", sa.Double, nullable=False, index=True),
    )
    op.create_index("ix_restored_values_probe", name, ["probe", "shift", "length"])
