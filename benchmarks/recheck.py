"""A recheck after one edit on a running `factcrew mcp`, beside the first check on a new server with an empty cache.

uv run benchmarks/recheck.py CASE_FOLDER...

A case is a folder with document.md and sources/. Three edits are timed, one after another: each changes the last
digit of one claim, from the start, the middle and the end of the draft.
"""

import asyncio
import os
import re
import sys
import tempfile
import time
from pathlib import Path

from mcp import ClientSession, StdioServerParameters
from mcp.client.stdio import stdio_client

from factcrew.schema import Report


async def timed(client: ClientSession, text: str) -> tuple[float, Report]:
    started = time.monotonic()
    result = await client.call_tool("check_text", {"text": text})
    assert not result.isError, result.content
    return time.monotonic() - started, Report.model_validate(result.structuredContent)


async def measure(case: Path, home: str) -> None:
    arguments = ["-m", "factcrew", "mcp", "--sources=sources", "--model=local", "--no-web"]
    environment = os.environ | {"FACTCREW_HOME": home}
    program = StdioServerParameters(command=sys.executable, args=arguments, env=environment, cwd=case)
    text, started = (case / "document.md").read_text(encoding="utf-8"), time.monotonic()
    async with stdio_client(program) as streams, ClientSession(*streams) as client:
        await client.initialize()
        greeting = time.monotonic() - started
        cold, report = await timed(client, text)
        spans = [finding.span for finding in report.findings if finding.span]
        digits = [span.start + last.start() for span in spans if (last := re.search(r"\d\D*$", span.text))]
        warm = []
        for at in (digits[0], digits[len(digits) // 2], digits[-1]):
            text = f"{text[:at]}{(int(text[at]) + 1) % 10}{text[at + 1 :]}"
            warm.append((await timed(client, text))[0])
    ratios = ", ".join(f"{seconds:.1f} s ({seconds / cold:.3f})" for seconds in warm)
    print(f"{case.name}: initialize {greeting:.1f} s, cold {cold:.1f} s, rechecks {ratios}", flush=True)


if __name__ == "__main__":
    for folder in sys.argv[1:]:
        with tempfile.TemporaryDirectory() as empty:
            asyncio.run(measure(Path(folder).resolve(), empty))
