"""The official Python client, in both protocol eras."""

import asyncio

import pytest

from harness.python_client import REVISION_OF_MODE, Reply, call, connect, until
from harness.scratch import is_alive, job_id_in

pytestmark = pytest.mark.anyio

# Runs until the test creates the file `go`, so that no test depends on timing.
UNTIL_GO = "until [ -e go ]; do sleep 0.05; done"


@pytest.fixture(params=REVISION_OF_MODE)
def mode(request):
    return request.param


@pytest.fixture
async def client(scratch, mode):
    async with connect(scratch.server(), mode) as client:
        yield client


async def test_speaks_the_requested_revision_and_lists_its_tools(client, mode):
    tools = (await client.list_tools()).tools

    assert client.protocol_version == REVISION_OF_MODE[mode]
    assert [tool.name for tool in tools] == ["cmd", "ps", "expand", "undo"]
    assert all(tool.description and tool.output_schema is None for tool in tools)


@pytest.mark.parametrize(("mode", "revision"), [("auto", "2026-07-28"), ("legacy", "2025-11-25")])
async def test_introduces_itself(client, revision):
    assert client.protocol_version == revision
    assert client.server_info.name == "oarlock"
    assert "expand" in client.instructions


async def test_a_small_success_is_only_its_output(client):
    reply = await call(client, "cmd", command="echo héllo")

    assert reply.text.splitlines() == ["héllo"]
    assert not reply.is_error
    assert (reply.result["state"], reply.result["exit_code"]) == ("exited", 0)


async def test_a_failed_command_is_not_a_tool_error(client):
    reply = await call(client, "cmd", command="echo out; echo err >&2; exit 3")

    *output, status = reply.text.splitlines()
    assert output == ["out", "err"]
    assert status.startswith("[exit 3")
    assert not reply.is_error
    assert reply.result["exit_code"] == 3


async def test_a_misspelled_argument_names_the_right_one(client, scratch):
    reply = await call(client, "cmd", command="touch ran", timeuot=5)

    assert reply.is_error
    assert "timeuot" in reply.text
    assert "timeout" in reply.text
    assert not (scratch.workspace / "ran").exists()


async def test_a_line_cut_from_the_view_can_be_expanded(client):
    reply = await call(client, "cmd", command="seq 100000")
    assert "100000" in reply.text.splitlines()
    assert "54321" not in reply.text.splitlines()

    line = await call(client, "expand", id=job_id_in(reply.text), start_line=54321, end_line=54321)
    assert line.text.splitlines()[0] == "54321"


async def test_a_graph_reports_each_step(client):
    steps = [
        {"id": "build", "run": "exit 2"},
        {"id": "test", "run": "echo tested", "after": ["build"]},
        {"id": "lint", "run": "echo linted"},
    ]
    reply = await call(client, "cmd", commands=steps)

    states = {step["id"]: step["state"] for step in reply.result["steps"]}
    assert states == {"build": "exited", "test": "skipped", "lint": "exited"}
    assert reply.result["exit_code"] == 2
    assert "linted" in reply.text.splitlines()


async def test_a_job_is_listed_and_then_shows_only_new_output(client, scratch):
    started = await call(client, "cmd", command=f"echo one; {UNTIL_GO}; echo two", wait_for="one")
    job = job_id_in(started.text)
    assert (started.result["id"], started.result["state"]) == (job, "running")
    assert job in (await call(client, "ps")).text

    (scratch.workspace / "go").touch()
    ended = await call(client, "ps", id=job, wait=60)

    assert (ended.result["state"], ended.result["exit_code"]) == ("exited", 0)
    assert "two" in ended.text.splitlines()
    assert "one" not in ended.text.splitlines()


async def test_a_job_outlives_the_client_that_started_it(scratch, mode):
    async with connect(scratch.server(), mode) as first:
        started = await call(first, "cmd", command=f"{UNTIL_GO}; echo late; exit 7", wait=0)
    (scratch.workspace / "go").touch()

    async with connect(scratch.server(), mode) as second:
        ended = await call(second, "ps", id=started.result["id"], wait=60)

    assert ended.result["exit_code"] == 7
    assert "late" in ended.text.splitlines()


async def test_a_long_wait_reports_rising_progress(client, scratch):
    reported = []

    async def on_progress(progress, total, message):
        reported.append(progress)
        if len(reported) == 2:
            (scratch.workspace / "go").touch()

    answer = await client.call_tool(
        "cmd", {"command": UNTIL_GO, "wait": 60}, progress_callback=on_progress
    )

    assert Reply.of(answer).result["exit_code"] == 0
    assert reported == sorted(set(reported))


async def test_cancelling_a_call_stops_its_command(client, scratch):
    pid_file = scratch.workspace / "pid"
    command = "sleep 600 & echo $! > pid; wait"
    waiting = asyncio.create_task(call(client, "cmd", command=command, wait=600))
    await until(lambda: pid_file.exists() and pid_file.read_text())
    pid = int(pid_file.read_text())
    assert is_alive(pid)

    waiting.cancel()

    await until(lambda: not is_alive(pid))
    assert (await call(client, "cmd", command="echo next")).text.splitlines() == ["next"]


async def test_cancelling_a_wait_spares_a_job_whose_id_was_returned(client, scratch):
    job = (await call(client, "cmd", command=UNTIL_GO, wait=0)).result["id"]
    server_is_waiting = asyncio.Event()

    async def on_progress(progress, total, message):
        server_is_waiting.set()

    waiting = asyncio.create_task(
        client.call_tool("ps", {"id": job, "wait": 600}, progress_callback=on_progress)
    )
    await until(server_is_waiting.is_set)
    waiting.cancel()
    await asyncio.wait([waiting])

    assert (await call(client, "ps", id=job, wait=1)).result["state"] == "running"
    (scratch.workspace / "go").touch()
    assert (await call(client, "ps", id=job, wait=60)).result["exit_code"] == 0
