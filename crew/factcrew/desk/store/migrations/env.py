"""Run by Alembic, on the connection that `database.migrate` has locked."""

from alembic import context

from factcrew.desk.store.database import VERSION_TABLE

context.configure(connection=context.config.attributes["connection"], version_table=VERSION_TABLE)
with context.begin_transaction():
    context.run_migrations()
