"""A connection to another host waits for the person, whom the official Python client asks."""

import anyio
import pytest

from harness.python_client import REVISION_OF_MODE
from network.person import NO, PENDING, fetch, finish, greetings, yes
from network.world import LISTED, OTHER, OTHER_6, THIRD
from workflows.machine import Kind

pytestmark = pytest.mark.anyio

COUNTED = f"echo x >>count; {fetch('other.test')}"
REACHED, REFUSED = {"other.test": OTHER}, {"other.test": "failed"}


@pytest.fixture
def kind():
    """Asking is the same on every kind of machine."""
    return Kind.WITHOUT_NAMESPACES


@pytest.fixture(params=REVISION_OF_MODE)
def mode(request):
    return request.param


def runs(person):
    return (person.workspace / "count").read_text().count("x")


async def test_a_waiting_connection_is_approved_once_and_then_declined(person, hosts, mode):
    async with person.connect(yes(), NO, mode=mode) as client:
        approved = await finish(client, COUNTED)
        assert (greetings(approved), runs(person)) == (REACHED, 1), approved.text
        declined = await finish(client, COUNTED)
        assert (greetings(declined), runs(person)) == (REFUSED, 2), declined.text

    assert "declined host:other.test" in declined.text
    assert ["connect to other.test, port 80" in it for it in person.prompts] == [True, True]
    assert hosts.visits == [OTHER]
    assert approved.result["hosts"] == [{"host": "other.test", "port": 80, "outcome": "reached"}]
    assert declined.result["hosts"] == [{"host": "other.test", "port": 80, "outcome": "refused"}]


@pytest.mark.parametrize(
    ("scope", "later"), [("until the server ends", REFUSED), ("always", REACHED)]
)
async def test_an_approval_lasts_as_long_as_its_scope(person, mode, scope, later):
    async with person.connect(yes(scope), mode=mode) as client:
        assert greetings(await finish(client, COUNTED)) == REACHED
        assert greetings(await finish(client, fetch("other.test"))) == REACHED
    assert len(person.prompts) == 1
    assert greetings(await person.job(COUNTED)) == later

    person.workspace = person.root / "another"
    person.workspace.mkdir()
    assert greetings(await person.job(COUNTED)) == REFUSED


async def test_fifty_connections_make_one_question(person, hosts, mode):
    async with person.connect(yes(), mode=mode) as client:
        await finish(client, "curl -sZ --parallel-immediate 'http://other.test/?[1-50]'")
        assert (len(person.prompts), hosts.visits) == (1, [OTHER] * 50)


# Its threads connect at one moment, as an event loop's connections could not.
TOGETHER = """
import socket, sys, threading
found = [socket.getaddrinfo(name, 80, type=socket.SOCK_STREAM)[0][4] for name in sys.argv[1:]]
barrier = threading.Barrier(len(found))

def get(address):
    barrier.wait()
    with socket.create_connection(address[:2]) as server:
        server.sendall(b"GET / HTTP/1.0\\r\\n\\r\\n")
        server.recv(1)

for address in found:
    threading.Thread(target=get, args=[address]).start()
"""


async def test_several_hosts_share_a_question(person, hosts):
    names = ["other.test", "other6.test", "third.test"]
    person.write("together.py", TOGETHER)
    await person.job(f"python3 together.py {' '.join(names)}", yes())

    (prompt,) = person.prompts
    assert all(f"host:{name}" in prompt for name in names)
    assert sorted(hosts.visits) == [OTHER, THIRD, OTHER_6]


async def test_one_command_asks_twice_and_runs_once(person, mode):
    async with person.connect(yes(), NO, mode=mode) as client:
        reply = await finish(client, f"{COUNTED}; {fetch('third.test')}")

    assert greetings(reply) == REACHED | {"third.test": "failed"}, reply.text
    assert (len(person.prompts), runs(person)) == (2, 1)


async def test_a_client_that_cannot_ask_gets_a_pending_id(person, mode):
    async with person.connect(mode=mode) as client:
        refused = await finish(client, "curl -s http://other.test/ >/dev/null 2>&1; true")
        assert "host:other.test" in refused.text
        (pending,) = PENDING.findall(refused.text)
        assert person.run(person.oarlock, "approve", pending).returncode == 0
        assert greetings(await finish(client, COUNTED)) == REACHED
        assert greetings(await finish(client, COUNTED)) == REFUSED


async def test_the_command_line_approves_a_job_that_waits(person):
    said = []

    async def approve_elsewhere(_context, _prompt):
        listed = person.run(person.oarlock, "approve").stdout
        pending = next(word for word in listed.split() if word.startswith("ask_"))
        said.append(person.run(person.oarlock, "approve", pending).stdout)
        await anyio.sleep_forever()

    async with person.connect(elicitation_callback=approve_elsewhere) as client:
        reply = await finish(client, COUNTED)

    assert [text.splitlines()[-1] for text in said] == ["Approved. The job that waited goes on."]
    assert (greetings(reply), runs(person)) == (REACHED, 1), reply.text


async def test_a_denied_host_is_not_asked_about(person, hosts):
    person.lists("listed.test", denied=["other.test"])
    reply = await person.job(fetch("other.test", "listed.test"), yes())

    assert (person.prompts, hosts.visits) == ([], [LISTED])
    assert "sandbox.denied_hosts" in reply.text
    audit = person.run(person.oarlock, "audit").stdout
    assert "host:other.test" in audit
    assert "host:listed.test" in audit
