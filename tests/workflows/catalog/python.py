"""pip, uv, poetry, pre-commit and conda."""

from workflows.workflow import Call, Workflow

WHEEL = "~/answer-1.0-py3-none-any.whl"
INFO = "../../wheel/answer-1.0.dist-info"
PACKAGE = {
    "../../wheel/answer.py": "def main():\n    print(42)\n",
    f"{INFO}/METADATA": "Metadata-Version: 2.1\nName: answer\nVersion: 1.0\n",
    f"{INFO}/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
    f"{INFO}/entry_points.txt": "[console_scripts]\nanswer = answer:main\n",
    f"{INFO}/RECORD": "answer.py,,\n"
    + "".join(
        f"answer-1.0.dist-info/{name},,\n"
        for name in ("METADATA", "WHEEL", "entry_points.txt", "RECORD")
    ),
}
PACK = f"(cd ~/wheel && find . -exec touch -d 2020-01-01 {{}} + && python3 -m zipfile -c {WHEEL} *)"
PROJECT = '[project]\nname = "demo"\nversion = "1"\nrequires-python = ">=3.9"\ndependencies = []\n'
# uv notes when a local package last changed.
UV_TIMES = ["uv_cache.json", "*.dist-info/RECORD"]

HOOKS = {
    "../../hooks/.pre-commit-hooks.yaml": "- {id: todo, name: todo, entry: todo, "
    "language: script}\n",
    "../../hooks/todo": '#!/bin/sh\n! grep TODO "$@"\n',
    ".pre-commit-config.yaml": "repos:\n- {repo: '@HOME@/hooks', rev: v1, hooks: [{id: todo}]}\n",
}
PUBLISH_HOOKS = "(cd ~/hooks && git init -q && git add -A && git commit -qm hooks && git tag v1)\n"

WORKFLOWS = [
    Workflow(
        "pip",
        [
            "python3 -m venv .venv",
            f"source .venv/bin/activate && pip install {WHEEL} && answer > out",
        ],
        needs="python3",
        files=PACKAGE,
        setup=PACK,
    ),
    Workflow(
        "python-tests",
        [
            Call("python3 -m unittest", status=1),
            "sed -i 's/\\[1, 3\\]/[1, 2, ]/' test_pool.py && python3 -m unittest 2>&1 | tail -1",
            "python3 -m unittest",
        ],
        needs="python3",
        files={
            "test_pool.py": "import multiprocessing, unittest\n"
            "class Pool(unittest.TestCase):\n"
            "    def test_maps(self):\n"
            "        with multiprocessing.Pool(2) as pool:\n"
            "            self.assertEqual(pool.map(abs, [-1, -2]), [1, 3])\n"
        },
    ),
    Workflow(
        "uv-project",
        [f"uv add {WHEEL}", "uv run answer > out", "uv remove answer && uv sync"],
        needs="uv",
        files=PACKAGE | {"pyproject.toml": PROJECT},
        setup=PACK,
        varying=UV_TIMES,
    ),
    Workflow(
        "uv-pip-links-from-its-cache",
        [
            f"uv venv && uv pip install {WHEEL}",
            "stat -c %h .venv/lib/*/site-packages/answer.py > links",
        ],
        needs="uv",
        files=PACKAGE,
        setup=PACK,
        varying=UV_TIMES,
    ),
    Workflow(
        "uv-new-library",
        ["uv init --lib --vcs git greeter", Call("uv build --wheel", cwd="greeter")],
        needs="uv",
    ),
    Workflow(
        "uvx",
        [f"uvx --from {WHEEL} answer > out", f"uv run --no-project --with {WHEEL} answer"],
        needs="uvx",
        files=PACKAGE,
        setup=PACK,
        # oarlock makes this file ahead of uv, which then leaves it empty.
        ignored=["uv/tools/.gitignore"],
    ),
    Workflow(
        "poetry",
        [f"poetry add {WHEEL}", "poetry run answer > out"],
        needs="poetry",
        files=PACKAGE | {"pyproject.toml": PROJECT + "[tool.poetry]\npackage-mode = false\n"},
        setup=PACK,
    ),
    Workflow(
        "pre-commit-on-commit",
        [
            Call("echo TODO >> README && git commit -am unfinished", status=1),
            "echo done > README && git commit -am finished",
        ],
        needs="pre-commit",
        files=HOOKS,
        setup=PUBLISH_HOOKS + "pre-commit install && rm -r ~/.cache",
    ),
    Workflow(
        "pre-commit-install",
        ["pre-commit install", "pre-commit run --all-files"],
        needs="pre-commit",
        files=HOOKS,
        setup=PUBLISH_HOOKS,
        needs_approval=True,
    ),
    *(
        Workflow(
            f"micromamba-{name}",
            [
                f"micromamba create --yes --offline {target} ~/answer-1.0-0.tar.bz2",
                f"micromamba run {target} answer > out",
            ],
            needs="micromamba",
            files={
                "../../package/bin/answer": "#!/bin/sh\necho 42\n",
                "../../package/info/files": "bin/answer\n",
                "../../package/info/index.json": '{"name": "answer", "version": "1.0", '
                '"build": "0", "build_number": 0, "depends": [], "noarch": "generic"}',
            },
            setup="tar -C ~/package --mtime=2020-01-01 --sort=name -cjf ~/answer-1.0-0.tar.bz2 "
            "bin info",
            varying=["conda-meta/history"],
        )
        for name, target in [("in-the-project", "--prefix ./env"), ("named", "--name demo")]
    ),
]
