"""What an entry opens, and the ways round the list that must stay closed."""

import socket
from urllib.request import urlopen

import pytest

from harness.python_client import call, until
from network.hosts import PROXY_LOGIN, PROXY_PORT, UDP_PORT
from network.person import PENDING, fetch, finish, greetings
from network.world import HERE, LISTED, LISTED_6, OTHER, OTHER_6, PROXY, RESOLVER, THIRD
from workflows.machine import Kind

pytestmark = pytest.mark.anyio

FAILED = "failed"
ENTRIES = {
    "wildcard": (
        ["*.wild.test"],
        ["bad.wild.test"],
        {"a.wild.test": LISTED, "b.a.wild.test": LISTED}
        | {"wild.test": FAILED, "bad.wild.test": FAILED},
    ),
    "port": (["listed.test:8080"], [], {"listed.test:8080": LISTED, "listed.test:80": FAILED}),
    "range": (
        ["198.51.100.8/29", "[2001:db8::10/126]:80"],
        [],
        {LISTED: LISTED, f"[{LISTED_6}]": LISTED_6, f"[::ffff:{LISTED}]": LISTED}
        | {OTHER: FAILED, f"[{OTHER_6}]": FAILED, f"[{LISTED_6}]:8080": FAILED},
    ),
    "bare address": (["listed.test"], [], {LISTED: FAILED, f"[::ffff:{OTHER}]": FAILED}),
    "denied address": (
        ["listed.test", "other.test"],
        [OTHER],
        {"listed.test": LISTED, "other.test": FAILED},
    ),
    "search domain": (["wiki.corp.test"], [], {"wiki": LISTED, "secret": FAILED}),
    "short name": (["wiki"], [], {"wiki": LISTED, "secret": FAILED}),
    "hosts file": (["in-file.test"], [], {"in-file.test": THIRD, "other.test": FAILED}),
    "link-local": (["misled.test", "169.254.7.0/24"], [], {"misled.test": FAILED}),
}


@pytest.mark.parametrize("kind", [Kind.WITHOUT_NAMESPACES])
@pytest.mark.parametrize("entry", ENTRIES)
async def test_an_entry_opens_what_it_names_and_no_more(person, hosts, entry):
    listed, denied, expected = ENTRIES[entry]
    person.lists(*listed, denied=denied)
    reply = await person.job(fetch(*expected))

    assert greetings(reply) == expected, reply.text
    assert hosts.visits == [address for address in expected.values() if address != FAILED]
    assert "host:" in reply.text


async def test_a_name_is_followed_to_its_new_address(person, hosts):
    # Connections within a tenth of a second share a lookup.
    pause = "until [ -e moved ]; do sleep 0.02; done; sleep 0.2"
    async with person.connect() as client:
        command = f"{fetch('listed.test')}; {pause}; {fetch('listed.test:8080')}; touch done"
        await call(client, "cmd", command=command, wait_for="hello")
        hosts.zone["listed.test"] = THIRD
        person.write("moved", "")
        await until((person.workspace / "done").exists)

    assert hosts.visits == [LISTED, THIRD]


async def test_a_redirect_is_held_to_the_list(person, hosts):
    reply = await person.job(
        "curl -sL http://listed.test/to/listed6.test; curl -sL http://listed.test/to/other.test"
    )

    assert hosts.visits == [LISTED, LISTED_6, LISTED]
    assert "host:other.test needs approval" in reply.text


async def test_a_listed_name_sent_to_another_address_does_not_reach_it(person, hosts):
    curl = f"curl -s --cacert {hosts.certificate}"
    reply = await person.job(
        f"{curl} https://listed.test/; {curl} -H 'Host: listed.test' http://{OTHER}/; "
        f"{curl} --resolve listed.test:443:{OTHER} https://listed.test/; "
        f"{curl} --connect-to ::other.test: https://listed.test/"
    )

    assert hosts.visits == [LISTED]
    assert f"host:{OTHER} needs approval" in reply.text


SEND_DATAGRAMS = f"""
import contextlib, socket
query = b"ab\\1\\0\\0\\1" + bytes(6) + b"\\4leak\\4test\\0\\0\\1\\0\\1"
targets = [(it, {UDP_PORT}) for it in ["listed.test", "{OTHER}", "{OTHER_6}"]]
for target in [*targets, ("{RESOLVER}", 53)]:
    for send in [
        lambda it: it.sendto(query, target),
        lambda it: it.sendmsg([query], [], 0, target),
        lambda it: (it.connect(target), it.send(query)),
    ]:
        family = socket.AF_INET6 if ":" in target[0] else socket.AF_INET
        with socket.socket(family, socket.SOCK_DGRAM) as it, contextlib.suppress(OSError):
            send(it)
own = socket.socket(type=socket.SOCK_DGRAM)
own.bind(("127.0.0.1", 0))
socket.socket(type=socket.SOCK_DGRAM).sendto(b"from itself", own.getsockname())
print(own.recv(99).decode())
"""


async def test_no_datagram_leaves(person, hosts):
    person.write("send.py", SEND_DATAGRAMS)
    reply = await person.job("python3 send.py")
    # These come after any that the job sent.
    with socket.socket(type=socket.SOCK_DGRAM) as ours:
        ours.sendto(b"last", (OTHER, UDP_PORT))
    socket.gethostbyname("third.test")
    await until(lambda: b"last" in hosts.datagrams)

    assert "from itself" in reply.text
    assert hosts.datagrams == [b"last"]
    assert set(hosts.queries) == {"listed.test", "third.test"}


async def test_a_job_reaches_the_persons_server(person):
    both = {"family": socket.AF_INET6, "dualstack_ipv6": True}
    with socket.create_server(("::", 0), **both) as database:
        port = database.getsockname()[1]
        names = ["localhost", "app.localhost", "127.0.0.1", "::1"]
        reply = await person.job(
            " && ".join(f"echo {name} >/dev/tcp/{name}/{port}" for name in names)
        )
        assert reply.result["exit_code"] == 0, reply.text
        for name in names:
            with database.accept()[0] as visitor:
                assert visitor.recv(99).decode() == f"{name}\n"


@pytest.mark.parametrize("address", ["127.0.0.1", "0.0.0.0", "::"])
async def test_the_person_reaches_a_jobs_server_only_on_the_loopback(person, address):
    person.write("page", "from the job")
    async with person.connect() as client:
        command = f"python3 -u -m http.server --bind {address} 8000"
        await call(client, "cmd", command=command, wait_for="Serving")
        with urlopen("http://localhost:8000/page") as page:
            assert page.read() == b"from the job"
        assert "from the job" in (await finish(client, "curl -s localhost:8000/page")).text
        with pytest.raises(ConnectionRefusedError):
            socket.create_connection((HERE, 8000))


async def test_a_local_resolver_and_the_local_proxy_stay_closed(person):
    person.env["HTTPS_PROXY"] = f"http://localhost:{PROXY_PORT}"
    with (
        socket.create_server(("127.0.0.53", 53)) as resolver,
        socket.create_server(("0.0.0.0", PROXY_PORT)) as proxy,
    ):
        places = ["127.0.0.53:53", f"localhost:{PROXY_PORT}", f"127.0.0.9:{PROXY_PORT}"]
        reply = await person.job(fetch(*places))
        for listener in resolver, proxy:
            listener.setblocking(False)
            with pytest.raises(BlockingIOError):
                listener.accept()

    assert "this machine's resolver" in reply.text
    assert "the user's proxy" in reply.text
    assert not PENDING.search(reply.text)


async def test_the_list_holds_through_the_persons_proxy(person, hosts):
    url = f"http://{PROXY_LOGIN}@{PROXY}:{PROXY_PORT}"
    person.env |= {"HTTPS_PROXY": url, "http_proxy": url, "NO_PROXY": "third.test"}
    # Only the proxy knows the first.
    person.lists("beyond.test", "third.test")
    curl = f"curl -s --cacert {hosts.certificate}"
    reply = await person.job(
        f"{fetch('beyond.test', 'third.test', 'other.test')}; "
        f"{curl} https://beyond.test/; {curl} https://other.test/; "
        f"{curl} -H 'Host: other.test' http://beyond.test/; "
        f"{curl} -x {PROXY}:{PROXY_PORT} http://other.test/; "
        "cat /proc/[0-9]*/environ >variables 2>/dev/null"
    )

    expected = {"beyond.test": PROXY, "third.test": THIRD, "other.test": FAILED}
    assert greetings(reply) == expected, reply.text
    plain = "GET http://beyond.test/"
    assert hosts.proxied == [plain, "CONNECT beyond.test:443", plain]
    assert hosts.visits == [PROXY, THIRD, PROXY, PROXY]
    seen = (person.workspace / "variables").read_bytes()
    assert b"NO_PROXY=third.test" in seen
    password = PROXY_LOGIN.partition(":")[2].encode()
    files = [path for path in person.root.rglob("*") if path.is_file()]
    assert [path for path in files if password in path.read_bytes()] == []
