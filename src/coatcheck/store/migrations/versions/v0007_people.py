"""People, the person of each case and message, and the receipts of erasures.

Who wrote what is sealed, so the desk fills these in once the keys are at hand.
"""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"

_WITH_A_PERSON = ("desk_cases", "desk_messages", "desk_quarantine", "desk_articles")


def upgrade() -> None:
    op.add_column("erasures", sa.Column("receipt", sa.JSON))
    _add_people()
    for name in _WITH_A_PERSON:
        op.add_column(name, sa.Column("person_id", sa.Integer))
        op.create_index(f"ix_{name}_person_id", name, ["person_id"])
    op.create_table(
        "desk_draft_people",
        sa.Column("draft_id", sa.Integer, _cascade("desk_drafts"), primary_key=True),
        sa.Column("person_id", sa.Integer, primary_key=True, index=True),
    )
    op.execute(
        "INSERT INTO desk_state (name, value) SELECT 'upgrade to people', '{}' "
        "WHERE EXISTS (SELECT 1 FROM desk_cases) "
        "OR EXISTS (SELECT 1 FROM desk_quarantine) "
        "OR EXISTS (SELECT 1 FROM desk_articles)"
    )


def _cascade(table: str) -> sa.ForeignKey:
    return sa.ForeignKey(f"{table}.id", ondelete="CASCADE")


def _add_people() -> None:
    op.create_table(
        "people",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column(
            "scope_id", sa.String, _cascade("vault_scopes"), nullable=False, index=True
        ),
        sa.Column("sealed", sa.LargeBinary, nullable=False),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "identities",
        sa.Column("value_hash", sa.LargeBinary, primary_key=True),
        sa.Column(
            "person_id", sa.Integer, _cascade("people"), primary_key=True, index=True
        ),
        sa.Column("role", sa.String, nullable=False),
    )
