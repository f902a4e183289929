"""Fixtures shared by the tests that drive oarlock with other people's clients."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import pytest

from harness.machine import REPOSITORY, build_oarlock, leave_the_network
from harness.model import ScriptedModel, scripted_model
from harness.scratch import Scratch


@pytest.fixture(scope="session")
def oarlock() -> Path:
    return build_oarlock()


@pytest.fixture(scope="session")
def offline(oarlock: Path) -> None:
    """Keeps clients from calling home. Comes after the build, which may need the network."""
    leave_the_network()


@pytest.fixture
def scratch(oarlock: Path) -> Iterator[Scratch]:
    # Codex treats a home under the system's temporary directory differently from a real one.
    parent = REPOSITORY / "target" / "tmp"
    # Sandboxes leave these writable, so a checkout in one cannot hold the home.
    if parent.is_relative_to("/tmp") or parent.is_relative_to("/var/tmp"):
        parent = Path.home() / ".cache" / "oarlock-tests"
    parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=parent, ignore_cleanup_errors=True) as root:
        scratch = Scratch(Path(root), oarlock)
        yield scratch
        scratch.kill_jobs()


@pytest.fixture
def model(offline: None) -> Iterator[ScriptedModel]:
    with scripted_model() as model:
        yield model


@pytest.fixture
def anyio_backend() -> str:
    return "asyncio"
