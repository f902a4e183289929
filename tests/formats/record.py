"""Records what a binary stores: `python3 record.py BINARY NEW_DIRECTORY`.

The directory's `config/` must already hold the files that users write. Needs a working sandbox.
"""

import json
import os
import shutil
import signal
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

HOME = Path("/var/tmp/ada")
PROJECT = HOME / "project"
STATE = HOME / ".local/state/oarlock"
CONFIG = HOME / ".config/oarlock"
PROGRAM = HOME / "bin/oarlock"
ENVIRONMENT = {"HOME": str(HOME), "PATH": "/usr/bin:/bin"}
HOSTS = ["claude", "codex", "gemini", "opencode", "cursor"]
CLIENT = {
    "io.modelcontextprotocol/protocolVersion": "2026-07-28",
    "io.modelcontextprotocol/clientInfo": {"name": "recorder", "version": "1"},
    "io.modelcontextprotocol/clientCapabilities": {
        "elicitation": {},
        "extensions": {"io.modelcontextprotocol/tasks": {}},
    },
}


def start(*words: str) -> subprocess.Popen[str]:
    pipe = subprocess.PIPE
    return subprocess.Popen(
        [PROGRAM, *words], cwd=PROJECT, env=ENVIRONMENT, stdin=pipe, stdout=pipe, text=True
    )


def run(*words: str) -> str:
    return start(*words).communicate()[0]


def request(server: subprocess.Popen[str], method: str, **params: Any) -> Any:
    assert server.stdin
    assert server.stdout
    message = {"jsonrpc": "2.0", "id": 1, "method": method, "params": {**params, "_meta": CLIENT}}
    print(json.dumps(message), file=server.stdin, flush=True)
    return json.loads(server.stdout.readline())["result"]


def wait_until(holds: Callable[[], object]) -> None:
    deadline = time.monotonic() + 30
    while not holds():
        assert time.monotonic() < deadline
        time.sleep(0.1)


def record_history(fixture: Path) -> None:
    (PROJECT / "data").mkdir()
    (PROJECT / "data/notes").write_text("the only copy\n")
    (PROJECT / "link").symlink_to("data/notes")
    run("-c", "rm -r data link")
    # The keeper stores a job before it answers the next query.
    run("changes")
    unwanted = shutil.ignore_patterns("socket", "lock")
    shutil.copytree(STATE / "history", fixture / "state/history", ignore=unwanted)


def record_held_changes() -> None:
    script = "git init -q; git config core.pager less; echo {} >.mcp.json"
    (PROJECT / "set-up").write_text(script)
    run("-c", "bash set-up")


def record_jobs() -> None:
    run("-c", "echo plain; exit 3")
    steps = [{"id": "first", "run": "echo one"}, {"id": "second", "run": "echo two; exit 4"}]
    (HOME / "graph.json").write_text(json.dumps(steps))
    run("run", str(HOME / "graph.json"))
    run("-c", "seq -f %0999g 300")
    (HOME / "small.toml").write_text("[archive]\njob_bytes = 2048\n")
    run("--config", str(HOME / "small.toml"), "-c", "seq 5000")

    lost = start("--sandbox", "off", "-c", "echo before; echo $PPID >supervisor; sleep 3")
    supervisor = PROJECT / "supervisor"
    wait_until(lambda: supervisor.exists() and supervisor.read_text())
    time.sleep(1)
    os.kill(int(supervisor.read_text()), signal.SIGKILL)
    lost.communicate()
    supervisor.unlink()


def record_server() -> None:
    server = start("serve")
    call: dict[str, Any] = {"name": "cmd", "arguments": {"command": "sleep 2; echo task"}}
    task = request(server, "tools/call", **call)["taskId"]
    wait_until(lambda: request(server, "tasks/get", taskId=task)["status"] == "completed")

    call["arguments"] = {"command": "git fetch", "grant": ["unconfined"]}
    call["requestState"] = request(server, "tools/call", **call)["requestState"]
    answer = {"action": "accept", "content": {"approve": True, "scope": "always"}}
    request(server, "tools/call", **call, inputResponses={"approval": answer})
    server.communicate()

    server = start("serve", "--http", "0")
    token = STATE / "http-token"
    wait_until(lambda: token.exists() and token.read_text())
    server.terminate()
    server.communicate()


def record_approvals() -> None:
    run("-c", "printf approved")
    run("approve", run("approve").split()[0])
    run("-c", "printf pending")


def record(binary: Path, fixture: Path) -> None:
    for directory in (PROJECT, PROGRAM.parent, CONFIG / "policies"):
        directory.mkdir(parents=True)
    shutil.copy(binary, PROGRAM)
    (CONFIG / "policies/default").write_text("ask printf **\n")
    (CONFIG / "config.toml").write_text('[shell]\ndefault_action = "allow"\n')
    record_history(fixture)
    record_held_changes()
    record_jobs()
    record_approvals()
    (CONFIG / "config.toml").write_text("[jobs]\nwait_seconds = 1\n")
    record_server()
    for name in ("jobs", "workspaces", "tasks", "approvals", "protected"):
        shutil.copytree(STATE / name, fixture / "state" / name)
    for name in ("audit.jsonl", "grants.json", "http-token"):
        shutil.copy(STATE / name, fixture / "state")

    for directory in (HOME / ".local", HOME / ".config", PROJECT):
        shutil.rmtree(directory)
    PROJECT.mkdir()
    for host in HOSTS:
        run("init", host, "--hook")
    for host in ("vscode", "bash", "zsh"):
        run("init", host)
    # Under their own names, these files would configure whoever opens this repository.
    for path in HOME.rglob("*"):
        relative = path.relative_to(HOME)
        if path.is_file() and relative.parts[0] not in ("bin", "graph.json", "small.toml"):
            target = fixture / "init" / f"/{relative}".replace("/.", "/dot-")[1:]
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(path, target)


if __name__ == "__main__":
    HOME.mkdir()
    try:
        record(Path(sys.argv[1]), Path(sys.argv[2]))
    finally:
        shutil.rmtree(HOME)
