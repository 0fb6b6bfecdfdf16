"""factcrew against the plain baseline on case folders, as whole processes with result caches off.

    uv run benchmarks/speed.py PYTHON_WITH_TORCH CASE...

It also gives the baseline's accuracy, and the pairs that a rerun scores after one figure is edited.
"""

import json
import os
import re
import sys
import tempfile
from pathlib import Path

from measure import check, measure

from factcrew.evaluation.scores import Item, score
from factcrew.schema import Usage


def baseline_items(case: Path, findings: list[dict[str, int | str]]) -> list[Item]:
    text = (case / "document.md").read_text(encoding="utf-8")
    items = []
    for entry in json.loads((case / "expected.json").read_text(encoding="utf-8")):
        at = text.index(entry["quote"])
        given = next((one["verdict"] for one in findings if one["start"] <= at < one["end"]), "not_a_claim")
        items.append(Item(place=case.name, text=entry["quote"], expected=entry["verdict"], given=given))
    return items


def rerun_share(case: Path) -> float:
    with tempfile.TemporaryDirectory() as home:
        os.environ["FACTCREW_HOME"] = home
        draft, text = Path(home, "draft.md"), (case / "document.md").read_text(encoding="utf-8")
        pairs = []
        for version in (
            text,
            re.sub(r"(?m)^([^#|\n]*? )(\d)", lambda m: f"{m[1]}{int(m[2]) % 9 + 1}", text, count=1),
        ):
            draft.write_text(version, encoding="utf-8")
            pairs.append(check(draft, "-s", case / "sources").output["usage"]["entailment_pairs"])
        return pairs[1] / pairs[0]


def main(python: str, cases: list[Path]) -> None:
    items = []
    for case in cases:
        draft, sources = case / "document.md", case / "sources"
        turns = [
            (
                check(draft, "-s", sources, "--no-cache"),
                measure(python, Path(__file__).with_name("baseline.py"), draft, sources),
            )
            for _ in range(2)
        ]
        ours, plain = (min(side, key=lambda run: run.seconds) for side in zip(*turns, strict=True))
        items += baseline_items(case, plain.output)
        print(
            f"{case.name}: {ours.seconds:.1f} s and {ours.megabytes:.0f} MB against {plain.seconds:.1f} s and "
            f"{plain.megabytes:.0f} MB, {plain.seconds / ours.seconds:.2f} times as fast; "
            f"a rerun after an edit scores {rerun_share(case):.0%} of the pairs"
        )
    print("the baseline's accuracy:", score("", items, Usage(), coarse=False).figures)


if __name__ == "__main__":
    main(sys.argv[1], [Path(case) for case in sys.argv[2:]])
