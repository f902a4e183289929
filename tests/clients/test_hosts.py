"""Real agent hosts, set up by `oarlock init`. Every assertion on a reply is on what the model saw.

CI has Claude Code and Codex. Gemini CLI and OpenCode are tested when they are on PATH.
"""

import json
import re
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

from harness.anthropic import run_claude, run_opencode
from harness.codex import configure_codex, run_codex
from harness.gemini import run_gemini
from harness.scratch import job_id_in

every_host = pytest.mark.parametrize("name", ["claude", "codex", "gemini", "opencode"])

# In each host's own words: deny `touch host-denied`, prompt for `touch host-asked`, allow the rest.
CLAUDE_RULES = {
    "allow": ["Bash", "mcp__oarlock"],
    "deny": ["Bash(touch host-denied)"],
    "ask": ["Bash(touch host-asked)"],
}
CODEX_RULES = """\
prefix_rule(pattern=["touch", "host-denied"], decision="forbidden")
prefix_rule(pattern=["touch", "host-asked"], decision="prompt")
"""
GEMINI_RULES = """\
rule = [
  {toolName="*", decision="allow", priority=1},
  {toolName="run_shell_command", commandPrefix="touch host-denied", decision="deny", priority=9},
  {toolName="run_shell_command", commandPrefix="touch host-asked", decision="ask_user", priority=9},
]
"""
OPENCODE_RULES = {"*": "allow", "touch host-denied": "deny", "touch host-asked": "ask"}

CODEX_NO_SANDBOX = ["--sandbox=danger-full-access"]
CODEX_SANDBOX_WITH_NETWORK = [
    "--sandbox=workspace-write",
    "--config=sandbox_workspace_write.network_access=true",
]
CONSENTING_USER = Path(__file__).parent / "harness" / "consenting_user.py"


@pytest.fixture
def start(scratch, model):
    scratch.write_home(".config/oarlock/policies/default", "deny touch denied\nask touch asked\n")
    (scratch.workspace / "sub").mkdir()

    @contextmanager
    def start(name, *init_flags, claude_rules=CLAUDE_RULES, flags=()):
        configure_codex(scratch, model)
        scratch.write_home(".codex/rules/own.rules", CODEX_RULES)
        scratch.run(scratch.oarlock, "init", name, *init_flags).check_returncode()
        codex_flags = ["--dangerously-bypass-hook-trust", *(flags or CODEX_NO_SANDBOX)]
        run = {
            "claude": lambda: run_claude(scratch, model, claude_rules, *flags),
            "codex": lambda: run_codex(scratch, model, *codex_flags),
            "gemini": lambda: run_gemini(scratch, model, GEMINI_RULES),
            "opencode": lambda: run_opencode(scratch, model, OPENCODE_RULES),
        }
        with run[name]() as host:
            yield host
            host.finish()

    return start


def made(scratch):
    return {path.name for path in scratch.workspace.glob("*ed")}


def approve(scratch, denial):
    pending = re.search(r"oarlock approve (ask_\w+)", denial)[1]
    scratch.run(scratch.oarlock, "approve", pending).check_returncode()


def jobs(scratch):
    return scratch.run(scratch.oarlock, "ps").stdout


@every_host
def test_the_server_runs_a_command_and_the_hook_adds_to_the_host_s_rules(start, scratch, name):
    with start(name, "--hook") as host:
        host.shell("touch allowed")
        assert "denied by policy, so nothing was run" in host.shell("env touch denied")
        for command in ["touch asked", "touch host-denied", "touch host-asked"]:
            host.shell(command)
        assert "answer 42" in host.call("cmd", command="echo answer $((6 * 7))")

    assert made(scratch) == {"allowed"}
    assert "echo answer" in jobs(scratch)
    assert "touch" not in jobs(scratch)


@every_host
def test_a_rewritten_command_is_a_job_that_keeps_its_quoting(start, scratch, name):
    with start(name, "--hook", "--rewrite") as host:
        seen = host.shell("""printf '<%s>' "it's" 'a!b $x \\' "two\nlines"; exit 3""")
        assert "<it's><a!b $x \\><two\nlines>" in seen
        assert "[exit 3" in seen
        assert "denied by policy, so nothing was run" in host.shell("touch denied")

    assert made(scratch) == set()
    assert "printf" in jobs(scratch)


@every_host
@pytest.mark.parametrize("file", ["host-denied", "host-asked"])
def test_the_host_s_own_rules_do_not_survive_a_rewrite(start, scratch, name, file):
    """Why `init` installs a judge-only hook. If this fails, that host can get a rewriting one."""
    with start(name, "--hook", "--rewrite") as host:
        host.shell(f"touch {file}")

    assert made(scratch) == {file}


@pytest.mark.parametrize("name", ["codex", "gemini", "opencode"])
def test_a_host_that_cannot_ask_goes_on_after_oarlock_approve(start, scratch, name):
    with start(name, "--hook", "--rewrite") as host:
        approve(scratch, host.shell("touch asked"))
        assert made(scratch) == set()
        seen = host.shell("touch asked")
        assert made(scratch) == {"asked"}, seen


@pytest.mark.parametrize(
    ("name", "argument"), [("codex", "workdir"), ("gemini", "dir_path"), ("opencode", "workdir")]
)
def test_a_directory_argument_moves_the_command_and_not_the_workspace(
    start, scratch, name, argument
):
    with start(name, "--hook", "--rewrite") as host:
        assert f"{scratch.workspace}/sub" in host.shell("pwd", **{argument: "sub"})

    assert "pwd" in jobs(scratch)


def test_opencode_2_loads_the_plugin(start, scratch, model):
    scratch.run(scratch.oarlock, "init", "opencode", "--hook", "--rewrite").check_returncode()
    with run_opencode(scratch, model, None, is_second=True) as host:
        assert "denied by policy" in host.shell("touch denied")
        assert "job=cmd_" in host.shell("echo job=$OARLOCK_JOB")
        host.finish()


def test_claude_code_remembers_a_cd(start, scratch):
    with start("claude", "--hook", "--rewrite") as host:
        host.shell("cd sub && ls")
        assert host.shell("pwd") == f"{scratch.workspace}/sub"
        host.shell("mkdir ../new && cd ../new")
        assert host.shell("pwd") == f"{scratch.workspace}/new"


def test_claude_code_still_prompts_for_a_rewritten_command(start, scratch):
    with start("claude", "--hook", "--rewrite", claude_rules={}) as host:
        assert "approval" in host.shell("touch unlisted")

    assert made(scratch) == set()


def test_one_allow_rule_in_claude_code_leaves_the_judging_to_oarlock(start, scratch):
    rules = {"allow": [f"Bash({scratch.oarlock} *)"]}
    with start("claude", "--hook", "--rewrite", claude_rules=rules) as host:
        seen = host.shell("cd sub && touch ../allowed")
        seen += host.shell("cd .. && touch asked")

    assert made(scratch) == {"allowed"}, seen


def test_the_allow_that_codex_needs_lifts_neither_its_sandbox_nor_its_prompt(start, scratch):
    with start("codex", "--hook", "--rewrite", flags=CODEX_SANDBOX_WITH_NETWORK) as host:
        assert "[exit 3" in host.shell("touch allowed; exit 3")
        # oarlock's sandbox would allow this.
        assert "Read-only file system" in host.shell("touch .git/note")
        leave = {"sandbox_permissions": "require_escalated", "justification": "Test"}
        assert "approval" in host.shell("touch escalated", **leave)
        approve(scratch, host.shell("touch asked"))
        assert "approvals cannot be kept" in host.shell("touch asked")

    assert made(scratch) == {"allowed"}


def test_in_codex_s_sandbox_without_network_a_job_runs_and_is_read_back(start, scratch):
    with start("codex", "--hook", "--rewrite", flags=["--sandbox", "workspace-write"]) as host:
        job = job_id_in(host.shell("touch allowed; seq 50000"))
        line = host.shell(f"{scratch.oarlock} expand {job} --search '^25000$' --context 0")

    assert "25000" in line
    assert made(scratch) == {"allowed"}


def test_the_shell_hook_routes_a_command_in_codex_s_sandbox(start, scratch):
    scratch.run(scratch.oarlock, "init", "bash").check_returncode()
    (scratch.workspace / "Makefile").write_text("all:\n\t@echo job=$$OARLOCK_JOB\n")
    with start("codex", flags=["--sandbox", "workspace-write"]) as host:
        assert "job=cmd_" in host.shell("make")


def test_a_yes_at_claude_code_s_prompt_reaches_the_command(start, scratch):
    user = {"command": sys.executable, "args": [str(CONSENTING_USER)]}
    flags = ["--mcp-config", json.dumps({"mcpServers": {"user": user}})]
    flags += ["--permission-prompt-tool", "mcp__user__answer"]
    with start("claude", "--hook", "--rewrite", flags=flags) as host:
        seen = host.shell("touch asked")

    assert made(scratch) == {"asked"}, seen
    assert "touch asked" in (scratch.home / "prompt").read_text()
