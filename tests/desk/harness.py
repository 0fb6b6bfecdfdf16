"""Real processes for the desk's tests and its benchmark: PostgreSQL, `serve` and `worker`."""

import os
import re
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import threading
from collections import Counter
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.parse import urlsplit
from uuid import uuid4

import httpx
import psycopg
import sqlalchemy as sa

from servers.chat import Mind
from support import PATIENCE, depots, until


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def find_initdb():
    """Debian keeps the server's programs off PATH."""
    found = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    return found and Path(found).resolve()


class Postgres:
    """A server of its own, in a temporary folder. Without `fsync`, a busy disk cannot stall its commits."""

    def __init__(self, *, fsync=True):
        self._fsync = fsync

    def __enter__(self):
        self._folder = tempfile.mkdtemp(prefix="factcrew-postgres-")
        self._port = free_port()
        # PostgreSQL refuses to run as root.
        self._user = "nobody" if hasattr(os, "geteuid") and os.geteuid() == 0 else None
        if self._user:
            shutil.chown(self._folder, self._user)
        self._run("initdb", "--no-sync", "--auth=trust", "--username=desk", "--encoding=UTF8", "--no-locale")
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self._folder)

    def start(self):
        options = f"-p {self._port} -c listen_addresses=127.0.0.1 -c unix_socket_directories="
        self._run("pg_ctl", "start", "--wait", "--log=log", "-o", f"{options} -c fsync={self._fsync}")

    def stop(self):
        self._run("pg_ctl", "stop", "--wait", "--mode=fast")

    def new_database(self):
        server, name = f"postgresql://desk@127.0.0.1:{self._port}", f"desk_{uuid4().hex}"
        with psycopg.connect(f"{server}/postgres", autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return f"{server}/{name}"

    def _run(self, program, *arguments):
        command = [find_initdb().with_name(program), "-D", f"{self._folder}/data", *arguments]
        subprocess.run(command, user=self._user, cwd=self._folder, check=True, stdout=subprocess.DEVNULL)


@contextmanager
def pooled(url):
    """The same database through a PgBouncer of its own, which lends a connection for one transaction at a time."""
    direct, port = urlsplit(url), free_port()
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o755)
        Path(folder, "pgbouncer.ini").write_text(
            f"[databases]\n* = host=127.0.0.1 port={direct.port} user=desk\n[pgbouncer]\nlisten_addr=127.0.0.1\n"
            f"listen_port={port}\nunix_socket_dir=\nauth_type=any\npool_mode=transaction\n"
        )
        command = [find_pgbouncer(), "--quiet", "pgbouncer.ini"]
        with subprocess.Popen(command, cwd=folder, user="nobody" if os.geteuid() == 0 else None) as bouncer:
            try:
                until(lambda: _listens(port))
                yield f"postgresql://desk@127.0.0.1:{port}{direct.path}"
            finally:
                bouncer.kill()


def find_pgbouncer():
    return shutil.which("pgbouncer") or shutil.which("pgbouncer", path="/usr/sbin")


def _listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


class Process:
    """A factcrew command with a FACTCREW_HOME of its own, as on another machine."""

    def __init__(self, folder, *arguments, **environment):
        self._log = Path(tempfile.mkdtemp(dir=folder), "log")
        environment = os.environ | {"FACTCREW_HOME": str(self._log.parent)} | environment
        command = [Path(sys.executable).with_name("factcrew"), *map(str, arguments)]
        with self._log.open("wb") as log:
            self.popen = subprocess.Popen(
                command, stdout=log, stderr=log, env=environment, cwd=folder, start_new_session=True
            )

    @property
    def log(self):
        return self._log.read_text()

    def says(self, pattern):
        until(lambda: re.search(pattern, self.log) or self.popen.poll() is not None)
        found = re.search(pattern, self.log)
        assert found, self.log
        return found

    def ready(self):
        self.says("is taking runs")
        return self

    def client(self, **options):
        url = self.says(r"is at (http\S+)")[1]
        return httpx.Client(base_url=url, timeout=PATIENCE, trust_env=False, **options)

    def signal(self, number):
        self.popen.send_signal(number)

    def status(self):
        return self.popen.wait(PATIENCE)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self.popen.pid, signal.SIGKILL)
        self.popen.wait()


@contextmanager
def held_after(model, verdicts):
    """The scripted model rules on this many of the first depots, and on the rest when the block ends."""
    first, released = (
        [fact.split()[1] for fact in depots(verdicts)[0].splitlines() if fact],
        threading.Event(),
    )

    def verdict(prompt):
        if not any(name in prompt.inside("claim") for name in first):
            released.wait()
        return Mind().verdict(prompt)

    model.mind.verdict = verdict
    try:
        yield
    finally:
        released.set()


def write_first_version(url):
    """Fills a database as the first release wrote it. The dumps are of that format: never regenerate them."""
    old = sa.create_engine(url.replace("postgresql:", "postgresql+psycopg:"))
    dump = Path(__file__).with_name(f"version_1.{old.dialect.name}.sql").read_text()
    with old.begin() as connection:
        driver = connection.connection.driver_connection
        driver.executescript(dump) if old.dialect.name == "sqlite" else driver.execute(dump)
    old.dispose()
    return url


def upload(client, draft, sources=(), name="draft.md", **form):
    """`sources` is one text, or pairs of name and content."""
    sources = [("facts.md", sources)] if isinstance(sources, str) else sources
    files = [("document", (name, draft)), *(("sources", source) for source in sources)]
    return client.post("/api/runs", files=files, data=form)


def submit(client, *arguments, **form):
    """Gives the run's address."""
    response = upload(client, *arguments, **form)
    assert response.status_code == 202, response.text
    return f"/api/runs/{response.json()['id']}"


def decide(client, run, finding, choice, text=None, **more):
    return client.put(f"{run}/findings/{finding}/decision", json={"choice": choice, "text": text, **more})


def rate(client, run, finding, target, **rating):
    return client.put(f"{run}/findings/{finding}/feedback/{target}", json=rating)


def judged(model):
    return Counter(claim for prompt in model.asked("verdict") for claim in prompt.claims)


def findings(client, run):
    return client.get(run).json()["report"]["documents"][0]["findings"]


def ended(client, run):
    until(lambda: client.get(run).json()["status"] in ("done", "failed"))
    return client.get(run).json()
