"""`factcrew serve`, `worker` and `token`. The desk itself is imported only when one of them runs."""

import argparse
from collections.abc import Mapping
from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING

from factcrew.desk.settings import DeskSettings

if TYPE_CHECKING:
    from factcrew.pipeline.options import Options

_SERVICE_LIMITS = {
    "--max-upload-mb": "refuse a draft and sources over N MB together",
    "--max-queue": "refuse a draft while N are waiting",
}
_WORKER_LIMITS = {
    "--runs": "drafts that each worker checks at once",
    "--drain-seconds": "after SIGTERM, time to finish runs before handing them back",
    "--lost-seconds": "take over the runs of a worker that has been silent this long",
}


def add_desk_options(commands: Mapping[str, argparse.ArgumentParser]) -> None:
    add = commands["serve"].add_argument
    add("--host", default=DeskSettings.host, help="default: %(default)s; beyond loopback, tokens are needed")
    add("--port", type=_port, default=DeskSettings.port, help="default: %(default)s; 0 picks a free one")
    add("--require-tokens", action="store_true", help="on loopback too, as behind a proxy")
    add("--no-worker", action="store_true", help="leave the checking to `factcrew worker`")
    add("--ask-google", action="store_true", help="let editors send a claim to Gemini for a second opinion")
    for name, limits in (("serve", _SERVICE_LIMITS | _WORKER_LIMITS), ("worker", _WORKER_LIMITS)):
        for flag, purpose in limits.items():
            default = getattr(DeskSettings, flag[2:].replace("-", "_"))
            commands[name].add_argument(
                flag, type=_positive, default=default, metavar="N", help=f"{purpose} (default: {default})"
            )
    commands["worker"].add_argument(
        "--probe-file", type=Path, metavar="FILE", help="touch this file every second, for a liveness probe"
    )
    actions = commands["token"].add_subparsers(dest="action", required=True, metavar="ACTION")
    actions.add_parser("add", help="print a new token, once").add_argument("name", help="whose it is")
    actions.add_parser("list", help="list the names that have a token")
    actions.add_parser("revoke", help="end a token's access at once").add_argument("name", help="whose it is")


def serve(arguments: argparse.Namespace, options: "Options") -> int:
    from factcrew.desk import server

    server.serve(options, _settings(arguments))
    return 0


def worker(arguments: argparse.Namespace, options: "Options") -> int:
    from factcrew.desk.worker import Worker

    Worker(options, _settings(arguments)).work()
    return 0


def token(arguments: argparse.Namespace) -> int:
    from factcrew.desk.store import tokens
    from factcrew.desk.store.database import open_database

    database = open_database()
    if arguments.action == "add":
        print(tokens.add(database, arguments.name))
    elif arguments.action == "revoke":
        tokens.revoke(database, arguments.name)
    else:
        for name, added in tokens.names(database).items():
            print(f"{name}\tadded {added:%Y-%m-%d}")
    database.dispose()
    return 0


def _settings(arguments: argparse.Namespace) -> DeskSettings:
    given = vars(arguments)
    return DeskSettings(
        **{field.name: given[field.name] for field in fields(DeskSettings) if field.name in given}
    )


def _positive(text: str) -> int:
    if not text.isdecimal() or not int(text):
        raise argparse.ArgumentTypeError(f"{text} is not a whole number of 1 or more")
    return int(text)


def _port(text: str) -> int:
    if not text.isdecimal() or int(text) > 65535:
        raise argparse.ArgumentTypeError(f"{text} is not a port; give a number from 0 to 65535")
    return int(text)
