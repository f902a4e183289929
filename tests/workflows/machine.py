"""The kinds of machine, and a place on this one where any user finds the tools."""

import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

import pytest

from harness.machine import unavailable

NOBODY = 65534
SYSTEM_PATH = ["/usr/local/bin", "/usr/bin", "/bin"]

# Each user namespace has its own limit, so this is not the machine's.
FORBID_NAMESPACES = [
    *("unshare", "--map-current-user", "--keep-caps", "sh", "-c"),
    "echo 0 > /proc/sys/user/max_user_namespaces && "
    'exec setpriv --inh-caps=-all --ambient-caps=-all "$@"',
    "sh",
]


class Kind(StrEnum):
    ROOT = "root"
    UNPRIVILEGED = "unprivileged"
    WITHOUT_NAMESPACES = "without_namespaces"


@dataclass(frozen=True)
class Machine:
    """`as_user` starts a program of the person's, and `as_server` starts oarlock."""

    user: int
    as_user: list[str]
    as_server: list[str]

    @classmethod
    def of(cls, kind: Kind) -> "Machine":
        user, as_user = os.geteuid(), []
        if kind is Kind.ROOT and user != 0:
            pytest.skip("the tests do not run as root")
        if kind is not Kind.ROOT and user == 0:
            user = NOBODY
            as_user = ["setpriv", f"--reuid={user}", f"--regid={user}", "--clear-groups"]
        has_namespaces = _succeeds([*as_user, "unshare", "--map-root-user", "--mount", "true"])
        if kind is Kind.UNPRIVILEGED and not has_namespaces:
            pytest.skip("this machine gives an unprivileged user no namespaces")
        if kind is Kind.WITHOUT_NAMESPACES and has_namespaces:
            return cls(user, as_user, as_user + FORBID_NAMESPACES)
        return cls(user, as_user, as_user)


@dataclass(frozen=True)
class Site:
    """Holds the scratch homes, and the tools that they share."""

    root: Path
    search_path: str

    @property
    def oarlock(self) -> Path:
        return self.root / "oarlock"

    def require(self, programs: str) -> None:
        for program in programs.split():
            if not shutil.which(program, path=self.search_path):
                unavailable(
                    f"{program} is not installed: run `bash .ci/install` and "
                    "`bash .ci/install-workflow-tools`, then `source .ci/env`"
                )


@contextmanager
def open_site(oarlock: Path) -> Iterator[Site]:
    # Jobs may write all of the temporary directories, and only root may enter root's home.
    parent = Path("/home") if os.geteuid() == 0 else Path.home()
    with tempfile.TemporaryDirectory(prefix="oarlock-", dir=parent) as name:
        root = Path(name).resolve()
        root.chmod(0o755)
        shutil.copy(oarlock, root / "oarlock")
        directories = []
        for tool, parts in _installations().items():
            (root / tool).mkdir()
            if not _succeeds(["cp", "--archive", "--link", *parts, root / tool]):
                copy = ["cp", "--archive", "--remove-destination"]
                subprocess.run([*copy, *parts, root / tool], check=True)
            directories.append(root / tool / "bin")
        directories += sorted(Path("/usr/lib/postgresql").glob("*/bin"))[-1:]
        yield Site(root, os.pathsep.join([*map(str, directories), *SYSTEM_PATH]))


def _installations() -> dict[str, list[Path]]:
    """The parts of each tool that may lie in the real home."""
    found = {}
    caches = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    tools = Path(os.environ.get("OARLOCK_CI_CACHE") or caches / "oarlock-ci") / "workflows"
    if (tools / "installed").exists():
        found["tools"] = list(tools.iterdir())
    if shutil.which("rustc"):
        sysroot = subprocess.check_output(["rustc", "--print", "sysroot"], text=True).strip()
        if f"{sysroot}/bin" not in SYSTEM_PATH:
            found["rust"] = [Path(sysroot, "bin"), Path(sysroot, "lib")]
    return found


def _succeeds(argv: Sequence[str | Path]) -> bool:
    return subprocess.run(argv, stdin=subprocess.DEVNULL, capture_output=True).returncode == 0
