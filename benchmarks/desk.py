"""The review desk under a newsroom's load, on loopback: real processes, PostgreSQL and a scripted model.

    uv run python benchmarks/desk.py

It starts its own PostgreSQL server, so that must be installed. It exits 1 if a finding is lost or doubled, or if
two workers take more than 0.6 of one's time.
"""

import argparse
import os
import re
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from statistics import median, quantiles
from typing import NamedTuple

import httpx
from httpx_sse import connect_sse

sys.path.pop(0)  # This file would hide the tests' `desk` folder.
sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from desk.harness import Postgres, Process, findings, submit
from servers.chat import OpenAIServer
from support import depots

SCALING_DRAFTS = 4
SCALING_CLAIMS = 8
SCALING_TARGET = 0.6


class Visit(NamedTuple):
    run: str
    cards: list[str]
    waited: float  # until a worker took the run
    first_card: float


def edit(client: httpx.Client, number: int, claims: int) -> Visit:
    """Uploads a draft whose figures no other has, and follows it to the end."""
    draft, facts = (
        re.sub(r"\d+", lambda figure: f"{number + 1}{figure[0]}", text)
        for text in depots(claims, wrong=range(0, claims, 5))
    )
    began = time.monotonic()
    run = submit(client, draft, facts)
    cards: list[str] = []
    waited = first_card = 0.0
    with connect_sse(client, "GET", f"{run}/events") as source:
        for event in source.iter_sse():
            if event.event == "finding":
                cards.append(event.json()["finding"]["id"])
                first_card = first_card or time.monotonic() - began
            elif event.event == "state" and event.json()["status"] == "running":
                waited = waited or time.monotonic() - began
    return Visit(run, cards, waited, first_card)


def crowd(client: httpx.Client, numbers: range, claims: int) -> tuple[list[Visit], float]:
    began = time.monotonic()
    with ThreadPoolExecutor(len(numbers)) as pool:
        visits = list(pool.map(lambda number: edit(client, number, claims), numbers))
    return visits, time.monotonic() - began


def probe(client: httpx.Client, run: str, goes_on: Callable[[list[float]], bool]) -> list[float]:
    """Milliseconds to read a finished run, again and again."""
    times: list[float] = []
    while goes_on(times):
        began = time.monotonic()
        client.get(run).raise_for_status()
        times.append(1000 * (time.monotonic() - began))
        time.sleep(0.1)
    return times


def p95(values: list[float]) -> float:
    return quantiles(values, n=20, method="inclusive")[-1]


def load(client: httpx.Client, model: OpenAIServer, editors: int, claims: int) -> bool:
    alone = edit(client, 900, claims)
    idle = probe(client, alone.run, lambda times: len(times) < 200)
    model.prompts.clear()
    with ThreadPoolExecutor(1) as pool:
        editing = pool.submit(crowd, client, range(editors), claims)
        busy = probe(client, alone.run, lambda times: not editing.done())
    visits, seconds = editing.result()
    expected = [f"c{number + 1}" for number in range(claims)]
    stored = [findings(client, visit.run) for visit in visits]
    verdicts = Counter(finding["verdict"] for own in stored for finding in own)
    is_exact = "unchecked" not in verdicts and all(
        [finding["id"] for finding in own] == expected and sorted(visit.cards) == sorted(expected)
        for visit, own in zip(visits, stored, strict=True)
    )
    firsts = [visit.first_card for visit in visits]
    print(f"{editors} editors with {claims} claims each: {seconds:.0f} s")
    print(
        f"  findings: {verdicts.total()} {dict(verdicts)}; each stored and streamed exactly once: {is_exact}"
    )
    print(f"  verdicts asked of the model: {len(model.asked('verdict'))}")
    print(f"  first card, alone: {alone.first_card:.1f} s")
    print(
        f"  first card, under load: best {min(firsts):.1f} s, median {median(firsts):.1f} s, p95 {p95(firsts):.1f} s"
    )
    print(
        f"  of which after leaving the queue: median {median(v.first_card - v.waited for v in visits):.1f} s"
    )
    print(
        f"  API p95: {p95(idle):.0f} ms idle, {p95(busy):.0f} ms under load, ratio {p95(busy) / p95(idle):.1f}"
    )
    return is_exact


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--editors", type=int, default=50)
    parser.add_argument("--claims", type=int, default=40)
    parser.add_argument("--latency", type=float, default=0.5, help="seconds a reply, under load")
    parser.add_argument(
        "--slow-latency", type=float, default=6, help="seconds a reply, when comparing workers"
    )
    arguments = parser.parse_args()
    print(f"{os.cpu_count()} cores; load average at the start {os.getloadavg()[0]:.1f}")
    with ExitStack() as stack:
        folder = stack.enter_context(tempfile.TemporaryDirectory())
        postgres, model = stack.enter_context(Postgres()), stack.enter_context(OpenAIServer())

        def start(processes: ExitStack, database: str, *command: object) -> Process:
            environment = model.environment | {"FACTCREW_DATABASE_URL": database}
            return processes.enter_context(Process(folder, *command, "--no-web", "--no-cache", **environment))

        with ExitStack() as processes:
            model.latency, database = arguments.latency, postgres.new_database()
            client = start(processes, database, "serve", "--port", 0, "--no-worker").client()
            for worker in [start(processes, database, "worker") for _ in range(2)]:
                worker.ready()
            is_exact = load(client, model, arguments.editors, arguments.claims)

        with ExitStack() as processes:
            model.latency, database = arguments.slow_latency, postgres.new_database()
            client = start(processes, database, "serve", "--port", 0, "--no-worker").client()
            seconds = []
            for first in (100, 200):
                start(processes, database, "worker", "--runs", 1).ready()
                seconds.append(crowd(client, range(first, first + SCALING_DRAFTS), SCALING_CLAIMS)[1])
    one, two = seconds
    print(f"{SCALING_DRAFTS} drafts of {SCALING_CLAIMS} claims, one run at a time in each worker")
    print(f"  one worker {one:.1f} s, two workers {two:.1f} s, ratio {two / one:.2f}")
    print(f"load average at the end {os.getloadavg()[0]:.1f}")
    return int(not is_exact or two / one > SCALING_TARGET)


if __name__ == "__main__":
    sys.exit(main())
