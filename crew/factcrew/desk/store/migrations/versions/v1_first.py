"""The first schema."""

from datetime import datetime

import sqlalchemy as sa
from alembic import op

revision = "1"
down_revision = None


def _text(*names: str) -> list[sa.Column[str]]:
    return [sa.Column(name, sa.Text, nullable=False) for name in names]


def _moment(name: str) -> sa.Column[datetime]:
    return sa.Column(name, sa.DateTime(timezone=True), nullable=False)


def _of_run() -> sa.ForeignKeyConstraint:
    return sa.ForeignKeyConstraint(["run_id"], ["desk_runs.id"], ondelete="CASCADE")


def _of_finding() -> sa.ForeignKeyConstraint:
    return sa.ForeignKeyConstraint(
        ["run_id", "finding_id"], ["desk_findings.run_id", "desk_findings.id"], ondelete="CASCADE"
    )


def upgrade() -> None:
    op.create_table(
        "desk_runs",
        *_text("id", "name", "format", "status", "created_by", "ticket"),
        sa.Column("uses_collection", sa.Boolean, nullable=False),
        _moment("created_at"),
        sa.Column("finished_at", sa.DateTime(timezone=True)),
        sa.Column("cancelled_by", sa.Text),
        sa.Column("error", sa.Text),
        sa.Column("holder", sa.Text),
        sa.Column("revision", sa.Integer, nullable=False),
        sa.Column("crashes", sa.Integer, nullable=False),
        sa.Column("progress", sa.JSON, nullable=False),
        sa.Column("report", sa.JSON, nullable=False),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index("ix_desk_runs_status", "desk_runs", ["status"])
    op.create_index("ix_desk_runs_created_at", "desk_runs", ["created_at"])
    op.create_table(
        "desk_files",
        *_text("run_id", "name"),
        sa.Column("position", sa.Integer, nullable=False),
        sa.Column("layout", sa.Text),
        sa.Column("content", sa.LargeBinary, nullable=False),
        sa.PrimaryKeyConstraint("run_id", "position"),
        _of_run(),
    )
    op.create_table(
        "desk_findings",
        *_text("run_id", "id", "verdict"),
        sa.Column("revision", sa.Integer, nullable=False),
        sa.Column("body", sa.JSON, nullable=False),
        sa.PrimaryKeyConstraint("run_id", "id"),
        _of_run(),
    )
    op.create_table(
        "desk_decisions",
        *_text("run_id", "finding_id", "choice", "who"),
        sa.Column("text", sa.Text),
        _moment("at"),
        sa.PrimaryKeyConstraint("run_id", "finding_id"),
        _of_finding(),
    )
    op.create_table(
        "desk_feedback",
        *_text("run_id", "finding_id", "target", "who", "thumb", "note"),
        sa.Column("right_verdict", sa.Text),
        _moment("at"),
        sa.PrimaryKeyConstraint("run_id", "finding_id", "target", "who"),
        _of_finding(),
    )
    op.create_table(
        "desk_results",
        *_text("run_id", "key"),
        _moment("expires_at"),
        sa.Column("value", sa.LargeBinary, nullable=False),
        sa.PrimaryKeyConstraint("run_id", "key"),
        _of_run(),
    )
    op.create_index("ix_desk_results_key", "desk_results", ["key"])
    op.create_index("ix_desk_results_expires_at", "desk_results", ["expires_at"])
    op.create_table(
        "desk_workers",
        *_text("id"),
        _moment("seen_at"),
        sa.Column("crew", sa.JSON, nullable=False),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_table(
        "desk_tokens",
        *_text("name", "digest"),
        _moment("created_at"),
        sa.PrimaryKeyConstraint("name"),
        sa.UniqueConstraint("digest"),
    )
