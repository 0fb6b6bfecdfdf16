"""Scores the web path end to end, beside the same engine reading the same sources as files.

    uv run benchmarks/web_path.py CASES... [--among FOLDER] [--only WAY] [--model NAME] [-o FILE]

Each case's sources become the pages of one site on loopback, in their own formats, and so do those of every case
below `--among`. A stand-in for Serper ranks all these pages by BM25, knowing nothing of cases or labels.
No other site is read. FACTCREW_CONFIG_DIR names other YAML.
"""

import argparse
import json
import mimetypes
import os
import re
import shutil
import sqlite3
import sys
import tempfile
import threading
from contextlib import ExitStack, closing
from dataclasses import replace
from pathlib import Path
from urllib.parse import quote

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from factcrew.config.loading import copy_config, load_config
from factcrew.documents import read_document
from factcrew.evaluation.cases import score_cases
from factcrew.evaluation.scores import Scores, score
from factcrew.pipeline.options import Options
from factcrew.schema import Usage
from servers.base import Reply
from servers.serper import SerperServer
from servers.site import SiteServer

WAYS = ("files", "web")
FIGURES = ("caught", "false_alarms", "false_passes", "confirmed", "evidence_shown")


class SearchEngine:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._pages = sqlite3.connect(":memory:", check_same_thread=False)
        self._pages.execute(
            "CREATE VIRTUAL TABLE pages USING fts5 (url UNINDEXED, title, body, tokenize = porter)"
        )

    def add(self, url: str, file: Path) -> None:
        page = read_document(file)
        body = "\n".join(block.text for block in page.blocks)
        self._pages.execute("INSERT INTO pages VALUES (?, ?, ?)", (url, page.title or file.name, body))

    def __call__(self, query: str) -> list[dict[str, str]]:
        words = " OR ".join(f'"{word}"' for word in re.findall(r"\w+", query)) or '""'
        ranked = "SELECT url, title FROM pages WHERE pages MATCH ? ORDER BY bm25(pages), body"
        with self._lock:
            return [{"link": url, "title": title} for url, title in self._pages.execute(ranked, (words,))]

    def close(self) -> None:
        self._pages.close()


def cases_in(folders: list[Path]) -> list[Path]:
    return sorted({path.parent.resolve() for folder in folders for path in folder.rglob("expected.json")})


def publish(cases: list[Path], stack: ExitStack) -> None:
    """Starts the sites and the search, and points the environment at them."""
    engine, hosts = stack.enter_context(closing(SearchEngine())), []
    for case in cases:
        site = stack.enter_context(SiteServer())
        hosts.append(site.host)
        for file in sorted(filter(Path.is_file, (case / "sources").rglob("*"))):
            kind = mimetypes.guess_type(file)[0] or "application/octet-stream"
            path = quote(f"/{file.relative_to(case / 'sources').as_posix()}")
            engine.add(site.add(path, Reply(body=file.read_bytes(), headers={"Content-Type": kind})), file)
    os.environ.update(
        stack.enter_context(SerperServer(engine)).environment,
        FACTCREW_ALLOW_HOSTS=",".join(hosts),
        FACTCREW_SEARCH="serper",
        FIRECRAWL_API_KEY="",
        FIRECRAWL_API_URL="",
        no_proxy=f"127.0.0.1,{os.environ.get('no_proxy') or os.environ.get('NO_PROXY', '')}",
    )


def loopback_config(stack: ExitStack) -> Path:
    folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
    shutil.copytree(load_config().folder, folder, dirs_exist_ok=True)
    copy_config(folder)
    settings = folder / "settings.yaml"
    settings.write_text(
        settings.read_text("utf-8").replace("allow_only: []", "allow_only: [127.0.0.1]"), "utf-8"
    )
    return folder


def row(name: str, way: str, scores: Scores) -> str:
    figures = "".join(f"{scores.figures.get(figure, float('nan')):>16.2f}" for figure in FIGURES)
    unchecked = sum(item.given == "unchecked" for item in scores.items)
    return (
        f"{name:<26}{way:<6}{figures}{unchecked:>11}{scores.usage.searches:>10}{scores.usage.seconds:>9.0f}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="+", type=Path)
    parser.add_argument("--among", action="append", type=Path, default=[], help="cases that only add pages")
    parser.add_argument("--only", choices=WAYS, help="so that whoever answers a relay sees one way alone")
    parser.add_argument("--model", default="local")
    parser.add_argument("-o", "--output", type=Path, help="a file for every labelled statement's verdicts")
    arguments = parser.parse_args()
    if not (cases := cases_in(arguments.cases)):
        parser.error("there is no case in these folders; a case has document.md, sources/ and expected.json")
    scored: dict[str, list[Scores]] = {way: [] for way in WAYS if arguments.only in (None, way)}
    print(f"{'':<32}{''.join(f'{figure:>16}' for figure in FIGURES)}  unchecked  searches  seconds")
    with ExitStack() as stack:
        publish(cases_in([*cases, *arguments.among]), stack)
        options = Options(config_dir=loopback_config(stack), model=arguments.model, cache=False)
        for case in cases:
            for way, results in scored.items():
                chosen = replace(options, web=way == "web")
                results.append(score_cases([case], chosen, lambda event: None, own_sources=way == "files"))
                print(row(case.name, way, results[-1]), flush=True)
    items = {way: [item for one in results for item in one.items] for way, results in scored.items()}
    for way, results in scored.items():
        usage = Usage.total([one.usage for one in results])
        print(row(f"all {len(items[way])} labels", way, score("", items[way], usage, coarse=False)))
    if arguments.output:
        dumped = {way: [item.model_dump() for item in own] for way, own in items.items()}
        arguments.output.write_text(json.dumps(dumped, indent=1), "utf-8")


if __name__ == "__main__":
    main()
