"""Named access tokens. They are 256 random bits, so a plain SHA-256 is all that their storage needs."""

import hashlib
import secrets
from datetime import datetime

import sqlalchemy as sa

from factcrew.desk.store.tables import now, tokens
from factcrew.errors import InputError

_LONGEST_NAME = 64


def add(database: sa.Engine, name: str) -> str:
    name = name.strip()
    if not (0 < len(name) <= _LONGEST_NAME and name.isprintable()):
        raise InputError(f"{name!r} cannot name a token; use 1 to {_LONGEST_NAME} printable characters")
    token = f"fc_{secrets.token_urlsafe(32)}"
    try:
        with database.begin() as connection:
            connection.execute(tokens.insert().values(name=name, digest=digest(token), created_at=now()))
    except sa.exc.IntegrityError:
        raise InputError(f"{name} has a token already; revoke it first, or choose another name") from None
    return token


def revoke(database: sa.Engine, name: str) -> None:
    with database.begin() as connection:
        if not connection.execute(tokens.delete().where(tokens.c.name == name.strip())).rowcount:
            raise InputError(f"{name} has no token; `factcrew token list` shows who has")


def names(database: sa.Engine) -> dict[str, datetime]:
    with database.connect() as connection:
        return {row.name: row.created_at for row in connection.execute(tokens.select().order_by("name"))}


def owner(database: sa.Engine, token: str) -> str | None:
    with database.connect() as connection:
        row = connection.execute(tokens.select().filter_by(digest=digest(token))).first()
    return str(row.name) if row else None


def digests(database: sa.Engine) -> set[str]:
    with database.connect() as connection:
        return set(connection.scalars(sa.select(tokens.c.digest)))


def digest(token: str) -> str:
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()
