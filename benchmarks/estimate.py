"""`check --estimate` beside what checks of the same drafts really use, with a scripted model.

    uv run benchmarks/estimate.py CASES...

A case is a folder with document.md and sources/. Each of the estimate's three figures is compared with a model that
answers as that figure assumes, so this measures the estimate's arithmetic and not its guess about real models.
Tokens are counted at four bytes of the request each. With --web, a stand-in search offers pages that settle nothing.
"""

import os
import sys
import tempfile
import zlib
from contextlib import ExitStack
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

import factcrew
from factcrew.inference import Embedder
from factcrew.inference.pins import EMBEDDING_MODEL
from factcrew.inference.sentences import phrases
from factcrew.pipeline.estimate import estimate
from factcrew.pipeline.inputs import file_input
from factcrew.pipeline.options import Options
from servers.chat import Mind, OpenAIServer, ToolCall
from servers.serper import SerperServer
from servers.site import SiteServer

EMBEDDER = Embedder(EMBEDDING_MODEL)


class Scripted(Mind):
    """Leaves a share of the claims open at the first grading and at the second, and takes so many steps with tools."""

    def __init__(self, first: float, second: float, steps: int, *, divides: bool) -> None:
        self.shares, self.steps, self.divides = (first, first * second), steps, divides
        self.graded = set()

    def claims(self, prompt):
        if not self.divides:
            return super().claims(prompt)
        found = [
            {"sentence": number, "quote": quote, "claim": quote}
            for number, text in prompt.numbered("sentences")
            for quote in (text[start:end] for start, end in phrases(text, EMBEDDER))
        ]
        return {"claims": found}

    def plan(self, prompt):
        claims = prompt.numbered("claims")
        return {"searches": [{"claim": n, "queries": [text, f"source of {text}"]} for n, text in claims]}

    def grade(self, prompt):
        grades, passages = [], sorted({number for number, _ in prompt.passages})
        for number, claim in prompt.numbered("claims"):
            is_open = zlib.crc32(claim.encode()) % 1000 / 1000 < self.shares[claim in self.graded]
            self.graded.add(claim)
            useful = [passages[(number - 1) % len(passages)]]
            queries = [f"more on {claim}"] * is_open
            grades.append({"claim": number, "passages": useful, "settled": not is_open, "queries": queries})
        return {"grades": grades}

    def investigate(self, prompt):
        step = len(prompt.tool_results)
        tool = "search_web" if "search_web" in prompt.tools and step % 2 else "search_sources"
        query = f"{prompt.inside('claim')} {step}"
        return ToolCall(tool, {"query": query}) if step + 1 < self.steps else "Nothing more."

    def verdict(self, prompt):
        return {"verdict": "unverifiable", "reasoning": "Scripted."}


MINDS = {
    "low": lambda: Scripted(0, 0, 0, divides=False),
    "expected": lambda: Scripted(0.1, 0.3, 2, divides=True),
    "high": lambda: Scripted(1, 1, 9, divides=True),
}


def main(cases: list[Path], web: bool) -> None:
    with ExitStack() as stack:
        os.environ["FACTCREW_HOME"] = stack.enter_context(tempfile.TemporaryDirectory())
        server, site = stack.enter_context(OpenAIServer()), stack.enter_context(SiteServer())
        page = site.add(
            "/page", "<h1>Rope</h1>" + "<p>Rope is made of twisted fibres, and is sold by length.</p>" * 9
        )
        search = stack.enter_context(SerperServer([page]))
        os.environ.update(server.environment | site.environment | search.environment)
        print(f"{'estimated / real':36}{'claims':>16}{'calls':>16}{'prompt tokens':>24}{'searches':>16}")
        for case in cases:
            draft, sources = case / "document.md", str(case / "sources")
            guess = estimate(Options(sources=(sources,), web=web), [file_input(draft)])
            for name, mind in MINDS.items():
                server.mind, server.requests = mind(), []
                # Under a name of its own, no reply is taken from the cache; the rankings are.
                report = factcrew.check(draft, sources=sources, web=web, model=name)
                real = {
                    "claims": len(report.findings),
                    "model_calls": len(server.requests),
                    "prompt_tokens": sum(len(request.body) for request in server.requests) // 4,
                    "searches": report.usage.searches,
                }
                pairs = ((getattr(getattr(guess, what), name), count) for what, count in real.items())
                cells = (f"{ours:,} / {count:,} {ours / (count or 1):.2f}" for ours, count in pairs)
                print(f"{case.name:26}{name:10}" + "{:>16}{:>16}{:>24}{:>16}".format(*cells), flush=True)


if __name__ == "__main__":
    main([Path(case) for case in sys.argv[1:] if case != "--web"], "--web" in sys.argv)
