"""What works outside works inside, with at most one approval."""

import pytest

from workflows.catalog import WORKFLOWS
from workflows.comparison import Outcome, compare
from workflows.conftest import Tally
from workflows.machine import Kind, Machine, Site
from workflows.workflow import Workflow

CASES = [pytest.param(it, id=it.name, marks=[pytest.mark.quick] * it.quick) for it in WORKFLOWS]


@pytest.mark.parametrize("workflow", CASES)
@pytest.mark.parametrize("kind", Kind)
def test_matches_the_bare_run(workflow: Workflow, kind: Kind, site: Site, tally: Tally) -> None:
    site.require(workflow.needs)
    comparison = compare(workflow, site, Machine.of(kind))
    tally[kind][comparison.outcome] += 1
    expected = Outcome.ONE_APPROVAL if workflow.needs_approval else Outcome.NO_PROMPT
    if comparison.outcome is not expected:
        pytest.fail(comparison.report, pytrace=False)


@pytest.mark.parametrize("kind", Kind)
def test_nearly_all_need_no_prompt(kind: Kind, tally: Tally) -> None:
    counts = tally.get(kind)
    if counts is None or counts.total() < len(WORKFLOWS):
        pytest.skip("not every workflow was compared on this kind of machine")
    assert counts[Outcome.SILENT] == counts[Outcome.FAILED] == 0
    assert counts[Outcome.NO_PROMPT] >= 0.95 * counts.total()


# Only a confined job has this variable, so these differ on purpose.
@pytest.mark.quick
@pytest.mark.parametrize(
    "command",
    [
        'test -z "$OARLOCK_SANDBOX"',
        'echo "$OARLOCK_SANDBOX" > README',
        'test -n "$OARLOCK_SANDBOX" || git config pull.rebase true',
        'test -n "$OARLOCK_SANDBOX" || touch .git/hooks/pre-push',
        'test -n "$OARLOCK_SANDBOX" || git commit --allow-empty -m more',
    ],
    ids=["status", "contents", "setting", "hook", "commit"],
)
def test_a_silent_difference_is_noticed(command: str, site: Site) -> None:
    workflow = Workflow("differs", ["sh differ.sh"], files={"differ.sh": command})
    comparison = compare(workflow, site, Machine.of(Kind.WITHOUT_NAMESPACES))
    assert comparison.outcome is Outcome.SILENT, comparison.report
