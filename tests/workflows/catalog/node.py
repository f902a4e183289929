"""npm, pnpm, bun, husky and a development server."""

import json

from workflows.workflow import Call, Person, Workflow


def manifest(name: str = "demo", **fields: object) -> str:
    return json.dumps({"name": name, "version": "1.0.0"} | fields)


PROJECT = {
    "package.json": manifest(scripts={"test": "node check.js"}),
    "check.js": 'require("assert").equal(require("answer"), 42)\n',
    ".gitignore": "node_modules\n",
    "../../answer/package/package.json": manifest("answer", bin={"answer": "cli.js"}),
    "../../answer/package/index.js": "module.exports = 42\n",
    "../../answer/package/cli.js": "#!/usr/bin/env node\nconsole.log(42)\n",
    "../../other/package/package.json": manifest("other"),
}
PACK = """
for p in answer other; do tar -C ~/$p --mtime=2020-01-01 --sort=name -czf ~/$p.tgz package; done
"""
SERVER = {
    "package.json": manifest(scripts={"dev": "node server.js"}),
    "server.js": """
const fs = require("fs")
let page = fs.readFileSync("README")
process.on("SIGHUP", () => { page = fs.readFileSync("README") })
fs.writeFileSync("app.pid", String(process.pid))
require("http").createServer((_, reply) => reply.end(page))
    .listen(Number(process.argv[2]), "127.0.0.1", () => console.log("ready"))
""",
}
FETCH = "curl -fsS http://127.0.0.1:@PORT@/"

WORKFLOWS = [
    Workflow(
        "npm",
        ["npm install ~/answer.tgz", "npm ci && npm test", "npx answer > out"],
        needs="npm",
        files=PROJECT,
        setup=PACK,
    ),
    Workflow(
        "npm-workspaces",
        ["npm install", "npm run build --workspaces"],
        needs="npm",
        files={
            "package.json": manifest(workspaces=["packages/*"]),
            "packages/a/package.json": manifest("a", scripts={"build": "echo a > built"}),
        },
    ),
    Workflow(
        "npm-release",
        ["npm version minor", "npm pack"],
        needs="npm",
        files={"package.json": manifest()},
    ),
    Workflow(
        "npx-of-a-new-package",
        ["npx --yes --package ~/answer.tgz answer > out"],
        needs="npx",
        files=PROJECT,
        setup=PACK,
    ),
    Workflow(
        "pnpm-beside-the-person",
        ["pnpm add ~/answer.tgz", "pnpm test", Person("pnpm add ~/other.tgz")],
        needs="pnpm",
        files=PROJECT,
        setup=PACK,
        varying=[".modules.yaml", ".pnpm-workspace-state*", "index.db*"],
    ),
    Workflow(
        "bun",
        [
            "bun add ~/answer.tgz",
            "bun run check.js",
            "bun build check.js --target=bun --outdir out",
        ],
        needs="bun",
        files=PROJECT,
        setup=PACK,
    ),
    Workflow(
        "husky",
        [
            "npm install",
            Call("echo TODO >> README && git commit -am unfinished", status=1),
            "echo done > README && git commit -am finished",
        ],
        needs="npm pnpm",
        files={
            "package.json": manifest(
                scripts={"prepare": "husky"}, devDependencies={"husky": "file:@TOOLS@/husky.tgz"}
            ),
            ".husky/pre-commit": "! grep TODO README\n",
        },
        needs_approval=True,
    ),
    Workflow(
        "dev-server",
        [
            Call("npm run dev -- @PORT@", wait_for="ready"),
            f"kill -0 $(cat app.pid) && {FETCH} > before",
            "echo two > README && kill -HUP $(cat app.pid)",
            f"for i in 1 2 3 4 5; do {FETCH} | grep two > after && break; sleep 0.5; done",
            "kill $(cat app.pid)",
        ],
        needs="npm curl",
        files=SERVER,
        varying=["app.pid"],
    ),
    Workflow(
        "dev-server-in-the-background",
        [
            "nohup python3 -m http.server -b 127.0.0.1 @PORT@ &> /dev/null & echo $! > app.pid",
            f"for i in $(seq 200); do {FETCH}README > page && break; sleep .1; done; grep one page",
            "kill -0 $(cat app.pid) && kill $(cat app.pid)",
        ],
        needs="python3 curl",
        varying=["app.pid"],
        quick=True,
    ),
]
