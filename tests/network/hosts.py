"""The far side's servers. Each greets with the address that it was reached at, and keeps a log."""

import base64
import ipaddress
import socket
import ssl
import struct
import subprocess
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit

from network.world import RESOLVER, RESOLVER_6, ZONE

PROXY_PORT = 3128
PROXY_LOGIN = "ada:made-up-password"
STREAM_PORT = 7000
UDP_PORT = 7001
UPLOAD_PORT = 7002
RECORD_TYPES = {4: 1, 6: 28}


class Hosts:
    def __init__(self, directory: Path) -> None:
        self.files = directory / "served"
        self.certificate = directory / "certificate.pem"
        self.reset()
        self._tls = self._make_certificate(directory / "key.pem")
        for port, serve in {
            22: self._ssh,
            80: self._http,
            443: self._https,
            5432: self._postgres,
            8080: self._http,
            PROXY_PORT: self._proxy,
            STREAM_PORT: self._stream,
            UPLOAD_PORT: self._upload,
        }.items():
            listener = socket.create_server(
                ("::", port), family=socket.AF_INET6, dualstack_ipv6=True, backlog=512
            )
            _in_thread(self._accept, listener, serve)
        self.resolve_at(RESOLVER)
        self.resolve_at(RESOLVER_6)
        sink = socket.socket(socket.AF_INET6, socket.SOCK_DGRAM)
        sink.bind(("::", UDP_PORT))
        _in_thread(self._collect, sink)

    def reset(self) -> None:
        self.zone = dict(ZONE)
        self.visits: list[str] = []
        self.queries: list[str] = []
        self.datagrams: list[bytes] = []
        self.proxied: list[str] = []
        self.takes_uploads = threading.Event()
        self.uploads: list[int] = []

    def resolve_at(self, address: str) -> None:
        """Starts a resolver on the side of the thread that calls."""
        family = socket.AF_INET6 if ":" in address else socket.AF_INET
        resolver = socket.socket(family, socket.SOCK_DGRAM)
        resolver.bind((address, 53))
        _in_thread(self._resolve, resolver)

    def _make_certificate(self, key: Path) -> ssl.SSLContext:
        request = "openssl req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256"
        names = ",".join(f"DNS:{name}" for name in [*ZONE, "beyond.test"])
        subject = ["-subj", "/CN=test", "-addext", f"subjectAltName={names}"]
        files = ["-keyout", str(key), "-out", str(self.certificate)]
        subprocess.run([*request.split(), *subject, *files], check=True, capture_output=True)
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(self.certificate, key)
        return context

    def _accept(self, listener: socket.socket, serve: Callable[[socket.socket], None]) -> None:
        def attend(client: socket.socket) -> None:
            with client, suppress(OSError):
                serve(client)

        while True:
            client, _ = listener.accept()
            self.visits.append(_address(client))
            _in_thread(attend, client)

    def _http(self, client: socket.socket) -> None:
        if words := _head(client).split():
            self._respond(client, words[1])

    def _respond(self, client: socket.socket, target: str) -> None:
        path = urlsplit(target).path
        status, headers, body = "200 OK", "", f"hello from {_address(client)}\n".encode()
        if path.startswith("/to/"):
            status, headers = "302 Found", f"Location: http://{path.removeprefix('/to/')}/\r\n"
        elif path != "/":
            file = self.files / path.strip("/")
            if file.is_dir():
                file, headers = file / "index.html", "Content-Type: text/html\r\n"
            status, body = (status, file.read_bytes()) if file.exists() else ("404 Not Found", b"")
        headers += f"Content-Length: {len(body)}\r\nConnection: close\r\n"
        client.sendall(f"HTTP/1.1 {status}\r\n{headers}\r\n".encode() + body)

    def _https(self, client: socket.socket) -> None:
        with self._tls.wrap_socket(client, server_side=True) as secured:
            self._http(secured)

    def _ssh(self, client: socket.socket) -> None:
        """Goes only as far as the version, which the client shows."""
        client.sendall(f"SSH-2.0-hello from {_address(client)}\r\n".encode())
        client.recv(4096)

    def _postgres(self, client: socket.socket) -> None:
        """Refuses the login, with a message that the client shows."""
        # Requests for encryption are eight bytes long.
        while len(client.recv(4096)) == 8:
            client.sendall(b"N")
        fields = f"SFATAL\0C28000\0Mhello from {_address(client)}\0\0".encode()
        client.sendall(b"E" + struct.pack("!I", len(fields) + 4) + fields)

    def _stream(self, client: socket.socket) -> None:
        while True:
            client.sendall(bytes(1024))
            time.sleep(0.005)

    def _upload(self, client: socket.socket) -> None:
        self.takes_uploads.wait()
        size = sum(map(len, iter(lambda: client.recv(1 << 20), b"")))
        self.uploads.append(size)

    def _proxy(self, client: socket.socket) -> None:
        """Plays the host that it is asked for, too."""
        head = _head(client)
        if base64.b64encode(PROXY_LOGIN.encode()).decode() not in head:
            client.sendall(b"HTTP/1.1 407 Log in\r\nContent-Length: 0\r\n\r\n")
            return
        method, target = head.split()[:2]
        self.proxied.append(f"{method} {target}")
        if method == "CONNECT":
            client.sendall(b"HTTP/1.1 200 OK\r\n\r\n")
            self._https(client)
        else:
            self._respond(client, target)

    def _resolve(self, resolver: socket.socket) -> None:
        while True:
            query, client = resolver.recvfrom(4096)
            labels, end = [], 12
            while length := query[end]:
                labels.append(query[end + 1 : end + 1 + length].decode().lower())
                end += 1 + length
            name, (kind,) = ".".join(labels), struct.unpack_from("!H", query, end + 1)
            self.queries.append(name)
            address = ipaddress.ip_address(self.zone[name]) if name in self.zone else None
            answer = b""
            if address and RECORD_TYPES[address.version] == kind:
                answer = struct.pack("!HHHIH", 0xC00C, kind, 1, 0, len(address.packed))
                answer += address.packed
            header = struct.pack("!5H", 0x8180 if address else 0x8183, 1, bool(answer), 0, 0)
            resolver.sendto(query[:2] + header + query[12 : end + 5] + answer, client)

    def _collect(self, sink: socket.socket) -> None:
        while True:
            datagram = sink.recv(4096)
            self.datagrams.append(datagram)


def _address(client: socket.socket) -> str:
    return str(client.getsockname()[0]).removeprefix("::ffff:")


def _head(client: socket.socket) -> str:
    head = b""
    while b"\r\n\r\n" not in head and (more := client.recv(4096)):
        head += more
    return head.decode(errors="replace")


def _in_thread(task: Callable[..., None], *arguments: object) -> None:
    threading.Thread(target=task, args=arguments, daemon=True).start()
