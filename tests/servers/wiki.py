"""MediaWiki's API: a small imitation, and the real thing from Debian's `mediawiki` package."""

import os
import re
import secrets
import shutil
import socket
import subprocess
import tempfile
import time
from html import escape
from pathlib import Path

from servers.base import Reply, Server

MEDIAWIKI = Path("/usr/share/mediawiki")


class WikiServer(Server):
    """`pages` maps a title to HTML or plain text. As in the real search, every word must match."""

    def __init__(self, pages=None):
        super().__init__()
        self.pages = dict(pages or {})

    @property
    def environment(self):
        return {"FACTCREW_WIKI_URL": f"{self.url}/w/api.php"}

    @property
    def queries(self):
        return [request.query["srsearch"] for request in self.requests if "srsearch" in request.query]

    def handle(self, request):
        asked = request.query
        if request.path != "/w/api.php":
            return Reply(404, "Not found")
        if asked["action"] == "parse":
            return Reply(body=self._parse(asked.get("page", "").replace("_", " ")))
        answer = {}
        if asked.get("meta") == "siteinfo":
            answer["general"] = {"server": self.url, "articlepath": "/wiki/$1"}
        if asked.get("srwhat") == "title":
            return Reply(body={"error": {"code": "search-title-disabled", "info": "Not on CirrusSearch."}})
        if asked.get("list") == "search":
            answer["search"] = self._search(asked["srsearch"])[: int(asked.get("srlimit", 10))]
        return Reply(body={"batchcomplete": True, "query": answer})

    def _search(self, query):
        texts = {title: re.sub(r"<[^>]*>", " ", page) for title, page in self.pages.items()}
        return [
            {"ns": 0, "title": title, "snippet": f'<span class="searchmatch">{escape(text[:150])}</span>'}
            for title, text in texts.items()
            if _words(query) <= _words(f"{title} {text}")
        ]

    def _parse(self, title):
        if title not in self.pages:
            return {"error": {"code": "missingtitle", "info": "There is no such page."}}
        page = self.pages[title]
        body = page if page.startswith("<") else f"<p>{escape(page)}</p>"
        return {"parse": {"title": title, "text": f'<div class="mw-parser-output">{body}</div>'}}


def _words(text):
    return set(re.findall(r"\w+", text.lower()))


class RealWiki:
    """A new wiki on SQLite in a temporary folder, served by PHP on loopback. `pages` maps titles to wikitext."""

    INSTALL = "apt-get install --no-install-recommends mediawiki php-cli php-sqlite3"

    def __init__(self, pages=None):
        self._pages = pages or {}
        self._php = None

    @staticmethod
    def is_installed():
        return bool(shutil.which("php")) and (MEDIAWIKI / "api.php").exists()

    @property
    def environment(self):
        return {"FACTCREW_WIKI_URL": f"{self.url}/api.php"}

    def add(self, title, wikitext):
        self._maintain("edit.php", title, text=wikitext)

    def __enter__(self):
        self._folder = Path(tempfile.mkdtemp(prefix="mediawiki-"))
        self._settings = self._folder / "LocalSettings.php"
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        self.url = f"http://127.0.0.1:{self.port}"
        try:
            self._install()
            for title, wikitext in self._pages.items():
                self.add(title, wikitext)
            self._serve()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        if self._php:
            self._php.terminate()
            self._php.wait()
        shutil.rmtree(self._folder)

    def _install(self):
        self._maintain(
            "install.php",
            "--dbtype=sqlite",
            f"--dbpath={self._folder}",
            f"--confpath={self._folder}",
            f"--server={self.url}",
            "--scriptpath=",
            f"--pass={secrets.token_hex(16)}",
            "Test wiki",
            "Admin",
        )
        with self._settings.open("a") as settings:
            settings.write(f"\n$wgCacheDirectory = '{self._folder}/cache';\n$wgPingback = false;\n")
            settings.write("wfLoadExtension( 'Cite' );\n")

    def _maintain(self, script, *arguments, text=""):
        done = subprocess.run(
            ["php", MEDIAWIKI / "maintenance" / script, *arguments],
            input=text,
            env=self._variables(),
            capture_output=True,
            text=True,
            timeout=120,
        )
        assert done.returncode == 0, done.stdout + done.stderr

    def _variables(self):
        return {**os.environ, "MW_CONFIG_FILE": str(self._settings)}

    def _serve(self):
        self._php = subprocess.Popen(
            ["php", "-S", f"127.0.0.1:{self.port}", "-t", MEDIAWIKI],
            env=self._variables(),
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        for _ in range(200):
            assert self._php.poll() is None, "PHP's server stopped"
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", self.port)) == 0:
                    return
            time.sleep(0.05)
        raise TimeoutError("PHP's server did not start")
