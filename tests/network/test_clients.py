"""Real tools, with no setting of their own, reach a listed host and are refused another."""

import io
import json
import subprocess
import tarfile
import zipfile

import pytest

from network.person import fetch, greetings
from network.world import LISTED, LISTED_6, LOCAL_RESOLVER, RESOLVER_6, SYSTEM_FILES

pytestmark = pytest.mark.anyio

EXPECTED = {
    "listed.test": LISTED,
    "listed6.test": LISTED_6,
    "other.test": "failed",
    "other6.test": "failed",
}
NAMES = " ".join(EXPECTED)


def each(command):
    greeting = f"{command} 2>&1 | grep -m1 -o 'hello from [0-9a-f.:]*' || echo failed"
    return f'for host in {NAMES}; do echo "$host: $({greeting})"; done'


CLIENTS = {
    "curl": ("curl", fetch(*EXPECTED)),
    "node": ("node", f"node @/get.mjs {NAMES}"),
    "python": ("python3", f"python3 @/get.py {NAMES}"),
    "go": ("", f"GODEBUG=netdns=go @/get-go {NAMES}"),
    "musl": ("", f"@/get-musl {NAMES}"),
    "java": ("java", f"java -XX:TieredStopAtLevel=1 -cp @ Get {NAMES}"),
    "ssh": ("ssh", each("ssh -v -F none -o BatchMode=yes $host true")),
    "psql": ("psql", each("psql -w -h $host -c 'select 1'")),
}


def assert_only_listed_were_reached(reply, hosts):
    assert set(hosts.visits) == {LISTED, LISTED_6}
    assert "host:other.test needs approval" in reply.text
    assert "host:other6.test needs approval" in reply.text
    assert not [name for name in hosts.queries if "other" in name]


@pytest.mark.parametrize("client", CLIENTS)
async def test_a_client_reaches_only_listed_hosts(person, hosts, site, programs, client):
    needed, command = CLIENTS[client]
    site.require(needed)
    person.write("try.sh", command.replace("@", str(programs)))
    reply = await person.job("sh try.sh")

    assert greetings(reply) == EXPECTED, reply.text
    assert_only_listed_were_reached(reply, hosts)


@pytest.fixture(params=[LOCAL_RESOLVER, RESOLVER_6])
def another_resolver(request, site, hosts):
    """Ubuntu's resolver is on the loopback. This file is mounted over the system's."""
    settings = site.root / "resolv.conf"
    settings.write_text(f"nameserver {request.param}\noptions edns0 trust-ad\nsearch .\n")
    yield
    settings.write_text(SYSTEM_FILES["resolv.conf"])


@pytest.mark.usefixtures("another_resolver")
async def test_each_kind_of_lookup_works_with_another_resolver(person, hosts, programs):
    commands = [CLIENTS[client][1] for client in ("curl", "go", "musl")]
    person.write("try.sh", "\n".join(commands).replace("@", str(programs)))
    reply = await person.job("sh try.sh")

    assert hosts.visits == [LISTED, LISTED_6] * len(commands), reply.text
    assert_only_listed_were_reached(reply, hosts)


def serve(hosts, name, content):
    path = hosts.files / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())


def pom(name, parent=None, more=""):
    def named(name):
        return f"<groupId>t</groupId><artifactId>{name}</artifactId><version>1</version>"

    parent = f"<parent>{named(parent)}<relativePath/></parent>" if parent else ""
    model = "<modelVersion>4.0.0</modelVersion><packaging>pom</packaging>"
    return f"<project>{model}{parent}{named(name)}{more}</project>"


async def test_maven_fetches_parents_from_listed_repositories(person, hosts, site):
    site.require("mvn")
    serve(hosts, "listed.test/t/four/1/four-1.pom", pom("four", "six"))
    serve(hosts, "listed6.test/t/six/1/six-1.pom", pom("six"))
    repositories = "".join(
        f"<repository><id>{host}</id><url>http://{host}/{host}</url></repository>"
        for host in reversed(EXPECTED)
    )
    person.write("pom.xml", pom("app", "four", f"<repositories>{repositories}</repositories>"))
    # Maven's own settings refuse plain HTTP.
    person.write("settings.xml", "<settings/>")
    person.env["MAVEN_OPTS"] = "-XX:TieredStopAtLevel=1"
    reply = await person.job("mvn -B -q -gs settings.xml -Dmaven.repo.local=fetched validate")

    assert reply.result["exit_code"] == 0, reply.text
    assert (person.workspace / "fetched/t/six/1/six-1.pom").exists()
    assert_only_listed_were_reached(reply, hosts)


async def test_pip_installs_by_name(person, hosts, site):
    site.require("pip3")
    wheel, name = io.BytesIO(), "oar-1-py3-none-any.whl"
    with zipfile.ZipFile(wheel, "w") as files:
        files.writestr("oar.py", "")
        files.writestr("oar-1.dist-info/METADATA", "Metadata-Version: 2.1\nName: oar\nVersion: 1\n")
        files.writestr("oar-1.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n")
        files.writestr("oar-1.dist-info/RECORD", "")
    serve(hosts, name, wheel.getvalue())
    serve(hosts, "simple/oar/index.html", f'<a href="https://listed6.test/{name}">{name}</a>')
    person.env["PIP_CONFIG_FILE"] = "/dev/null"
    reply = await person.job(
        f"pip3 install --disable-pip-version-check --cert {hosts.certificate} "
        "--index-url https://listed.test/simple --target fetched oar"
    )

    assert (person.workspace / "fetched/oar.py").exists(), reply.text
    assert set(hosts.visits) == {LISTED, LISTED_6}


async def test_npm_installs_by_name(person, hosts, site):
    site.require("npm")
    package, packed = {"name": "oar", "version": "1.0.0"}, io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as files:
        entry, text = tarfile.TarInfo("package/package.json"), json.dumps(package).encode()
        entry.size = len(text)
        files.addfile(entry, io.BytesIO(text))
    serve(hosts, "oar.tgz", packed.getvalue())
    versions = {"1.0.0": package | {"dist": {"tarball": "https://listed6.test/oar.tgz"}}}
    serve(hosts, "npm/oar", json.dumps({"name": "oar", "versions": versions}))
    person.write("package.json", "{}")
    settings = f"registry=https://listed.test/npm/\ncafile={hosts.certificate}\n"
    person.write(".npmrc", settings + "audit=false\nupdate-notifier=false\n")
    reply = await person.job("npm install oar")

    assert (person.workspace / "node_modules/oar/package.json").exists(), reply.text
    assert set(hosts.visits) == {LISTED, LISTED_6}


@pytest.fixture(scope="session")
def repository(far_side):
    directory = far_side.files / "source"
    serve(far_side, "source/README", "one\n")
    commit = "git -c user.name=Ada -c user.email=ada@example.com -c commit.gpgsign=false commit"
    script = f"git init -q && git add . && {commit} -qm one && git update-server-info"
    subprocess.run(script, shell=True, cwd=directory, check=True)
    return "source/.git"


async def test_git_clones_by_name(person, hosts, repository):
    person.env["GIT_SSL_CAINFO"] = str(hosts.certificate)
    reply = await person.job(
        "; ".join(f"git clone -q https://{host}/{repository} {host}" for host in EXPECTED)
    )

    cloned = sorted(path.parent.name for path in person.workspace.glob("*/README"))
    assert cloned == ["listed.test", "listed6.test"], reply.text
    assert_only_listed_were_reached(reply, hosts)
