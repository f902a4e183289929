"""Servers that one call starts and later calls use."""

from workflows.workflow import Call, Workflow

REDIS_SOCKET = "/tmp/redis-@PORT@.sock"

# PostgreSQL refuses to run as root.
AS_OWNER = """#!/bin/sh -e
[ "$(id -u)" = 0 ] || exec "$@"
mkdir -p data && chown 65534 data
exec setpriv --reuid=65534 --regid=65534 --clear-groups "$@"
"""
PSQL = "psql --port @PORT@ --username ada --dbname postgres --no-align --tuples-only"

WORKFLOWS = [
    Workflow(
        "redis-on-loopback",
        [
            Call("redis-server --bind 127.0.0.1 --port @PORT@", wait_for="Ready to accept"),
            "redis-cli -p @PORT@ set answer 42 && redis-cli -p @PORT@ get answer > out",
            "redis-cli -p @PORT@ save && redis-cli -p @PORT@ shutdown nosave",
        ],
        needs="redis-server",
        varying=["dump.rdb"],
    ),
    Workflow(
        "redis-on-a-shared-socket",
        [
            Call(f"redis-server --port 0 --unixsocket {REDIS_SOCKET}", wait_for="eady to accept"),
            f"redis-cli -s {REDIS_SOCKET} incr visits > out",
            f"redis-cli -s {REDIS_SOCKET} shutdown nosave",
        ],
        needs="redis-server",
        teardown=f"rm -f {REDIS_SOCKET}",
    ),
    Workflow(
        "postgresql",
        [
            "./as-owner initdb --no-sync --no-locale --auth trust --username ada data",
            "./as-owner pg_ctl -D data -l data/log -o '-F -h 127.0.0.1 -p @PORT@ -k /tmp' start",
            f"{PSQL} --host 127.0.0.1 -c 'create table t as select 42 as answer'",
            f"{PSQL} --host /tmp -c 'table t' > out",
            "./as-owner pg_ctl -D data status && ./as-owner pg_ctl -D data stop",
        ],
        needs="initdb psql",
        files={"as-owner": AS_OWNER},
        teardown="./as-owner pg_ctl -D data stop --mode immediate",
        ignored=["project/data/*"],
    ),
]
