"""The HTTP server, with the official Python client and the official conformance suite."""

import json
import re

import pytest

from harness.http_server import http_server
from harness.machine import PATIENCE_SECONDS, REPOSITORY, not_installed, require_program
from harness.python_client import REVISION_OF_MODE, call

try:
    import httpx2
    from mcp import Client
    from mcp.client.streamable_http import streamable_http_client
    from mcp.types import ElicitResult
except ModuleNotFoundError:
    not_installed("the Python package mcp")

SCENARIOS = [
    ("legacy", "server-initialize"),
    ("legacy", "ping"),
    ("legacy", "tools-list"),
    ("legacy", "server-sse-multiple-streams"),
    ("legacy", "dns-rebinding-protection"),
    ("modern", "tools-list"),
    ("modern", "dns-rebinding-protection"),
    ("modern", "http-header-validation"),
    ("modern", "caching"),
    ("modern", "server-stateless"),
]


@pytest.mark.anyio
@pytest.mark.parametrize("mode", REVISION_OF_MODE)
async def test_the_python_client_runs_and_approves_commands(scratch, offline, mode):
    prompts = []

    async def approve(_context, params):
        prompts.append(params.message)
        return ElicitResult(action="accept", content={"approve": True})

    with http_server(scratch) as url:
        token = (scratch.home / ".local/state/oarlock/http-token").read_text().strip()
        headers = {"Authorization": f"Bearer {token}"}
        async with (
            httpx2.AsyncClient(headers=headers, timeout=PATIENCE_SECONDS, trust_env=False) as http,
            Client(
                streamable_http_client(url, http_client=http),
                mode=mode,
                elicitation_callback=approve,
            ) as client,
        ):
            assert client.protocol_version == REVISION_OF_MODE[mode]
            plain = await call(client, "cmd", command="echo hi")
            granted = await call(client, "cmd", command="echo free", grant=["unconfined"])

    assert (plain.text.strip(), plain.result["exit_code"]) == ("hi", 0)
    assert granted.text.startswith("free")
    assert len(prompts) == 1


@pytest.mark.anyio
async def test_an_approval_until_the_end_belongs_to_its_session(scratch):
    prompts = []

    async def approve(context, params):
        prompts.append(params.message)
        content = {"approve": True, "scope": "until the server ends"}
        return ElicitResult(action="accept", content=content)

    with http_server(scratch, "--no-token") as url:
        for sessions in (1, 2):
            async with (
                httpx2.AsyncClient(timeout=PATIENCE_SECONDS, trust_env=False) as http,
                Client(
                    streamable_http_client(url, http_client=http),
                    mode="legacy",
                    elicitation_callback=approve,
                ) as client,
            ):
                for _ in range(2):
                    granted = await call(client, "cmd", command="uname", grant=["unconfined"])
                    assert granted.result["exit_code"] == 0
            assert len(prompts) == sessions


@pytest.mark.parametrize(("era", "scenario"), SCENARIOS)
def test_conformance(scratch, offline, era, scenario):
    # Both versions name their program `conformance`, so each is found by its package's alias.
    packages = require_program("conformance").parent.parent
    suite = [require_program("node"), packages / f"conformance-{era}/dist/index.js", "server"]
    options = ["--scenario", scenario, "--output-dir", "results"]
    if era == "modern":
        options += ["--spec-version", "2026-07-28"]

    # The suite cannot send a token.
    with http_server(scratch, "--no-token") as url:
        run = scratch.run(*suite, "--url", url, *options)

    (report,) = scratch.workspace.glob("results/*/checks.json")
    checks = json.loads(report.read_text())
    assert any(check["status"] == "SUCCESS" for check in checks), run.stdout
    failed = {
        check["id"]: check.get("errorMessage")
        for check in checks
        if check["status"] == "FAILURE" and not needs_a_fixture(check)
    }
    assert failed == {}


def needs_a_fixture(check):
    """The suite fails a check for want of its own test tools, or of prompts and resources."""
    error = check.get("errorMessage", "")
    lacks_tool = "server does not list the diagnostic tool" in error
    return lacks_tool or re.match(r"(prompts|resources)/\S+ returned JSON-RPC error -32601", error)


def test_the_manuals_example_works(scratch, offline):
    require_program("curl")
    manual = (REPOSITORY / "docs/deployment.md").read_text()
    (example,) = re.findall(r"```sh\n(token=.*?)```", manual, re.DOTALL)

    with http_server(scratch) as url:
        run = scratch.run("bash", "-c", example.replace("http://127.0.0.1:8080/mcp", url))

    assert '"text":"42' in run.stdout, run
