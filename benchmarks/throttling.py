"""A draft of 30 claims against chat stand-ins that take 10 or 30 requests a minute, in real time.

    uv run benchmarks/throttling.py [PER_MINUTE ...]

Each way of counting meets each way of stating the wait. The runs mostly sleep, so they go side by side, each with a
model name and a limit of its own; both rates take ten minutes in all. The least time is that from the first request to the
last for a client that knows the limit, has every request ready and is answered at once. Ours is the whole check's.
"""

import os
import re
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import product
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

import factcrew
from factcrew.config.loading import copy_config
from servers import limits
from servers.chat import GeminiServer, Mind, OpenAIServer
from support import depots

CLAIMS, LATENCY, STAGGER, TARGET = 30, 0.5, 4.0, 1.3
COUNTING = {
    "sliding window": limits.SlidingWindow,
    "the same, refusals count": partial(limits.SlidingWindow, counts_refused=True),
    "fixed window": limits.FixedWindow,
    "token bucket": limits.TokenBucket,
}
WAITS = {"header": limits.in_header, "body": limits.in_retry_info, "absent": limits.unexplained}
DRAFT, SOURCE = depots(CLAIMS, wrong=range(0, CLAIMS, 10))


class Hasty(Mind):
    """Its first answer on each claim is cut off. At one claim a call, the draft then needs over 60 calls."""

    def verdicts(self, prompt):
        return super().verdicts(prompt) if "could not be used" in prompt.text else '{"verdicts": ['


def by_model(server, rules: dict) -> None:
    """Gives each model name its own limit, as providers do."""
    handle = server.handle

    def limited(request):
        name = re.search(r"run-[\d-]+", request.json.get("model") or request.path)[0]
        return limits.limited(handle, *rules[name])(request) if name in rules else handle(request)

    server.handle = limited


def run(model: str, sources: str, after: float = 0.0) -> tuple[factcrew.Report, float]:
    time.sleep(after)
    started = time.monotonic()
    return factcrew.check_text(DRAFT, sources=sources, model=model, web=False), time.monotonic() - started


def measure(per_minute: int, sources: str) -> bool:
    rules, runs, is_met = {}, [], True
    with OpenAIServer(LATENCY) as openai, GeminiServer(LATENCY) as gemini, ThreadPoolExecutor(12) as pool:
        os.environ.update(gemini.environment | openai.environment)
        for server in (openai, gemini):
            server.mind = Hasty()
            by_model(server, rules)
        run("gemini/run-0", sources)  # Imports the client, and loads the local models.
        free, seconds = run("run-0", sources)
        print(f"{per_minute} a minute; with no limit {free.usage.model_calls} calls in {seconds:.0f} s")
        for at, (counting, wait) in enumerate(product(COUNTING, WAITS)):
            name, limit = f"run-{per_minute}-{at}", COUNTING[counting](per_minute)
            rules[name] = limit, WAITS[wait]
            model = f"gemini/{name}" if wait == "body" else name
            runs.append((counting, wait, limit, pool.submit(run, model, sources, at * STAGGER)))
        for counting, wait, limit, future in runs:
            report, seconds = future.result()
            calls, unchecked = report.usage.model_calls, report.counts().get("unchecked", 0)
            least = limit.least(calls)
            is_met &= report.counts() == free.counts() and not unchecked and seconds <= TARGET * least
            print(
                f"  {counting:25}wait {wait:7}{calls:4} calls {limit.refused:4} refused {unchecked:2} unchecked "
                f"{seconds:4.0f} s against {least:3.0f} s: {seconds / least:.2f}",
                flush=True,
            )
    return is_met


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.environ["FACTCREW_HOME"] = str(Path(folder, "home"))
        os.environ["FACTCREW_CONFIG_DIR"] = folder
        copy_config(Path(folder))
        settings = Path(folder, "settings.yaml")
        settings.write_text(
            settings.read_text("utf-8").replace("claims_per_call: 6", "claims_per_call: 1"), "utf-8"
        )
        Path(folder, "facts.md").write_text(SOURCE)
        met = [measure(int(rate), str(Path(folder, "facts.md"))) for rate in sys.argv[1:] or (10, 30)]
    sys.exit(0 if all(met) else f"a run lost a verdict, or took over {TARGET} times the least")
