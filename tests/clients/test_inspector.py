"""MCP Inspector's command line, whose strict mode lints tool schemas for portability."""

import json

import pytest

from harness.machine import require_program


@pytest.fixture(params=["legacy", "modern"])
def inspect(request, scratch, offline):
    program = require_program("mcp-inspector")
    # Inspector would otherwise open the user's keychain.
    env = scratch.env_with(require_program("node")) | {"MCP_INSPECTOR_SECRET_STORE": "memory"}
    server = scratch.server()
    target = [server.command, *server.args, "--protocol-era", request.param]
    return lambda *options: scratch.run(program, "--cli", *target, *options, env=env)


def test_strict_mode_finds_nothing_in_the_schemas(inspect):
    run = inspect("--method", "tools/list", "--strict")

    assert run.returncode == 0, run.stderr
    assert [tool["name"] for tool in json.loads(run.stdout)["tools"]] == [
        "cmd",
        "ps",
        "expand",
        "undo",
    ]
    # Warnings are printed but leave the exit status at 0.
    assert run.stderr == ""


def test_runs_a_command(inspect):
    run = inspect("--method", "tools/call", "--tool-name", "cmd", "--tool-arg", "command=echo hi")

    assert run.returncode == 0, run.stderr
    assert [block["text"].strip() for block in json.loads(run.stdout)["content"]] == ["hi"]
