"""As much of GitHub's API as the tests' gh commands need, at https://forge.test."""

import json
import re
import ssl
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from io import BytesIO
from pathlib import Path
from typing import Any
from zipfile import ZipFile

GH_TOKEN = "gho_madeup77c1e0b94a"
SITE = "https://forge.test"
REST = f"{SITE}/api/v3/repos/pat/app"
PULL = {
    "id": "P7",
    "number": 7,
    "title": "Seventh",
    "state": "OPEN",
    "url": f"{SITE}/pat/app/pull/7",
    "headRefName": "old",
    "baseRefName": "main",
    "isCrossRepository": False,
}
STEP = {"name": "Test", "number": 1, "status": "completed", "conclusion": "success"}
RUN = {"id": 5, "workflow_id": 1, "status": "completed", "jobs_url": f"{REST}/actions/runs/5/jobs"}


def zipped(name: str, text: str) -> bytes:
    with ZipFile(buffer := BytesIO(), "w") as archive:
        archive.writestr(name, text)
    return buffer.getvalue()


PAGES: dict[str, Any] = {
    "pulls/7": b"diff --git a/x b/x\n",
    "actions/runs/5": RUN,
    "actions/runs/5/jobs": {"jobs": [STEP | {"id": 9, "name": "build", "steps": [STEP]}]},
    "actions/runs/5/logs": zipped("build/1_Test.txt", "all is well\n"),
    "actions/workflows/1": {"id": 1, "name": "CI"},
    "actions/runs/5/artifacts": {
        "artifacts": [{"name": "report", "archive_download_url": f"{REST}/report"}]
    },
    "report": zipped("deep/report.txt", "figures\n"),
}


class Api:
    def __init__(self, repositories: Path) -> None:
        self.repositories = repositories
        self.logins: list[str] = []
        self.changes: list[Any] = []

    def answer(self, method: str, path: str, body: bytes) -> Any:
        if path == "/api/graphql":
            return {"data": self.graphql(**json.loads(body))}
        if path.startswith("/pat/"):
            file = self.repositories / path.removeprefix("/pat/")
            return file.read_bytes() if file.is_file() else None
        if method != "GET":
            self.changes.append((method, path, body))
        return PAGES.get(path.removeprefix("/api/v3/repos/pat/app/"), {"path": path})

    def graphql(self, query: str, variables: Any = None) -> Any:
        variables = variables or {}
        if change := re.search(r"(createPullRequest|createIssue|addComment)\(", query):
            self.changes.append(variables["input"])
            made = {
                "createPullRequest": {"pullRequest": {"id": "P8", "url": f"{SITE}/pull/8"}},
                "createIssue": {"issue": {"id": "I9", "url": f"{SITE}/issues/9"}},
                "addComment": {"commentEdge": {"node": {"url": f"{SITE}/comment"}}},
            }
            return {change[1]: made[change[1]]}
        if "__type" in query:
            return {}
        if "repository(" not in query:
            return {"viewer": {"login": "pat"}}
        if "pullRequests(" in query:
            is_found = variables.get("headRefName", "old") == "old"
            return {"repository": {"pullRequests": {"totalCount": 1, "nodes": [PULL] * is_found}}}
        if "pullRequest(" in query:
            return {"repository": {"pullRequest": PULL}}
        name = variables.get("name") or variables.get("repo") or "app"
        found = {
            "id": f"R-{name}",
            "name": name,
            "owner": {"login": "pat"},
            "url": f"{SITE}/pat/{name}",
            "sshUrl": f"git@forge.test:pat/{name}.git",
            "hasIssuesEnabled": True,
            "viewerPermission": "WRITE",
            "defaultBranchRef": {"name": "main"},
        }
        return {"repo_000" if "repo_000" in query else "repository": found}


@contextmanager
def open_api(root: Path, repositories: Path) -> Iterator[Api]:
    """`root` holds the certificate."""
    api = Api(repositories)

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            body = self.rfile.read(int(self.headers["Content-Length"] or 0))
            if self.path.startswith("/api"):
                api.logins.append(self.headers["Authorization"])
            found = api.answer(self.command, self.path.partition("?")[0], body)
            is_raw = isinstance(found, bytes)
            content = found if is_raw else json.dumps(found).encode()
            self.send_response(404 if found is None else 200)
            self.send_header("Content-Type", "text/plain" if is_raw else "application/json")
            self.send_header("Content-Length", str(len(content)))
            self.end_headers()
            self.wfile.write(content)

        def do_POST(self) -> None:
            self.do_GET()

        def log_message(self, format: str, *args: object) -> None:
            pass

    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(root / "ca", root / "ca.key")
    with ThreadingHTTPServer(("forge.test", 443), Handler) as server:
        server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        yield api
        server.shutdown()
