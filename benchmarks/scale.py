"""How time and memory grow with ten times the claims, the sources or the pages, and over many checks.

uv run benchmarks/scale.py [claims] [sources] [pages] [checks]
"""

import gc
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from measure import Measured, check

import factcrew
from documents.builders import make_pdf
from support import depots

FILLER = "Pause here and think about what you have read. Would you have done the same?"


def compare(what: str, small: Measured, large: Measured) -> None:
    sizes = [len(run.output["documents"][0]["findings"]) for run in (small, large)]
    print(
        f"{what} ({sizes[0]} and {sizes[1]} claims): {small.seconds:.0f} s to {large.seconds:.0f} s, "
        f"{large.seconds / small.seconds:.1f} times; {small.megabytes:.0f} MB to {large.megabytes:.0f} MB, "
        f"{large.megabytes / small.megabytes:.2f} times"
    )


def run(folder: Path, name: str, draft: bytes, source: str) -> Measured:
    (folder / name).write_bytes(draft)
    (folder / "source.md").write_text(source)
    return check(folder / name, "-s", folder / "source.md", "--no-cache")


def claims(folder: Path) -> None:
    compare(
        "ten times the claims",
        *(run(folder, "d.md", depots(count, [3])[0].encode(), depots(400)[1]) for count in (40, 400)),
    )


def sources(folder: Path) -> None:
    draft, source = depots(40, [3])
    others = [
        f"## Yard {at}\n\nYard {at} stores {at % 97} barrels beside the depot road." for at in range(20_000)
    ]
    runs = (
        run(folder, "d.md", draft.encode(), "\n\n".join([source, *others[:count]]))
        for count in (2000, 20_000)
    )
    compare("ten times the sources", *runs)


def pages(folder: Path) -> None:
    draft, source = depots(300, range(0, 300, 10))
    book = [
        f"# Chapter {at // 15 + 1}: The depots\n" * (at % 15 == 0)
        + "\n".join([f"{fact} {FILLER}", *[FILLER * 3] * 6])
        for at, fact in enumerate(draft.split("\n\n"))
    ]
    compare(
        "30 and 300 pages", *(run(folder, "book.pdf", make_pdf(*book[:count]), source) for count in (30, 300))
    )


def checks(folder: Path) -> None:
    (folder / "source.md").write_text("The firm has 41 staff.")
    for done in range(1, 1001):
        factcrew.check_text(f"The firm has {900 + done} staff.", sources=folder / "source.md", cache=False)
        if done in (100, 500, 1000):
            gc.collect()
            resident = int(Path("/proc/self/statm").read_text().split()[1]) * 4096 / 2**20
            print(f"after {done} checks: {resident:.0f} MB, {len(gc.get_objects())} objects")


if __name__ == "__main__":
    for benchmark in (claims, sources, pages, checks):
        if benchmark.__name__ in sys.argv[1:] or len(sys.argv) == 1:
            with tempfile.TemporaryDirectory() as scratch:
                benchmark(Path(scratch))
