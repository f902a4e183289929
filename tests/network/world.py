"""Two network namespaces with one wire between them, and no way out.

The tests and oarlock live in one. Every host, the resolver and the proxy live in the other.
"""

import ctypes
import os
import subprocess
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TypeVar

from harness.machine import leave_the_network

T = TypeVar("T")

CLONE_NEWNS = 0x20000

HERE, HERE_6 = "198.51.100.1", "2001:db8::1"
LISTED, LISTED_6 = "198.51.100.10", "2001:db8::10"
OTHER, OTHER_6 = "198.51.100.20", "2001:db8::20"
THIRD = "198.51.100.30"
RESOLVER, RESOLVER_6 = "198.51.100.53", "2001:db8::53"
LOCAL_RESOLVER = "127.0.0.53"
# Packets for this address are sent, and nobody takes them.
SILENT = "198.51.100.99"
PROXY = "198.51.100.80"
LINK_LOCAL = "169.254.7.7"

ZONE = {
    "listed.test": LISTED,
    "listed6.test": LISTED_6,
    "other.test": OTHER,
    "other6.test": OTHER_6,
    "third.test": THIRD,
    "wild.test": OTHER,
    "a.wild.test": LISTED,
    "b.a.wild.test": LISTED,
    "bad.wild.test": OTHER,
    "wiki.corp.test": LISTED,
    "secret.corp.test": OTHER,
    "misled.test": LINK_LOCAL,
}

SYSTEM_FILES = {
    "resolv.conf": f"nameserver {RESOLVER}\nsearch corp.test\noptions timeout:2 attempts:1\n",
    "hosts": f"127.0.0.1 localhost\n::1 localhost\n{HERE} {os.uname().nodename}\n"
    f"{THIRD} in-file.test\n",
    "nsswitch.conf": "passwd: files\ngroup: files\nhosts: files dns\n",
}


def enter(directory: Path, serve: Callable[[], T]) -> T:
    """Moves this thread into its side for good, and calls `serve` on the far side."""
    leave_the_network()
    _replace_system_files(directory)
    with ThreadPoolExecutor(1, initializer=leave_the_network) as far:
        thread = far.submit(threading.get_native_id).result()
        _ip(f"link add wire type veth peer name wire netns {thread}")
        _connect(HERE, HERE_6, "169.254.7.1")
        _ip(f"neighbour add {SILENT} lladdr 02:00:00:00:00:99 dev wire")
        addresses = [LISTED, LISTED_6, OTHER, OTHER_6, THIRD, PROXY, LINK_LOCAL]
        far.submit(_connect, *addresses, RESOLVER, RESOLVER_6).result()
        return far.submit(serve).result()


def _replace_system_files(directory: Path) -> None:
    if ctypes.CDLL(None, use_errno=True).unshare(CLONE_NEWNS) != 0:
        raise OSError(ctypes.get_errno(), "cannot create a mount namespace")
    subprocess.run(["mount", "--make-rprivate", "/"], check=True)
    for name, text in SYSTEM_FILES.items():
        (directory / name).write_text(text)
        (directory / name).chmod(0o644)
        subprocess.run(["mount", "--bind", directory / name, f"/etc/{name}"], check=True)
    # The C library would ask the machine's own cache of names first.
    if Path("/run/nscd").is_dir():
        subprocess.run(["mount", "-t", "tmpfs", "none", "/run/nscd"], check=True)


def _connect(*addresses: str) -> None:
    prefixes = [f"{it}/64 nodad" if ":" in it else f"{it}/24" for it in addresses]
    _ip(*(f"address add {it} dev wire" for it in prefixes), "link set wire up")


def _ip(*commands: str) -> None:
    subprocess.run(["ip", "-batch", "-"], input="\n".join(commands), text=True, check=True)
