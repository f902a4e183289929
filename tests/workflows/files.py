"""What a run has left in its home, in a form that is equal for two equal runs."""

import hashlib
import os
import shlex
from collections.abc import Sequence
from fnmatch import fnmatch
from pathlib import Path

from workflows.home import Home
from workflows.workflow import Call, Workflow

# Jobs may be given another cache directory, so workflows check their caches by using them.
UNCOMPARED = [
    *(".cache", ".bun/install/cache", ".cargo/.global-cache", ".npm/_logs"),
    *(".local/state/oarlock", ".local/state/oarlock-caches", ".local/state/oarlock-logins"),
]
VARYING = ["*.pyc", ".npm/_cacache/index-v5/*"]

# The rest of a git directory holds times or commit ids, and git describes it instead.
COMPARED_IN_GIT = {
    "hooks",
    "info",
    "modules",
    "worktrees",
    "gitdir",
    "commondir",
    "config.worktree",
}
DESCRIBE_REPOSITORY = """
git config --file config --list | sort --stable --field-separator== --key=1,1
export GIT_DIR=. GIT_WORK_TREE=.
git symbolic-ref --quiet HEAD
git for-each-ref --format='%(refname) %(tree) %(subject)'
git log --all --format='%T %s' | sort
git ls-files --stage
"""
LONGEST_TEXT = 2000


def files_left(home: Home, workflow: Workflow) -> dict[str, str]:
    """Describes each file by its path from the home."""
    found: dict[str, str] = {}

    def visit(path: Path) -> None:
        name = str(path.relative_to(home.path))
        if name in UNCOMPARED or _matches(name, workflow.ignored):
            return
        # Elsewhere oarlock makes a tool's empty directories and lock files ahead of their use.
        is_code = name.startswith("code/")
        if path.is_symlink():
            found[name] = f"a link to {path.readlink()}"
        elif path.is_dir():
            if is_code:
                found[name] = "a directory"
            children = list(path.iterdir())
            if (path / "HEAD").is_file() and not name.endswith("/logs"):
                children = [child for child in children if child.name in COMPARED_IN_GIT]
                if (path / "objects").is_dir():
                    found[name] = _repository(home, path)
            for child in children:
                visit(child)
        elif not path.is_file():
            found[name] = "a special file"
        elif is_code or path.stat().st_size:
            varies = _matches(name, [*VARYING, *workflow.varying])
            mode = "executable" if path.stat().st_mode & 0o100 else "plain"
            found[name] = f"{mode}\n{'' if varies else _contents(path)}"

    visit(home.path)
    return {name: text.replace(f":{home.port}", ":@PORT@") for name, text in found.items()}


def _matches(name: str, patterns: Sequence[str]) -> bool:
    """A pattern starts at the home or at any directory below it."""
    return any(fnmatch(name, it) or fnmatch(name, f"*{os.sep}{it}") for it in patterns)


def _repository(home: Home, path: Path) -> str:
    described = home.run(Call(f"set -o pipefail; cd {shlex.quote(str(path))}{DESCRIBE_REPOSITORY}"))
    return described.output


def _contents(path: Path) -> str:
    data = path.read_bytes()
    if len(data) > LONGEST_TEXT or b"\0" in data:
        return hashlib.sha256(data).hexdigest()
    return data.decode(errors="backslashreplace")
