"""The tests leave the machine's network for good, so they run in a pytest of their own."""

import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

import pytest

from harness.machine import build_oarlock
from network import world
from network.hosts import Hosts
from network.person import Person
from workflows.machine import Kind, Machine, Site, open_site


@pytest.fixture(scope="session")
def site() -> Iterator[Site]:
    with open_site(build_oarlock()) as site:
        yield site


@pytest.fixture(scope="session")
def far_side(site: Site) -> Hosts:
    hosts = world.enter(site.root, lambda: Hosts(site.root))
    hosts.resolve_at(world.LOCAL_RESOLVER)
    return hosts


@pytest.fixture
def hosts(far_side: Hosts) -> Hosts:
    far_side.reset()
    return far_side


@pytest.fixture(params=Kind)
def kind(request: pytest.FixtureRequest) -> Kind:
    return Kind(request.param)


@pytest.fixture
def person(site: Site, hosts: Hosts, kind: Kind) -> Iterator[Person]:
    root = Path(tempfile.mkdtemp(dir=site.root))
    person = Person(root, site, Machine.of(kind))
    yield person
    person.kill_jobs()
    shutil.rmtree(root, ignore_errors=True)


@pytest.fixture
def anyio_backend() -> str:
    return "asyncio"


@pytest.fixture(scope="session")
def programs(site: Site) -> Path:
    """The directory of the test clients, built."""
    site.require("musl-gcc go javac")
    directory = shutil.copytree(Path(__file__).with_name("programs"), site.root / "programs")
    builds = [
        "musl-gcc -static -o get-musl get.c",
        "musl-gcc -static -o timer timer.c",
        "go build -o get-go get.go",
        "javac -J-XX:TieredStopAtLevel=1 Get.java",
    ]
    started = [subprocess.Popen(build.split(), cwd=directory) for build in builds]
    assert [build.wait() for build in started] == [0] * len(builds)
    return directory
