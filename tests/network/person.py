"""A throwaway person on some kind of machine, whose jobs are held to a list of hosts."""

import json
import re
import subprocess
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from mcp import Client
from mcp.types import ElicitResult

from harness.machine import PATIENCE_SECONDS
from harness.python_client import Reply, call, connect
from harness.scratch import Scratch, Server
from workflows.machine import Machine, Site

PENDING = re.compile(r"oarlock approve (ask_\w+)")
NO = ElicitResult(action="decline")


def yes(scope: str = "once") -> ElicitResult:
    return ElicitResult(action="accept", content={"approve": True, "scope": scope})


class Person(Scratch):
    def __init__(self, root: Path, site: Site, machine: Machine) -> None:
        self.machine = machine
        super().__init__(root, site.oarlock)
        self.env["PATH"] = site.search_path
        self.prompts: list[str] = []
        self.lists("listed.test", "listed6.test")

    def lists(self, *hosts: str, denied: Sequence[str] = ()) -> None:
        self.write_home(
            ".config/oarlock/config.toml",
            f'[sandbox]\nnetwork = "listed"\nhosts = {json.dumps(hosts)}\n'
            f"denied_hosts = {json.dumps(denied)}\n",
        )

    def run(
        self, *argv: str | Path, env: dict[str, str] | None = None
    ) -> subprocess.CompletedProcess[str]:
        self._take_files()
        return super().run(*self.machine.as_user, *argv, env=env)

    def _take_files(self) -> None:
        subprocess.run(["chown", "-fR", str(self.machine.user), self.root], check=False)

    def write(self, name: str, text: str) -> None:
        (self.workspace / name).write_text(text)

    def connect(self, *answers: ElicitResult, mode: str = "legacy", **options: Any) -> Client:
        """Starts a server. Its client gives these answers in turn, and without any cannot ask."""
        left = list(answers)

        async def answer(_context: object, prompt: Any) -> ElicitResult:
            self.prompts.append(prompt.message)
            return left.pop(0) if left else NO

        if answers:
            options["elicitation_callback"] = answer
        self._take_files()
        argv = [*self.machine.as_server, str(self.oarlock), "serve"]
        return connect(Server(argv[0], argv[1:], self.env, self.workspace), mode, **options)

    async def job(self, command: str, *answers: ElicitResult) -> Reply:
        """Runs one command to its end, on a server of its own."""
        async with self.connect(*answers) as client:
            return await finish(client, command)


async def finish(client: Client, command: str, **arguments: object) -> Reply:
    return await call(client, "cmd", command=command, wait=PATIENCE_SECONDS, **arguments)


def fetch(*hosts: str) -> str:
    """A command that prints, for each host, the address that greeted it or `failed`."""
    one = 'echo "$host: $(curl -gs -m 30 "http://$host/" || echo failed)"'
    return f"for host in {' '.join(map(repr, hosts))}; do {one}; done"


def greetings(reply: Reply) -> dict[str, str]:
    return dict(re.findall(r"^(\S+): (?:hello from )?([0-9a-f.:]+|failed)$", reply.text, re.M))
