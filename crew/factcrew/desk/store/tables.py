"""The stored schema. It is a released format: every change here needs a new file in migrations/versions."""

from datetime import datetime, timezone

import sqlalchemy as sa

metadata = sa.MetaData()


class Moment(sa.TypeDecorator[datetime]):
    """A time in UTC. SQLite forgets the zone."""

    impl = sa.DateTime(timezone=True)
    cache_ok = True

    def process_result_value(self, value: datetime | None, dialect: sa.Dialect) -> datetime | None:
        return value and (
            value.astimezone(timezone.utc) if value.tzinfo else value.replace(tzinfo=timezone.utc)
        )


def now() -> datetime:
    return datetime.now(timezone.utc)


def _run() -> sa.Column[str]:
    return sa.Column("run_id", sa.Text, sa.ForeignKey("desk_runs.id", ondelete="CASCADE"), primary_key=True)


def _finding() -> list[sa.schema.SchemaItem]:
    return [
        sa.Column("run_id", sa.Text, primary_key=True),
        sa.Column("finding_id", sa.Text, primary_key=True),
        sa.ForeignKeyConstraint(
            ["run_id", "finding_id"], ["desk_findings.run_id", "desk_findings.id"], ondelete="CASCADE"
        ),
    ]


runs = sa.Table(
    "desk_runs",
    metadata,
    sa.Column("id", sa.Text, primary_key=True),
    sa.Column("name", sa.Text, nullable=False),
    sa.Column("format", sa.Text, nullable=False),
    sa.Column("uses_collection", sa.Boolean, nullable=False),
    sa.Column("status", sa.Text, nullable=False, index=True),
    sa.Column("created_by", sa.Text, nullable=False),
    sa.Column("created_at", Moment, nullable=False, index=True),
    sa.Column("finished_at", Moment),
    sa.Column("cancelled_by", sa.Text),
    sa.Column("error", sa.Text),
    sa.Column("progress", sa.JSON, nullable=False),
    sa.Column("report", sa.JSON, nullable=False),  # without its findings
    sa.Column("revision", sa.Integer, nullable=False),
    sa.Column("ticket", sa.Text, nullable=False),  # the one queue entry that may start the run
    sa.Column("holder", sa.Text),  # the one attempt that may write to it
    sa.Column("crashes", sa.Integer, nullable=False),
    sa.Column("series", sa.Text, index=True),  # the id of its first version, if it is a later one
    sa.Column("version", sa.Integer, nullable=False, server_default="1"),
    sa.Column("superseded", sa.Boolean, nullable=False, server_default=sa.false()),
    sa.Column("basis", sa.Text),  # a digest of the collection and the services that its verdicts rest on
    sa.Column("former", sa.JSON),
    sa.Column("sign_off", sa.JSON),
    sa.Column("is_caught_up", sa.Boolean, nullable=False, server_default=sa.false()),  # see catching_up.py
)

files = sa.Table(
    "desk_files",
    metadata,
    _run(),
    sa.Column("position", sa.Integer, primary_key=True),  # 0 is the draft; the rest are sources
    sa.Column("name", sa.Text, nullable=False),
    sa.Column("layout", sa.Text),
    sa.Column("content", sa.LargeBinary, nullable=False),
)

findings = sa.Table(
    "desk_findings",
    metadata,
    _run(),
    sa.Column("id", sa.Text, primary_key=True),
    sa.Column("revision", sa.Integer, nullable=False),  # the run's, when this or its review last changed
    sa.Column("verdict", sa.Text, nullable=False),
    sa.Column("body", sa.JSON, nullable=False),
    sa.Column("decided_revision", sa.Integer, nullable=False, server_default="0"),
    sa.Column("undone_by", sa.Text),
    sa.Column("replaced", sa.JSON),
    sa.Column("standing", sa.JSON),
    sa.Column("selected_by", sa.Text),
    sa.Column("ticket", sa.Text, index=True),  # of selected words, while they wait for their verdict
    sa.Column("tries", sa.Integer, nullable=False, server_default="0"),
)

decisions = sa.Table(
    "desk_decisions",
    metadata,
    *_finding(),
    sa.Column("choice", sa.Text, nullable=False),
    sa.Column("text", sa.Text),
    sa.Column("span", sa.JSON),
    sa.Column("changes", sa.JSON),  # of a cut
    sa.Column("who", sa.Text, nullable=False),
    sa.Column("at", Moment, nullable=False),
)

feedback = sa.Table(
    "desk_feedback",
    metadata,
    *_finding(),
    sa.Column("target", sa.Text, primary_key=True),
    sa.Column("who", sa.Text, primary_key=True),
    sa.Column("thumb", sa.Text, nullable=False),
    sa.Column("right_verdict", sa.Text),
    sa.Column("note", sa.Text, nullable=False),
    sa.Column("at", Moment, nullable=False),
)

results = sa.Table(
    "desk_results",
    metadata,
    _run(),
    sa.Column("key", sa.Text, primary_key=True, index=True),
    sa.Column("expires_at", Moment, nullable=False, index=True),
    sa.Column("value", sa.LargeBinary, nullable=False),
)

copies = sa.Table(
    "desk_copies",
    metadata,
    sa.Column("digest", sa.Text, primary_key=True),
    sa.Column("content", sa.LargeBinary, nullable=False),
)

cited = sa.Table(
    "desk_cited",
    metadata,
    _run(),
    sa.Column("name", sa.Text, primary_key=True),
    sa.Column("digest", sa.Text, sa.ForeignKey("desk_copies.digest"), nullable=False, index=True),
)

workers = sa.Table(
    "desk_workers",
    metadata,
    sa.Column("id", sa.Text, primary_key=True),
    sa.Column("seen_at", Moment, nullable=False),
    sa.Column("crew", sa.JSON, nullable=False),
)

tokens = sa.Table(
    "desk_tokens",
    metadata,
    sa.Column("name", sa.Text, primary_key=True),
    sa.Column("digest", sa.Text, nullable=False, unique=True),
    sa.Column("created_at", Moment, nullable=False),
)
