"""Runs a workflow twice, and says how the second run compares."""

import difflib
import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from workflows.agent import start_agent
from workflows.files import files_left
from workflows.home import Home, Result
from workflows.machine import Machine, Site
from workflows.workflow import Call, Person, Workflow

MOST_FILES_SHOWN = 12


class Outcome(StrEnum):
    NO_PROMPT = "match with no prompt"
    ONE_APPROVAL = "match after one approval"
    FAILED = "fail"
    SILENT = "differ silently"


@dataclass(frozen=True)
class Comparison:
    outcome: Outcome
    report: str


def compare(workflow: Workflow, site: Site, machine: Machine) -> Comparison:
    # Both homes have the same path, because tools write it into files and hash it into names.
    path = Path(tempfile.mkdtemp(prefix="home-", dir=site.root))
    with _fresh_home(path, workflow, site, machine) as home:
        broken = _play(workflow, home, home.run)
        assert not broken, "the workflow fails without oarlock:\n" + "\n".join(broken)
        expected = files_left(home, workflow)
    with _fresh_home(path, workflow, site, machine) as home, start_agent(home) as agent:
        differences = _play(workflow, home, agent.run)
        differences += _differences(expected, files_left(home, workflow))

    if differences:
        outcome = Outcome.FAILED if agent.was_told else Outcome.SILENT
    else:
        by_approvals = {0: Outcome.NO_PROMPT, 1: Outcome.ONE_APPROVAL}
        outcome = by_approvals.get(agent.approvals, Outcome.FAILED)
    heading = f"{outcome.name}, with {agent.approvals} approvals"
    return Comparison(outcome, "\n".join([heading, *differences, "", *agent.transcript]))


@contextmanager
def _fresh_home(path: Path, workflow: Workflow, site: Site, machine: Machine) -> Iterator[Home]:
    path.mkdir(exist_ok=True)
    path.chmod(0o755)
    home = Home(path, site, machine)
    try:
        home.set_up(workflow)
        yield home
    finally:
        # Go makes its module cache read-only.
        home.run(Call(f"{workflow.teardown}\nchmod -R u+rwX ~"))
        home.end_processes()
        shutil.rmtree(path, ignore_errors=True)


def _play(workflow: Workflow, home: Home, run: Callable[[Call], Result]) -> list[str]:
    """Names each step whose status is not the workflow's, which the bare run must show too."""
    wrong = []
    for step in workflow.steps:
        if isinstance(step, Person):
            call = Call(step.command)
            result = home.run(call)
        else:
            call = Call(step) if isinstance(step, str) else step
            result = run(call)
        expected = None if call.wait_for else call.status
        if result.status != expected:
            wrong.append(f"`{call.command}` gave {result.status}, not {expected}:\n{result.output}")
    return wrong


def _differences(bare: dict[str, str], served: dict[str, str]) -> list[str]:
    names = [name for name in sorted(bare | served) if bare.get(name) != served.get(name)]
    shown = []
    for name in names[:MOST_FILES_SHOWN]:
        before, after = (side.get(name, "(absent)").splitlines() for side in (bare, served))
        lines = [line for line in difflib.ndiff(before, after) if line[0] in "+-"]
        shown.append("\n    ".join([f"~/{name} differs (- bare, + served):", *lines[:8]]))
    if len(names) > len(shown):
        shown.append(f"and {len(names) - len(shown)} more files")
    return shown
