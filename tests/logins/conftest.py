"""The tests leave the machine's network and mounts for good, so they get a pytest of their own."""

import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

import pytest

from harness.machine import build_oarlock
from logins.forge import Forge, open_forge
from network.person import Person
from workflows.machine import NOBODY, Kind, Machine, Site, open_site

SOMEBODY = 60002


def as_somebody(machine: Machine) -> Machine:
    """In a user namespace root's files seem to be nobody's, which must not make them the user's."""
    as_user, as_server = (
        [word.replace(str(NOBODY), str(SOMEBODY)) for word in words]
        for words in (machine.as_user, machine.as_server)
    )
    return Machine(SOMEBODY if machine.user == NOBODY else machine.user, as_user, as_server)


@pytest.fixture(scope="session")
def site() -> Iterator[Site]:
    with open_site(build_oarlock()) as site:
        yield site


@pytest.fixture(scope="session")
def running_forge(site: Site) -> Iterator[Forge]:
    with open_forge(site) as forge:
        yield forge


@pytest.fixture
def kind() -> Kind:
    return Kind.UNPRIVILEGED


@pytest.fixture
def person(site: Site, running_forge: Forge, kind: Kind) -> Iterator[Person]:
    """Has the default settings, and no login yet."""
    root = Path(tempfile.mkdtemp(dir=site.root))
    person = Person(root, site, as_somebody(Machine.of(kind)))
    person.write_home(".config/oarlock/config.toml", "")
    person.write_home(".gitconfig", "[user]\nname = Pat\nemail = pat@example.com\n")
    person.env["GIT_CONFIG_NOSYSTEM"] = "1"
    running_forge.enrol(person)
    yield person
    person.kill_jobs()
    shutil.rmtree(root, ignore_errors=True)


@pytest.fixture
def forge(running_forge: Forge, person: Person) -> Forge:
    """Has new repositories, and the person has a key and a token for it."""
    running_forge.reset()
    running_forge.give_logins(person)
    return running_forge


@pytest.fixture
def anyio_backend() -> str:
    return "asyncio"
