"""The shell work between the calls of other tools."""

from workflows.workflow import Workflow

WORKFLOWS = [
    Workflow(
        "shell-variables",
        [
            'd=./out; for b in old new; do "$d/$b"; done > both',
            "n=$(cat count); echo $((n+1)) > count",
            'PY="python3 -I"; $PY -V',
        ],
        needs="python3",
        files={
            "out/old": "#!/bin/sh\necho old\n",
            "out/new": "#!/bin/sh\necho new\n",
            "count": "1\n",
        },
        quick=True,
    ),
    Workflow(
        "shell-temporary-files",
        [
            'echo x > "${TMPDIR:-/tmp}/run-@PORT@.log"',
            'mv "${TMPDIR:-/tmp}/run-@PORT@.log" run.log',
            'd=$(mktemp -d) && cp README "$d" && tar -C "$d" -c README | tar -t && rm -r "$d"',
        ],
    ),
    Workflow(
        "shell-edits",
        [
            "mkdir -p src && cat > src/a.txt <<'END'\nold name\nEND",
            "grep -rl old src | xargs sed -i s/old/new/",
            "find src -name '*.txt' -exec cp {} {}.bak ';' && ln -s src/a.txt link",
        ],
    ),
    Workflow(
        "cache-of-an-unknown-tool",
        ["./tool", "./tool && test $(wc -l < runs) = 2"],
        files={
            "tool": "#!/bin/sh -e\ncache=${XDG_CACHE_HOME:-$HOME/.cache}/newtool\n"
            'mkdir -p "$cache"\necho run >> "$cache/runs"\ncp "$cache/runs" runs\n'
        },
        quick=True,
    ),
]
