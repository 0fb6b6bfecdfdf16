"""`factcrew mcp` under the SDK's own client: once as a process, and otherwise in this one."""

import asyncio
import os
import sys
import threading
from contextlib import asynccontextmanager
from functools import partial, wraps
from pathlib import Path

import pytest
from mcp import ClientSession, McpError, StdioServerParameters, types
from mcp.client.stdio import stdio_client
from mcp.shared.memory import create_connected_server_and_client_session

from factcrew.cli.arguments import parse
from factcrew.cli.mcp import read_defaults
from factcrew.integrations.mcp.server import create_server
from factcrew.schema import Report
from servers.base import Reply
from servers.chat import Mind
from support import depots, process

FACT, WRONG = (f"The firm has {count} staff." for count in (41, 914))


def in_a_loop(test):
    return wraps(test)(lambda **fixtures: asyncio.run(test(**fixtures)))


@asynccontextmanager
async def connected(*flags, **options):
    server = create_server(partial(read_defaults, parse(["mcp", "--no-web", *flags])))
    async with create_connected_server_and_client_session(server, **options) as client:
        yield client


def into(received):
    async def receive(*values):
        received.append(values)

    return receive


def verdicts(result):
    return [finding.verdict for finding in Report.model_validate(result.structuredContent).findings]


@pytest.fixture
def project(write):
    write("factcrew.toml", f'sources = ["{write("facts/staff.md", f"{FACT} Most work part time.").parent}"]')


@pytest.mark.slow
@in_a_loop
async def test_over_stdio_with_a_crew_that_prints(project, model, write, configure, tmp_path):
    configure("agents.yaml", "fact_check_judge:\n", "fact_check_judge:\n  verbose: true\n")
    write("docs/about us.md", f"# Café\n\n{WRONG}\n")
    program = StdioServerParameters(
        command=sys.executable, args=["-m", "factcrew", "mcp"], env=dict(os.environ)
    )
    logs, steps, messages = [], [], []
    with Path("errors.log").open("w") as errors:
        async with (
            stdio_client(program, errors) as streams,
            ClientSession(*streams, logging_callback=into(logs), message_handler=into(messages)) as client,
        ):
            assert (await client.initialize()).serverInfo.name == "factcrew"
            tools = (await client.list_tools()).tools
            result = await client.call_tool("check_file", {"path": "docs/about us.md"}, None, into(steps))
    assert {tool.name: bool(tool.outputSchema) for tool in tools} == {"check_text": True, "check_file": True}
    assert (result.isError, verdicts(result), result.structuredContent["passed"]) == (
        False,
        ["contradicted"],
        False,
    )
    first_line, _, finding, *_ = result.content[0].text.splitlines()
    assert first_line == f"The text goes to scripted (127.0.0.1:{model.port})."
    assert first_line == logs[0][0].data == steps[0][2] == result.structuredContent["services"]
    assert (
        finding
        == f'- docs/about us.md:3:1: contradicted: "{WRONG}" The source says: "{FACT}" Write: "{FACT}"'
    )
    assert [step[0] for step in steps] == list(range(1, len(steps) + 1))
    assert f"1/1 contradicted: {WRONG}" in [step[2] for step in steps]
    assert not [
        message for (message,) in messages if isinstance(message, Exception)
    ]  # lines that are no protocol
    assert "Judge" in Path("errors.log").read_text() and "Traceback" not in Path("errors.log").read_text()


def test_the_greeting_waits_for_nothing_heavy_and_the_end_of_input_ends_the_server():
    client = types.InitializeRequestParams(
        protocolVersion=types.LATEST_PROTOCOL_VERSION,
        capabilities={},
        clientInfo={"name": "a", "version": "1"},
    )
    greeting = types.JSONRPCRequest(jsonrpc="2.0", id=1, method="initialize", params=client.model_dump())
    done = process(
        "python", "-X", "importtime", "-m", "factcrew", "mcp", stdin=f"{greeting.model_dump_json()}\n"
    )
    imported = {line.rpartition("|")[2].strip() for line in done.err.splitlines()}
    assert done.status == 0 and "mcp" in imported
    assert not imported & {"crewai", "numpy", "onnxruntime", "factcrew.documents"}


@in_a_loop
async def test_a_recheck_with_the_local_models_judges_only_the_edit(write):
    draft, source = depots(3, wrong=[1])
    async with connected("-s", str(write("s.md", source))) as client:
        first = await client.call_tool("check_text", {"text": draft})
        mended = {"text": draft.replace("9001", "101")}
        second, third = [await client.call_tool("check_text", mended) for _ in range(2)]
    assert verdicts(first) == ["supported", "contradicted", "supported"]
    assert verdicts(second) == ["supported"] * 3 and second.structuredContent["passed"]
    pairs = [result.structuredContent["usage"]["entailment_pairs"] for result in (first, second, third)]
    assert pairs[0] > pairs[1] > pairs[2] == 0
    assert second.content[0].text.startswith("The text stays on this machine")


@in_a_loop
async def test_the_projects_defaults_and_the_flags(project, model, write, command):
    write("a.md", f"{WRONG}\n\nThe moon has 7 lakes.")
    command("check", "a.md", "--update-baseline")
    async with connected() as client:
        check = partial(client.call_tool, "check_file", {"path": "a.md"})
        assert not (await check()).structuredContent["passed"]
        write("factcrew.toml", 'sources = ["facts"]\nbaseline = "factcrew-baseline.json"')
        accepted = await check()
        assert accepted.structuredContent["passed"] and WRONG not in accepted.content[0].text
        other = {"text": WRONG, "sources": [str(write("other.md", f"{WRONG} Few are managers.").resolve())]}
        assert verdicts(await client.call_tool("check_text", other)) == ["supported"]
    async with connected("--strict") as client:
        assert not (await client.call_tool("check_file", {"path": "a.md"})).structuredContent["passed"]


@pytest.fixture
def beside(tmp_path, write, monkeypatch):
    """The working folder is `work`, and what lies beside it is private."""
    write("private/notes.md", FACT)
    write("private/code.py", '"""Private."""')
    write("private/pyproject.toml", "[project]")
    monkeypatch.setenv("HOME", str(tmp_path / "private"))
    monkeypatch.chdir(write("work/a.md", WRONG).parent)
    links = {
        "link.md": "notes.md",
        "linked": ".",
        "holds_file/b.md": "notes.md",
        "holds_folder/deep/more": ".",
        "package/code.py": "code.py",
        "lib/pyproject.toml": "pyproject.toml",
    }
    for name, target in links.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).symlink_to(tmp_path / "private" / target)
    write("package/__init__.py", '"""A package."""')
    write("lib/src/tool.py", '"""A tool."""')


@in_a_loop
async def test_nothing_outside_the_working_folder_is_read(beside, model, tmp_path):
    names = ["../private/notes.md", "../private/missing.md", str(tmp_path / "private/notes.md"), "..", "."]
    names += [
        "~/notes.md",
        "link.md",
        "linked/notes.md",
        "linked/../private/notes.md",
        "holds_file",
        "holds_folder",
    ]
    names += [f"{model.url}/page"]
    calls = [{"path": name} for name in (*names, "package/__init__.py")]
    calls += [{"path": "a.md", "sources": [name]} for name in (*names, "lib/src")]
    async with connected() as client:
        for call in calls:
            result = await client.call_tool("check_file", call)
            assert result.isError and "the working folder" in result.content[0].text, call
        assert not model.requests
        Path("same.md").symlink_to("a.md")
        assert not (await client.call_tool("check_file", {"path": "lib/../same.md"})).isError


@in_a_loop
async def test_errors_are_tool_errors_in_plain_words(project, model, write):
    write(".env", "SOME_TOKEN=abcdef123456")
    calls = [
        ("check_file", {"path": "missing.md"}, "missing.md: no such file"),
        ("check_file", {"path": "a\x00.md"}, "is no path"),
        ("check_file", {"path": ".env"}, ".env: a hidden file"),
        ("check_text", {"text": " "}, "empty"),
        ("check_text", {"text": FACT, "sources": ["nowhere"]}, "nowhere: no such source"),
        ("check_text", {"text": FACT, "source": "facts"}, "'source' was unexpected"),
        ("check_text", {}, "'text' is a required property"),
        ("verify", {}, "the tools are check_text and check_file"),
    ]
    async with connected() as client:
        for name, arguments, words in calls:
            result = await client.call_tool(name, arguments)
            assert result.isError and words in result.content[0].text
        model.fail(Reply(401, {"error": {"message": "Incorrect API key provided"}}))
        refused = await client.call_tool("check_text", {"text": FACT})
        assert refused.isError and verdicts(refused) == ["unchecked"] and "key" in refused.content[0].text
        write("factcrew.toml", "sorces = []")
        assert (
            'did you mean "sources"?'
            in (await client.call_tool("check_text", {"text": FACT})).content[0].text
        )


@in_a_loop
async def test_cancelling_stops_the_run_and_the_server_goes_on(project, model):
    asked, released = threading.Event(), threading.Event()

    def brief(prompt):
        asked.set()
        released.wait(60)
        return Mind().brief(prompt)

    model.mind.brief = brief
    async with connected() as client:
        call = asyncio.create_task(client.call_tool("check_text", {"text": WRONG}))
        assert await asyncio.to_thread(asked.wait, 60)
        cancel = types.CancelledNotification(params=types.CancelledNotificationParams(requestId=1))
        await client.send_notification(types.ClientNotification(cancel))
        with pytest.raises(McpError, match="cancelled"):
            await call
        await client.send_ping()
        released.set()
        assert verdicts(await client.call_tool("check_text", {"text": FACT})) == ["supported"]
    await asyncio.get_running_loop().shutdown_default_executor()  # The cancelled run has ended by then.
    assert [prompt.kind for prompt in model.prompts if WRONG in prompt.text] == ["brief"]
