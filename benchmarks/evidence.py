"""How often a chat judge is shown the deciding words, with local extraction and research, and in how large a prompt.

    uv run benchmarks/evidence.py CASES...

The judge is a loopback server that calls everything unverifiable, so no key is needed.
"""

import os
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from factcrew.config.loading import copy_config
from factcrew.evaluation.cases import score_cases
from factcrew.pipeline.options import Options
from servers.chat import OpenAIServer


def main(cases: list[Path]) -> None:
    with OpenAIServer() as server, tempfile.TemporaryDirectory() as folder:
        os.environ.update(server.environment)
        server.mind.verdict = lambda prompt: {"verdict": "unverifiable"}
        copy_config(Path(folder))
        agents = Path(folder, "agents.yaml")
        for role in ("role: Claim Extraction Specialist", "role: Evidence Search Researcher"):
            agents.write_text(agents.read_text("utf-8").replace(role, f"{role}\n  llm: local"), "utf-8")
        scores = score_cases(cases, Options(config_dir=Path(folder), cache=False), lambda event: None)
    for case in dict.fromkeys(item.place for item in scores.items):
        known = [item.evidence_shown for item in scores.items if item.place == case]
        print(f"{case}: {known.count(True)} of {len(known) - known.count(None)}")
    characters = sum(len(prompt.text) for prompt in server.prompts) / scores.claims
    print(
        f"evidence shown {scores.figures['evidence_shown']:.3f}, in {characters:,.0f} prompt characters a claim"
    )


if __name__ == "__main__":
    main([Path(case) for case in sys.argv[1:]])
