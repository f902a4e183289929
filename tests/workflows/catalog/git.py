"""Git in its everyday forms."""

from workflows.workflow import Call, Person, Workflow

# A remote that no job can write. Its branch `feature` changes the editor's settings, and a
# colleague has a clone in ~/colleague.
ORIGIN = """
mkdir .vscode && echo '{"editor.tabSize": 2}' > .vscode/settings.json
git add -A && git commit -qm settings
git clone -q --bare . ~/origin.git && git clone -q ~/origin.git ~/colleague
(cd ~/colleague && git checkout -qb feature && echo '{"editor.tabSize": 4}' > .vscode/settings.json
 echo new > zebra && git add -A && git commit -qm feature && git push -q origin feature)
git remote add origin ~/origin.git && git fetch -q && git branch -qu origin/main
"""
COLLEAGUE_PUSHES = Person("cd ~/colleague && git push -q origin feature:main")
LIBRARY = """
git init -q ~/library && (cd ~/library && echo code > lib && git add -A && git commit -qm library)
"""
# The branches `main` and `topic` both change README.
CONFLICT = """
git checkout -qb topic && echo topic > README && git commit -qam topic
git checkout -q main && echo main > README && git commit -qam main
"""
HISTORY = """
for n in 1 2 3 4; do echo $n > number && echo $n > file$n && git add -A && git commit -qm n$n; done
"""

WORKFLOWS = [
    Workflow(
        "git-commit",
        [
            "echo two >> README && echo new > notes && git status --short && git diff | tail -3",
            "git add -A && git commit -m \"$(printf 'Add notes\\n\\nWith a body.')\"",
            "git mv notes NOTES && git commit --amend --no-edit && git tag -a v1 -m one",
        ],
        quick=True,
    ),
    Workflow(
        "git-branches",
        [
            "git switch -c topic && echo x > x && git add x && git commit -m x",
            "git branch -m topic better && git switch main && git merge --no-ff better",
            "git branch -d better && git log --graph --oneline | head",
        ],
    ),
    Workflow(
        "git-tracking-checkout-in-a-chain",
        [
            "git checkout -b mine origin/main && sh build.sh",
            "git rev-parse --abbrev-ref '@{upstream}' > upstream",
        ],
        files={"build.sh": "echo built > out\n"},
        setup=ORIGIN,
        quick=True,
    ),
    Workflow(
        "git-settings-from-a-script",
        ["./configure.sh", "git config pull.rebase && git remote get-url upstream"],
        files={
            "configure.sh": "#!/bin/sh -e\ngit config pull.rebase true\n"
            "git config user.email work@example.com\ngit remote add upstream ~/origin.git\n"
        },
        quick=True,
    ),
    Workflow(
        "git-remotes",
        [
            "git remote rename origin upstream && git fetch --prune upstream && ls",
            'for b in main feature; do git branch --track "copy-$b" "upstream/$b"; done',
            "git branch --unset-upstream copy-main; git remote remove upstream; wc -l README",
        ],
        setup=ORIGIN,
    ),
    Workflow(
        "git-checkout-of-editor-settings",
        ["git checkout feature", "grep 4 .vscode/settings.json", "git checkout main"],
        setup=ORIGIN,
    ),
    Workflow(
        "git-scripted-checkout-of-editor-settings",
        ["sh switch.sh", "git diff --exit-code && test -f zebra"],
        files={"switch.sh": "git checkout feature\n"},
        setup=ORIGIN,
        quick=True,
    ),
    Workflow(
        "git-pull",
        [COLLEAGUE_PUSHES, "git pull --ff-only && sh check.sh", "git diff --exit-code"],
        files={"check.sh": "grep 4 .vscode/settings.json\n"},
        setup=ORIGIN,
    ),
    Workflow(
        "git-pull-with-rebase",
        [
            "echo mine > mine && git add mine && git commit -m mine && echo dirty >> README",
            COLLEAGUE_PUSHES,
            "git pull --rebase --autostash 2>&1 | tail -3; test -f zebra",
        ],
        setup=ORIGIN,
    ),
    Workflow(
        "git-stash",
        [
            "echo two >> README && echo new > new && git stash -u",
            "git stash list; bash gen.sh",
            "git stash pop && git stash push -m kept README",
        ],
        files={"gen.sh": "echo generated > generated\n"},
        quick=True,
    ),
    Workflow(
        "git-merge-conflict",
        [
            Call("git merge topic", status=1),
            "git checkout --theirs README && git add README && git commit --no-edit",
        ],
        setup=CONFLICT,
    ),
    Workflow(
        "git-rebase-conflict",
        [
            Call("git rebase main topic", status=1),
            "echo both > README && git add README && GIT_EDITOR=true git rebase --continue",
        ],
        setup=CONFLICT,
    ),
    Workflow(
        "git-autosquash",
        [
            "echo fixed > file3 && git commit -a --fixup HEAD~1",
            "GIT_SEQUENCE_EDITOR=true git rebase -i --autosquash HEAD~4",
            "git rebase --exec 'test -f README' HEAD~2",
        ],
        setup=HISTORY,
    ),
    Workflow(
        "git-cherry-pick-and-revert",
        ["git cherry-pick origin/feature", "git rm -q zebra && git commit -m gone", "git revert @"],
        setup=ORIGIN,
    ),
    Workflow(
        "git-reset-and-restore",
        [
            "git reset --soft HEAD~2 && git commit -m squashed",
            "echo junk > number && git restore number && git reset HEAD~1",
            "git stash -u && git stash branch rescued",
        ],
        setup=HISTORY,
    ),
    Workflow(
        "git-bisect",
        [
            "git bisect start HEAD HEAD~4 && git bisect run sh good.sh",
            "git log -1 --format=%s refs/bisect/bad > culprit && git bisect reset",
        ],
        files={"good.sh": "test ! -f file3\n"},
        setup=HISTORY,
    ),
    Workflow(
        "git-patches",
        [
            "git format-patch -2 -o patches && git checkout -b replay HEAD~2",
            "git am patches/*.patch && git archive -o snapshot.tar main",
        ],
        setup=HISTORY,
    ),
    Workflow(
        "git-worktree-inside",
        [
            "git worktree add .worktrees/fix -b fix origin/main",
            Call("echo fix > fix && git add fix && git commit -m fix", cwd=".worktrees/fix"),
            "git merge fix && git worktree remove .worktrees/fix",
        ],
        setup=ORIGIN,
    ),
    Workflow(
        "git-worktree-next-door",
        [
            Call("echo fix > fix && git add fix && git commit -m fix", cwd="../fix"),
            "cd ../fix && echo more >> fix && git commit -am more",
            "git merge fix",
        ],
        setup="git worktree add -q ../fix",
        quick=True,
    ),
    Workflow(
        "git-submodule-add",
        ["git submodule add ~/library vendor/library", "git commit -m vendor && git submodule"],
        setup=LIBRARY,
    ),
    Workflow(
        "git-submodule-update",
        [
            "git submodule update --init --recursive && cat library/lib",
            Person("cd ~/library && git branch newer"),
            "git submodule foreach git fetch && git -C library checkout newer",
        ],
        setup=LIBRARY + "git submodule -q add ~/library library && git commit -qm library\n"
        "git submodule -q deinit --all && rm -rf .git/modules",
    ),
    Workflow(
        "git-nested-clone",
        [
            "git clone ~/library deps/new",
            "cd deps/new && git checkout -b patch origin/main && echo x > lib && git commit -am x",
            "mv deps/new deps/library",
        ],
        setup=LIBRARY,
    ),
    Workflow(
        "git-nested-repository-replaced",
        ["./refresh.sh", "git -C library log --oneline", "rm -r old"],
        files={
            "refresh.sh": "#!/bin/sh -e\ngit clone -q ~/library fresh\n"
            "rm -rf library\nmv fresh library\n"
        },
        setup=LIBRARY + "git clone -q ~/library library && git clone -q ~/library old",
        quick=True,
    ),
    Workflow(
        "git-repository-in-a-test",
        ["./test.sh"],
        files={
            "test.sh": '#!/bin/sh -e\nd=$(mktemp -d)\ncd "$d"\ngit init -q\n'
            'git config user.name Test\ngit commit --allow-empty -m test\ncd\nrm -rf "$d"\n'
        },
    ),
    Workflow(
        "git-sparse-checkout",
        ["git sparse-checkout set a && test ! -e b", "git sparse-checkout add b && ls b"],
        files={"a/file": "a\n", "b/file": "b\n"},
    ),
    Workflow(
        "git-upkeep",
        ["echo '*.log' >> .git/info/exclude", "git gc --quiet && git fsck", "git blame number"],
        setup=HISTORY,
        varying=["info/refs"],
    ),
    Workflow(
        "git-commit-with-the-persons-hook",
        [
            Call("echo TODO >> README && git commit -am unfinished", status=1),
            "echo done > README && git commit -am finished",
        ],
        files={"hook": "#!/bin/sh\n! grep TODO README\n"},
        setup="cp hook .git/hooks/pre-commit",
    ),
    Workflow(
        "git-push-to-a-server",
        [
            "git checkout -b fix && echo fix > fix && git add fix && git commit -m fix",
            "sh check.sh && git push -u origin fix",
            "git tag v1 && git push --tags",
        ],
        files={"check.sh": "test -f fix\n"},
        setup="git clone -q --bare . ~/origin.git\n"
        "git daemon --listen=127.0.0.1 --port=@PORT@ --base-path=$HOME --export-all "
        "--enable=receive-pack &\n"
        "git remote add origin git://127.0.0.1:@PORT@/origin.git\n"
        "until git fetch -q; do sleep 0.05; done",
    ),
    Workflow(
        "git-push-next-door",
        ["echo two >> README && git commit -am two", "git push origin main"],
        setup=ORIGIN,
        needs_approval=True,
        quick=True,
    ),
]
