"""Versions, sign-off, selected words and copies of cited sources.

It only adds, and each new column has a default, so a process of the first schema can finish what it is doing.
"""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "2"
down_revision = "1"


def upgrade() -> None:
    columns: dict[str, list[sa.Column[Any]]] = {
        "desk_runs": [
            *(sa.Column(name, sa.Text) for name in ("series", "basis")),
            *(sa.Column(name, sa.JSON) for name in ("sign_off", "former")),
            sa.Column("version", sa.Integer, nullable=False, server_default="1"),
            sa.Column("superseded", sa.Boolean, nullable=False, server_default=sa.false()),
            sa.Column("is_caught_up", sa.Boolean, nullable=False, server_default=sa.false()),
        ],
        "desk_findings": [
            *(sa.Column(name, sa.Text) for name in ("undone_by", "selected_by", "ticket")),
            *(sa.Column(name, sa.JSON) for name in ("replaced", "standing")),
            sa.Column("decided_revision", sa.Integer, nullable=False, server_default="0"),
            sa.Column("tries", sa.Integer, nullable=False, server_default="0"),
        ],
        "desk_decisions": [sa.Column(name, sa.JSON) for name in ("span", "changes")],
    }
    for table, own in columns.items():
        for column in own:
            op.add_column(table, column)
    op.create_index("ix_desk_runs_series", "desk_runs", ["series"])
    op.create_index("ix_desk_findings_ticket", "desk_findings", ["ticket"])
    op.create_table(
        "desk_copies",
        sa.Column("digest", sa.Text, primary_key=True),
        sa.Column("content", sa.LargeBinary, nullable=False),
    )
    op.create_table(
        "desk_cited",
        sa.Column("run_id", sa.Text, sa.ForeignKey("desk_runs.id", ondelete="CASCADE"), primary_key=True),
        sa.Column("name", sa.Text, primary_key=True),
        sa.Column("digest", sa.Text, sa.ForeignKey("desk_copies.digest"), nullable=False),
    )
    op.create_index("ix_desk_cited_digest", "desk_cited", ["digest"])
