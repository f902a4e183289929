"""The shared site, and the tally that ends the report."""

from collections import Counter, defaultdict
from collections.abc import Iterator

import pytest

from harness.machine import build_oarlock
from workflows.comparison import Outcome
from workflows.machine import Kind, Site, open_site

Tally = defaultdict[Kind, Counter[Outcome]]
TALLY: Tally = defaultdict(Counter)


@pytest.fixture(scope="session")
def site() -> Iterator[Site]:
    with open_site(build_oarlock()) as site:
        yield site


@pytest.fixture
def tally() -> Tally:
    return TALLY


def pytest_terminal_summary(terminalreporter: pytest.TerminalReporter) -> None:
    for kind, counts in TALLY.items():
        parts = ", ".join(f"{counts[outcome]} {outcome}" for outcome in Outcome)
        terminalreporter.write_line(f"{kind}: of {counts.total()} workflows, {parts}")
