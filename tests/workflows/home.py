"""A throwaway person: a home with a project in it, and a terminal."""

import os
import signal
import socket
import subprocess
import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from harness.machine import PATIENCE_SECONDS
from workflows.machine import Machine, Site
from workflows.workflow import Call, Workflow

# These keep git from asking, and every tool off the network.
SETTINGS = {
    ".gitconfig": "[user]\nname = Ada\nemail = ada@example.com\n[init]\ndefaultBranch = main\n"
    '[core]\neditor = true\n[protocol "file"]\nallow = always\n',
    ".npmrc": "offline=true\naudit=false\nfund=false\nupdate-notifier=false\n",
    ".config/pnpm/config.yaml": "offline: true\nupdateNotifier: false\n",
    ".config/pip/pip.conf": "[global]\nno-index = true\ndisable-pip-version-check = true\n",
    ".config/uv/uv.toml": "offline = true\n",
    ".config/go/env": "GOPROXY=off\nGOSUMDB=off\n",
}

# With fixed dates, the commits of the setup have the same ids in both runs.
FIRST_COMMIT = """
export GIT_AUTHOR_DATE='1700000000 +0000' GIT_COMMITTER_DATE='1700000000 +0000'
set -e
git init -q && git add -A && git commit -qm first
"""


@dataclass(frozen=True)
class Result:
    # None while the command runs.
    status: int | None
    output: str


class Home:
    def __init__(self, path: Path, site: Site, machine: Machine) -> None:
        self.path = path
        self.site = site
        self.machine = machine
        self.project = path / "code/project"
        self.env = {"HOME": str(path), "LANG": "C.UTF-8", "PATH": site.search_path}
        with socket.create_server(("127.0.0.1", 0)) as listener:
            self.port: int = listener.getsockname()[1]
        self._started: list[subprocess.Popen[bytes]] = []

    def fill(self, text: str) -> str:
        text = text.replace("@PORT@", str(self.port)).replace("@HOME@", str(self.path))
        return text.replace("@TOOLS@", str(self.site.root / "tools"))

    def set_up(self, workflow: Workflow) -> None:
        files = {self.path / name: text for name, text in SETTINGS.items()}
        for name, text in {"README": "one\n", **workflow.files}.items():
            files[Path(os.path.normpath(self.project / name))] = text
        for path, text in files.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(self.fill(text))
            path.chmod(0o755 if text.startswith("#!") else 0o644)
        if self.machine.user != os.geteuid():
            for path in [self.path, *self.path.rglob("*")]:
                os.chown(path, self.machine.user, self.machine.user)
        result = self.run(Call(FIRST_COMMIT + workflow.setup))
        assert result.status == 0, f"the setup failed:\n{result.output}"

    def run(self, call: Call) -> Result:
        """Runs the call with no oarlock."""
        # A pipe would stay open for as long as a daemon lives.
        with tempfile.NamedTemporaryFile("ab") as log:
            process = subprocess.Popen(
                [*self.machine.as_user, "bash", "-c", self.fill(call.command)],
                cwd=self.project / call.cwd,
                env=self.env,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
            self._started.append(process)
            deadline = time.monotonic() + PATIENCE_SECONDS
            while True:
                status, output = _status_of(process), Path(log.name).read_text(errors="replace")
                if status is not None or (call.wait_for and call.wait_for in output):
                    return Result(status, output)
                assert time.monotonic() < deadline, f"`{call.command}` hangs:\n{output}"
                time.sleep(0.01)

    def end_processes(self) -> None:
        while self._started:
            process = self._started.pop()
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()


def _status_of(process: subprocess.Popen[bytes]) -> int | None:
    """Leaves the process uncollected, so that its group's id stays ours until we end the group."""
    ended = os.waitid(os.P_PID, process.pid, os.WEXITED | os.WNOHANG | os.WNOWAIT)
    if ended is None:
        return None
    return ended.si_status + (0 if ended.si_code == os.CLD_EXITED else 128)
