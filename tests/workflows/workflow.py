"""What a workflow is made of.

In its texts, `@PORT@` is a free port of loopback, `@HOME@` the scratch home, and `@TOOLS@` what
`.ci/install-workflow-tools` fetched.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Call:
    """A command of the agent's. A plain string is one that succeeds in the project's root."""

    command: str
    status: int = 0
    cwd: str = "."
    # The call returns once its output has this text, and the command runs on.
    wait_for: str | None = None


@dataclass(frozen=True)
class Person:
    """A command that the person runs in a terminal of their own, and that succeeds."""

    command: str


@dataclass(frozen=True)
class Workflow:
    name: str
    steps: Sequence[str | Call | Person]
    # Programs besides git, bash and the core utilities.
    needs: str = ""
    # Files by their path from the project. One that starts with `#!` is executable.
    files: Mapping[str, str] = field(default_factory=dict)
    # The person runs this after the project's first commit.
    setup: str = ""
    # The person runs this last, to stop a daemon that a failed run has left.
    teardown: str = ""
    # Patterns of files whose contents differ between two bare runs, and of those whose names do.
    varying: Sequence[str] = ()
    ignored: Sequence[str] = ()
    # It does what the threat model reserves for the person.
    needs_approval: bool = False
    # It is fast, and needs only what `.ci/install` fetches.
    quick: bool = False
