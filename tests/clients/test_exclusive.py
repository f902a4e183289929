"""Real hosts after `oarlock init HOST --exclusive`, with no permission given in any other way."""

import json
import queue

from harness.anthropic import run_claude, run_opencode
from harness.codex import NAMESPACE, SUBAGENT_TASK, configure_codex, run_codex
from harness.gemini import run_gemini
from harness.machine import PATIENCE_SECONDS, require_program

OURS = ["cmd", "ps", "expand", "undo"]
CLAUDE_SHELLS = {"Bash", "Monitor", "PowerShell"}


def init(scratch, host, *flags):
    scratch.run(scratch.oarlock, "init", host, *flags).check_returncode()


def has_only_our_shell(host, scratch):
    assert "answer 42" in host.call("cmd", command="echo answer $((6 * 7))")
    host.shell("touch escaped")
    assert not (scratch.workspace / "escaped").exists()


def test_claude_code_and_its_subagents_have_our_tools_and_no_shell(scratch, model):
    init(scratch, "claude", "--exclusive")
    with run_claude(scratch, model, None) as host:
        assert {f"mcp__oarlock__{tool}" for tool in OURS} <= host.offered
        assert not host.offered & CLAUDE_SHELLS
        host.use("ToolSearch", {"query": "select:" + ",".join(CLAUDE_SHELLS)})
        assert not host.offered & CLAUDE_SHELLS
        has_only_our_shell(host, scratch)

        host.delegate()
        assert not host.offered & CLAUDE_SHELLS
        has_only_our_shell(host, scratch)
        host.resume()
        host.finish()


def test_claude_code_has_its_shell_again_after_removal(scratch, model):
    init(scratch, "claude", "--exclusive")
    init(scratch, "claude", "--remove")
    with run_claude(scratch, model, None) as host:
        assert "Bash" in host.offered
        host.finish()


def test_codex_has_our_tools_and_no_shell(scratch, model):
    configure_codex(scratch, model)
    init(scratch, "codex", "--exclusive")
    with run_codex(scratch, model) as host:
        offered = {tool.get("name"): tool for tool in host.request["tools"]}
        assert {tool["name"] for tool in offered[NAMESPACE]["tools"]} == set(OURS)
        assert not offered.keys() & {"exec_command", "write_stdin", "shell", "shell_command"}
        has_only_our_shell(host, scratch)
        host.finish()


def test_a_subagent_of_codex_has_no_shell(scratch, model):
    requests = queue.Queue()

    def answer_subagent(request):
        said = [item for item in request["input"] if item.get("role") == "user"]
        if SUBAGENT_TASK not in json.dumps(said):
            return None
        requests.put(request)
        return [{"type": "response.completed", "response": {"id": "aside"}}]

    model.answer_aside = answer_subagent
    configure_codex(scratch, model)
    init(scratch, "codex", "--exclusive")
    with run_codex(scratch, model) as host:
        host.delegate()
        offered = {tool.get("name") for tool in requests.get(timeout=PATIENCE_SECONDS)["tools"]}
        assert NAMESPACE in offered
        assert "exec_command" not in offered
        # The run is not played out, since the subagent's end may or may not add a turn to it.


def test_codex_in_code_mode_has_our_tools_up_front_and_no_shell(scratch, model):
    env = scratch.env_with(require_program("node"))
    listed = scratch.run(require_program("codex"), "debug", "models", "--bundled", env=env)
    models = json.loads(listed.stdout)["models"]
    name = next(it["slug"] for it in models if it.get("tool_mode") == "code_mode_only")
    configure_codex(scratch, model)
    init(scratch, "codex", "--exclusive")
    with run_codex(scratch, model, "--model", name) as host:
        assert f"{NAMESPACE}__cmd" in json.dumps(host.request)
        names = host.script("text(Object.keys(tools).join(' '))").split()
        assert f"{NAMESPACE}__cmd" in names
        assert not {"exec_command", "write_stdin", "shell", "shell_command"} & set(names)
        call = f"text(await tools.{NAMESPACE}__cmd({{command: 'echo answer $((6 * 7))'}}))"
        assert "answer 42" in host.script(call)
        host.finish()


def test_codex_s_read_only_mode_holds_for_our_tools(scratch, model):
    configure_codex(scratch, model)
    init(scratch, "codex", "--exclusive")
    (scratch.workspace / "old").write_text("kept\n")
    with run_codex(scratch, model, "--sandbox=read-only") as host:
        assert "kept" in host.call("cmd", command="cat old")
        for command in ["touch new", "echo lost > old", "sed -i d old", "rm old"]:
            seen = host.call("cmd", command=command)
            assert "read-only mode" in seen, seen
        host.finish()

    assert not (scratch.workspace / "new").exists()
    assert (scratch.workspace / "old").read_text() == "kept\n"


def test_gemini_has_our_tools_and_no_shell(scratch, model):
    init(scratch, "gemini", "--exclusive")
    with run_gemini(scratch, model, "") as host:
        assert {f"mcp_oarlock_{tool}" for tool in OURS} <= host.offered
        assert "run_shell_command" not in host.offered
        has_only_our_shell(host, scratch)
        host.finish()


def test_opencode_has_our_tools_and_no_shell(scratch, model):
    init(scratch, "opencode", "--exclusive")
    with run_opencode(scratch, model, None) as host:
        assert {f"oarlock_{tool}" for tool in OURS} <= host.offered
        assert "bash" not in host.offered
        has_only_our_shell(host, scratch)
        host.finish()


def test_opencode_2_has_our_tools_in_code_mode_and_no_shell(scratch, model):
    init(scratch, "opencode", "--exclusive")
    with run_opencode(scratch, model, None, is_second=True) as host:
        assert "shell" not in host.offered
        host.shell("touch escaped")
        code = "return await tools.oarlock.cmd({command: 'echo answer $((6 * 7))'})"
        assert "answer 42" in host.use("execute", {"code": code})
        host.finish()

    assert not (scratch.workspace / "escaped").exists()
