"""An agent that calls `oarlock serve`, and a person who approves what a reply asks for."""

import json
import re
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from harness.machine import PATIENCE_SECONDS
from harness.scratch import job_id_in
from workflows.home import Home, Result
from workflows.workflow import Call

PENDING = re.compile(r"oarlock approve (ask_\w+)")
GRANT = re.compile(r'grant=(\[".*?"\])')
# A status line with one of these words tells the agent that oarlock stood in the way.
OBSTACLE = re.compile(r"^\[.*\b(sandbox|grant|approve|held|protected|withheld)\b.*\]$", re.M)
# Enough to follow two hints in turn, and so to count a second approval.
MOST_ATTEMPTS = 5


class Agent:
    def __init__(self, home: Home, server: subprocess.Popen[str]) -> None:
        self._home = home
        self._server = server
        self._requests = 0
        self.approvals = 0
        self.was_told = False
        self.transcript: list[str] = []

    def greet(self) -> None:
        client = {"name": "workflows", "version": "1"}
        self._request(
            "initialize", protocolVersion="2025-11-25", capabilities={}, clientInfo=client
        )
        self._send({"method": "notifications/initialized"})

    def run(self, call: Call) -> Result:
        """Makes the call, and does what its replies say until they ask for nothing more."""
        arguments: dict[str, object] = {
            "command": self._home.fill(call.command),
            "wait": PATIENCE_SECONDS,
        }
        if call.cwd != ".":
            arguments["cwd"] = call.cwd
        if call.wait_for:
            arguments["wait_for"] = re.escape(call.wait_for)
        for _ in range(MOST_ATTEMPTS):
            result, is_refused = self._cmd(arguments)
            self.transcript.append(f"> {json.dumps(arguments)}\n{result.output}")
            self.was_told |= is_refused or bool(OBSTACLE.search(result.output))
            pending = dict.fromkeys(PENDING.findall(result.output))
            for question in pending:
                self._approve(question)
            hint = GRANT.search(result.output)
            if is_refused and pending:
                continue
            if not hint or json.loads(hint[1]) == arguments.get("grant"):
                break
            arguments["grant"] = json.loads(hint[1])
        return result

    def clean_up(self) -> None:
        """Jobs and their temporary directory outlive the server by design."""
        for line in self._oarlock("ps").stdout.splitlines():
            if line.startswith("cmd_") and "running" in line:
                self._oarlock("kill", job_id_in(line))
        temporary = Path(self._cmd({"command": "printenv TMPDIR"})[0].output.partition("\n")[0])
        if temporary.is_absolute() and temporary.name.startswith("oarlock-"):
            shutil.rmtree(temporary, ignore_errors=True)

    def _approve(self, question: str) -> None:
        approved = self._oarlock("approve", question)
        self.approvals += 1
        self.transcript.append(f"$ oarlock approve {question}\n{approved.stdout}{approved.stderr}")

    def _oarlock(self, *arguments: str) -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            [*self._home.machine.as_user, self._home.site.oarlock, *arguments],
            cwd=self._home.project,
            env=self._home.env,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=PATIENCE_SECONDS,
        )

    def _cmd(self, arguments: dict[str, object]) -> tuple[Result, bool]:
        reply = self._request("tools/call", name="cmd", arguments=arguments)
        job = reply.get("_meta", {}).get("oarlock/result", {})
        is_refused = bool(reply.get("isError"))
        status = 128 + job["signal"] if job.get("signal") else job.get("exit_code")
        return Result(-1 if is_refused else status, reply["content"][0]["text"]), is_refused

    def _request(self, method: str, **params: object) -> Any:
        self._requests += 1
        self._send({"id": self._requests, "method": method, "params": params})
        assert self._server.stdout
        for line in self._server.stdout:
            message = json.loads(line)
            if message.get("id") == self._requests:
                assert "result" in message, message
                return message["result"]
        raise AssertionError(f"the server ended with status {self._server.wait()}")

    def _send(self, message: dict[str, object]) -> None:
        print(json.dumps({"jsonrpc": "2.0"} | message), file=self._server.stdin, flush=True)


@contextmanager
def start_agent(home: Home) -> Iterator[Agent]:
    with subprocess.Popen(
        [*home.machine.as_server, home.site.oarlock, "serve"],
        cwd=home.project,
        env=home.env,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
        start_new_session=True,
    ) as server:
        agent = Agent(home, server)
        agent.greet()
        try:
            yield agent
        finally:
            agent.clean_up()
