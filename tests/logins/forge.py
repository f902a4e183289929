"""A git host on a loopback of its own: a real sshd, and `git http-backend` with and without TLS."""

import base64
import ctypes
import shutil
import ssl
import subprocess
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from harness.machine import leave_the_network, not_installed, unavailable
from network.person import Person
from workflows.machine import Site

CLONE_NEWNS = 0x20000
OWNER = 60001
TOKEN = "made-up-token-5f0c91d2"
HTTPS, HTTP = "https://forge.test:8443", "http://forge.test:8080"
SSHD = "/usr/sbin/sshd"


def run(*argv: str | Path, user: int | None = None) -> str:
    env = {"PATH": "/usr/local/bin:/usr/bin:/bin"}
    return subprocess.check_output(argv, user=user, env=env, cwd="/", text=True).strip()


class Forge:
    """Its repositories are `app`, `other` and `public`. Only the last can be read with no login."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.repositories = root / "repositories"
        self.requests: list[tuple[str, bool]] = []
        self.speaks_version_2 = True
        self.users = Path("/etc/passwd").read_text()

    def enrol(self, person: Person) -> None:
        """ssh takes the home directory from the list of users."""
        user = person.machine.user
        (self.root / "passwd").write_text(
            f"{'pat' if user else 'root'}:*:{user}:{user}::{person.home}:/bin/sh\n"
            f"git:*:{OWNER}:{OWNER}::{self.repositories}:/bin/sh\n{self.users}"
        )

    def reset(self) -> None:
        self.requests.clear()
        self.speaks_version_2 = True
        shutil.rmtree(self.repositories, ignore_errors=True)
        for name in ("app", "other", "public"):
            shutil.copytree(self.root / "seed/.git", self.repositories / f"{name}.git")
        run("chown", "-R", str(OWNER), self.repositories)

    def give_logins(self, person: Person) -> None:
        person.write_home(".ssh/id_ed25519", (self.root / "key").read_text())
        (person.home / ".ssh/id_ed25519").chmod(0o600)
        person.write_home(".ssh/config", "Host work\nHostName forge.test\nUser git\n")
        person.write_home(".ssh/known_hosts", "forge.test " + (self.root / "host.pub").read_text())
        logins = (url.replace("//", f"//pat:{TOKEN}@") + "\n" for url in (HTTPS, HTTP))
        person.write_home(".git-credentials", "".join(logins))
        with (person.home / ".gitconfig").open("a") as settings:
            settings.write(f"[credential]\nhelper = store\n[http]\nsslCAInfo = {self.root}/ca\n")

    def git(self, *arguments: str, repository: str = "app") -> str:
        return run("git", "-C", self.repositories / f"{repository}.git", *arguments, user=OWNER)

    def branches(self, repository: str = "app") -> dict[str, str]:
        """Gives each branch's last subject."""
        listing = self.git("branch", "--format=%(refname:short) %(subject)", repository=repository)
        return dict(line.split(" ", 1) for line in listing.splitlines())


def handler_for(forge: Forge) -> type[BaseHTTPRequestHandler]:
    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True

        def body(self) -> bytes:
            if self.headers["Transfer-Encoding"] != "chunked":
                return self.rfile.read(int(self.headers["Content-Length"] or 0))
            chunks = []
            while size := int(self.rfile.readline(), 16):
                chunks.append(self.rfile.read(size + 2)[:-2])
            self.rfile.readline()
            return b"".join(chunks)

        def reply(self, status: int, headers: dict[str, str], body: bytes = b"") -> None:
            self.send_response(status)
            for name, value in (headers | {"Content-Length": str(len(body))}).items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)

        def do_GET(self) -> None:
            body, (path, _, query) = self.body(), self.path.partition("?")
            login = "Basic " + base64.b64encode(f"pat:{TOKEN}".encode()).decode()
            is_known = self.headers["Authorization"] == login
            forge.requests.append((path, is_known))
            if not is_known and (not path.startswith("/public") or "receive-pack" in self.path):
                return self.reply(401, {"WWW-Authenticate": 'Basic realm="forge"'})
            if path.startswith("/moved"):
                return self.reply(301, {"Location": self.path.replace("moved", "other")})
            env = {
                "PATH": "/usr/local/bin:/usr/bin:/bin",
                "GIT_PROJECT_ROOT": str(forge.repositories),
                "GIT_HTTP_EXPORT_ALL": "1",
                "GIT_PROTOCOL": self.headers.get("Git-Protocol", "") * forge.speaks_version_2,
                "REMOTE_USER": "pat",
                "REQUEST_METHOD": self.command,
                "PATH_INFO": path,
                "QUERY_STRING": query,
                "CONTENT_TYPE": self.headers.get("Content-Type", ""),
                "HTTP_CONTENT_ENCODING": self.headers.get("Content-Encoding", ""),
            }
            backend = subprocess.run(
                ["git", "http-backend"], input=body, env=env, user=OWNER, capture_output=True
            )
            head, _, content = backend.stdout.partition(b"\r\n\r\n")
            headers = dict(line.split(": ", 1) for line in head.decode().splitlines())
            return self.reply(int(headers.pop("Status", "200")[:3]), headers, content)

        def do_POST(self) -> None:
            self.do_GET()

        def log_message(self, format: str, *args: object) -> None:
            pass

    return Handler


def _isolate(root: Path) -> None:
    leave_the_network()
    if ctypes.CDLL(None).unshare(CLONE_NEWNS) != 0:
        unavailable("cannot create a mount namespace: run as root")
    run("mount", "--make-rprivate", "/")
    run("mount", "-t", "tmpfs", "-o", "mode=755", "none", "/run")
    Path("/run/sshd").mkdir()
    shutil.copy("/etc/passwd", root / "passwd")
    (root / "hosts").write_text("127.0.0.1 localhost\n127.0.0.2 forge.test\n")
    (root / "ssh/ssh_config.d").mkdir(parents=True)
    # Fedora and Arch have such a file. Only it says where the server listens.
    (root / "ssh/ssh_config").write_text("Include /etc/ssh/ssh_config.d/*.conf\n")
    (root / "ssh/ssh_config.d/50-system.conf").write_text("Port 2222\nHostKeyAlias forge.test\n")
    for name in ("passwd", "hosts", "ssh"):
        run("mount", "--bind", root / name, f"/etc/{name}")


def _make_files(root: Path) -> None:
    for name in ("host", "key"):
        run("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", root / name)
    certificate = (
        "openssl req -x509 -newkey ed25519 -nodes -days 2 -subj /CN=forge.test "
        f"-addext subjectAltName=DNS:forge.test -keyout {root}/ca.key -out {root}/ca"
    )
    subprocess.run(certificate.split(), check=True, capture_output=True)
    seed = root / "seed"
    run("git", "init", "-q", "--template=", "-b", "main", seed)
    # An editor runs what this file says, so it is held unless its origin is known.
    (seed / ".vscode").mkdir()
    (seed / ".vscode/tasks.json").write_text("{}\n")
    git = ["git", "-C", str(seed), "-c", "user.name=A", "-c", "user.email=a@example.com"]
    for arguments in ("add .", "commit -qm first", "commit -qm second --allow-empty", "branch old"):
        run(*git, *arguments.split())
    run(*git, "config", "core.bare", "true")


@contextmanager
def open_forge(site: Site) -> Iterator[Forge]:
    if not Path(SSHD).exists():
        not_installed("sshd")
    root = site.root / "forge"
    root.mkdir()
    _isolate(root)
    _make_files(root)
    forge = Forge(root)
    for port in (8080, 8443):
        server = ThreadingHTTPServer(("127.0.0.2", port), handler_for(forge))
        if port == 8443:
            tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            tls.load_cert_chain(root / "ca", root / "ca.key")
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, daemon=True).start()
    (root / "sshd_config").write_text(
        f"ListenAddress 127.0.0.2:2222\nHostKey {root}/host\nAuthorizedKeysFile {root}/key.pub\n"
        "StrictModes no\nPidFile none\nAcceptEnv GIT_PROTOCOL\nAllowUsers git\n"
        "KexAlgorithms curve25519-sha256\n"
    )
    argv = [SSHD, "-D", "-e", "-f", str(root / "sshd_config")]
    with subprocess.Popen(argv, stderr=subprocess.PIPE) as sshd:
        assert sshd.stderr
        assert b"listening" in sshd.stderr.readline()
        threading.Thread(target=sshd.stderr.read, daemon=True).start()
        try:
            yield forge
        finally:
            sshd.terminate()
