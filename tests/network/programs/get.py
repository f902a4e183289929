"""Fetches each host's first page."""

import sys
from urllib.request import urlopen

for host in sys.argv[1:]:
    try:
        print(f"{host}: {urlopen(f'http://{host}/').read().decode()}", end="")
    except OSError:
        print(f"{host}: failed")
