"""The real Codex CLI at work. Every assertion on a reply is on what reached the model."""

import re
import socket
from http.client import HTTPConnection

import pytest

from harness.codex import NAMESPACE, configure_codex, run_codex
from harness.scratch import job_id_in

SUITE = """\
import unittest


class Prices(unittest.TestCase):
    def test_sum(self):
        self.assertEqual(40 + 2, 42)

    def test_discount(self):
        self.assertEqual(100 - 15, 90)
"""

WEB_SERVER = "python3 -u -m http.server --bind 127.0.0.1 0"


@pytest.fixture
def codex(scratch, model):
    configure_codex(scratch, model)
    scratch.run(scratch.oarlock, "init", "codex").check_returncode()
    with run_codex(scratch, model) as codex:
        yield codex


def start_web_server(codex):
    seen = codex.call("cmd", command=WEB_SERVER, wait_for=r"port \d+ ", wait=60)
    assert "running" in seen
    return job_id_in(seen), int(re.search(r"Serving HTTP on \S+ port (\d+)", seen)[1])


def status_of_get(port, path):
    connection = HTTPConnection("127.0.0.1", port)
    try:
        connection.request("GET", path)
        return connection.getresponse().status
    finally:
        connection.close()


def test_the_model_is_offered_the_tools_and_their_arguments(codex):
    (namespace,) = (tool for tool in codex.request["tools"] if tool.get("name") == NAMESPACE)
    tools = {tool["name"]: tool["parameters"]["properties"] for tool in namespace["tools"]}

    assert tools.keys() == {"cmd", "ps", "expand", "undo"}
    assert tools["cmd"].keys() >= {"command", "commands", "wait", "wait_for"}
    codex.finish()


def test_runs_a_failing_suite_then_starts_reads_and_kills_a_web_server(codex, scratch):
    (scratch.workspace / "test_prices.py").write_text(SUITE)

    seen = codex.call("cmd", command="python3 -m unittest")
    assert "FAIL: test_discount" in seen
    assert "AssertionError: 85 != 90" in seen
    assert seen.splitlines()[-1].startswith("[exit 1")

    job, port = start_web_server(codex)
    assert status_of_get(port, "/test_prices.py") == 200

    request_line = '"GET /test_prices.py HTTP/1.1" 200'
    assert request_line in codex.call("ps", id=job, wait_for=request_line, wait=60)
    log = codex.call("ps", logs=job)
    assert f"port {port}" in log
    assert request_line in log

    assert "killed" in codex.call("ps", kill=job)
    with pytest.raises(ConnectionRefusedError):
        socket.create_connection(("127.0.0.1", port))
    codex.finish()


def test_is_told_that_a_script_deleted_sources_and_gets_them_back(codex, scratch):
    sources = {scratch.workspace / "src" / f"{name}.py": f"# {name}\n" for name in "abc"}
    (scratch.workspace / "src").mkdir()
    for path, text in sources.items():
        path.write_text(text)
    (scratch.workspace / "tidy.sh").write_text("rm -rf src\n")

    seen = codex.call("cmd", command="sh tidy.sh")
    assert not (scratch.workspace / "src").exists()
    assert "deleted 3 files" in seen
    job = job_id_in(seen)
    assert f"undo id={job}" in seen

    assert f"undid {job}: 3 restored" in codex.call("undo", id=job)
    assert {path: path.read_text() for path in sources} == sources
    codex.finish()


def test_a_job_outlives_codex(codex, scratch):
    job, port = start_web_server(codex)
    codex.finish()

    assert status_of_get(port, "/") == 200
    assert f"port {port}" in scratch.run(scratch.oarlock, "logs", job).stdout
