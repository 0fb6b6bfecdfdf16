"""Run by Alembic, on the connection that `database.migrate` has locked."""

from alembic import context

context.configure(connection=context.config.attributes["connection"], version_table="desk_version")
with context.begin_transaction():
    context.run_migrations()
