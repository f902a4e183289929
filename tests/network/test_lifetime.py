"""A job's network under signals, and when its server or its gateway goes."""

import errno
import os
import re
import select
import signal
from pathlib import Path

import pytest

from harness.python_client import call, until
from network.hosts import STREAM_PORT, UPLOAD_PORT
from network.person import fetch, yes
from network.world import LISTED, OTHER, SILENT

pytestmark = pytest.mark.anyio

CONNECTIONS = 300


@pytest.mark.parametrize("handler", ["restart", "interrupt"])
async def test_each_connection_is_made_once_under_a_signal_timer(person, hosts, programs, handler):
    person.lists(LISTED)
    reply = await person.job(f"{programs}/timer {handler} {LISTED} {CONNECTIONS}")

    assert reply.result["exit_code"] == 0, reply.text
    signals, interrupted = map(int, re.search(r"(\d+) signals, (\d+) calls", reply.text).groups())
    assert signals > 0
    assert hosts.visits == [LISTED] * CONNECTIONS
    # How often the other kind is interrupted depends on the machine's load.
    assert interrupted == 0 or handler == "interrupt"


GIVE_UP = f"""
import signal, socket, struct
signal.signal(signal.SIGALRM, signal.default_int_handler)
signal.setitimer(signal.ITIMER_REAL, 0.1)
try:
    socket.socket().connect(("{SILENT}", 80))
except KeyboardInterrupt:
    print("the alarm rang")
limited = socket.socket()
limited.setsockopt(socket.SOL_SOCKET, socket.SO_SNDTIMEO, struct.pack("ll", 0, 100_000))
print("the limit gave", limited.connect_ex(("{SILENT}", 80)))
"""


async def test_a_program_can_give_up_on_a_silent_host(person, programs):
    person.lists(SILENT)
    person.write("give_up.py", GIVE_UP)
    reply = await person.job(
        f"python3 give_up.py; timeout 0.4 {programs}/timer restart {SILENT} 1; echo status $?"
    )

    assert f"the alarm rang\nthe limit gave {errno.EINPROGRESS}" in reply.text
    # A handler that asks for calls to be repeated leaves this one waiting.
    assert "status 124" in reply.text


FILL_BUFFERS = f"""
import contextlib, socket
sent, server = 0, socket.create_connection(("other.test", {UPLOAD_PORT}))
server.settimeout(0.2)
with contextlib.suppress(TimeoutError):
    while True:
        sent += server.send(bytes(1 << 20))
print("sent", sent)
"""


async def test_what_a_job_wrote_to_a_relay_arrives_after_its_end(person, hosts):
    person.write("fill.py", FILL_BUFFERS)
    reply = await person.job("python3 fill.py", yes())
    hosts.takes_uploads.set()
    await until(lambda: hosts.uploads)

    assert f"sent {hosts.uploads[0]}\n" in reply.text


async def test_a_job_outlives_its_server_with_its_network(person, hosts):
    pause = "echo waiting; until [ -e gone ]; do sleep 0.02; done"
    async with person.connect(yes()) as client:
        command = f"{pause}; {fetch('other.test', 'listed.test')}; touch done"
        await call(client, "cmd", command=command, wait_for="waiting")
    person.write("gone", "")
    await until((person.workspace / "done").exists)

    assert hosts.visits == [LISTED]


# A listed host's connection is the job's own. One that waited for approval is relayed.
TRANSFER = f"""
import os, pathlib, socket, time

def goes_on(stream):
    try:
        return all(stream.recv(1024, socket.MSG_WAITALL) for _ in range(100))
    except ConnectionError:
        return False

def connects(address):
    with socket.socket() as stream:
        return stream.connect_ex((address, {STREAM_PORT})) == 0

names = "listed.test", "other.test"
streams = [socket.create_connection((name, {STREAM_PORT}), 30) for name in names]
assert all(stream.recv(1) for stream in streams)
print("process", os.getpid(), "reads", flush=True)
while not os.path.exists("killed"):
    [stream.recv(65536) for stream in streams]
found = [*map(goes_on, streams), connects("{LISTED}"), connects("{OTHER}")]
pathlib.Path("found.new").write_text(str(found))
os.rename("found.new", "found")
"""


def supervisor_of(process, oarlock):
    while Path(f"/proc/{process}/exe").resolve() != oarlock:
        process = int(re.search(r"PPid:\s+(\d+)", Path(f"/proc/{process}/status").read_text())[1])
    return process


async def test_nothing_new_passes_once_the_gateway_is_killed(person, hosts):
    person.write("transfer.py", TRANSFER)
    async with person.connect(yes()) as client:
        reply = await call(client, "cmd", command="python3 transfer.py", wait_for="reads")
    process = int(re.search(r"process (\d+)", reply.text)[1])
    supervisor = os.pidfd_open(supervisor_of(process, person.oarlock))
    signal.pidfd_send_signal(supervisor, signal.SIGKILL)
    select.select([supervisor], [], [])
    os.close(supervisor)
    person.write("killed", "")
    await until((person.workspace / "found").exists)

    assert (person.workspace / "found").read_text() == "[True, False, False, False]"
    assert hosts.visits == [LISTED, OTHER]
