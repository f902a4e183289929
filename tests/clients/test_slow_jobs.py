"""A slow job takes one call in real hosts. This takes minutes, so run it with `pytest -m slow`."""

import pytest

from harness.anthropic import run_claude
from harness.codex import configure_codex, run_codex

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("name", ["claude", "codex"])
def test_a_job_of_100_seconds_takes_one_call_and_a_server_does_not(
    scratch, model, name, monkeypatch
):
    monkeypatch.setattr("harness.host.PATIENCE_SECONDS", 200)
    configure_codex(scratch, model)
    scratch.run(scratch.oarlock, "init", name).check_returncode()
    hosts = {
        "claude": lambda: run_claude(scratch, model, {"allow": ["mcp__oarlock"]}),
        "codex": lambda: run_codex(scratch, model),
    }
    with hosts[name]() as host:
        assert "answer 42" in host.call("cmd", command="sleep 100; echo answer $((6 * 7))")
        server = host.call("cmd", command="python3 -m http.server --bind 127.0.0.1 0")
        assert "running for 30" in server
        assert "listening on port" in server
        host.finish()
