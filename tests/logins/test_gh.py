"""The real gh against a mock API, in a network that has nothing else."""

import pytest
from mcp.types import ElicitResult

from logins.api import GH_TOKEN, SITE, open_api
from network.person import NO, finish, yes

pytestmark = pytest.mark.anyio


def shell(person, script):
    done = person.run("bash", "-ec", script)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture
def api(site, forge, person):
    site.require("gh")
    forge.git("update-server-info")
    person.env["SSL_CERT_FILE"] = str(forge.root / "ca")
    login = f"forge.test:\n    oauth_token: {GH_TOKEN}\n    user: pat\n"
    person.write_home(".config/gh/hosts.yml", login)
    person.write_home(".config/gh/config.yml", "version: '1'\naliases:\n    mine: '!touch ~/ran'\n")
    with open_api(forge.root, forge.repositories) as api:
        remote = f"git remote add origin {SITE}/pat/app.git"
        shell(person, f"{remote}; git fetch -q; git checkout -q old")
        yield api


async def test_reading_gives_what_a_plain_shell_gets_after_one_approval(person, api):
    script = """gh pr view --json title -q .title; gh pr list; gh pr diff 7; gh run view 5 --log
        gh api 'repos/{owner}/{repo}/branches/{branch}'; gh api graphql -f query='{viewer{login}}'
        gh repo view pat/other --json name; gh --version"""
    reply = await person.job(f"set -e; ({script}) >seen", yes("always"))
    assert reply.result["exit_code"] == 0, reply.text
    assert set(api.logins) == {f"token {GH_TOKEN}"}
    again = await person.job("cd / && gh api user && gh repo view pat/other --json name", NO)
    assert (again.result["exit_code"], len(person.prompts)) == (0, 1), again.text
    assert (person.workspace / "seen").read_text() == shell(person, script)
    assert "gh:forge.test/pat/app" in person.run(person.oarlock, "access").stdout
    assert "gh pr diff" in person.run(person.oarlock, "audit").stdout


@pytest.mark.parametrize("commits", [1, 2])
async def test_a_pull_request_is_filled_as_in_a_plain_shell(person, api, commits):
    shell(
        person,
        f"""git switch -qc my-work
        for n in $(seq {commits}); do git commit -q --allow-empty -m "Step $n" -m Why; done
        git update-ref refs/remotes/origin/my-work HEAD""",
    )
    reply = await person.job("gh pr create --fill", yes())
    assert "/pull/8" in reply.text
    shell(person, "gh pr create --fill")
    for change in api.changes:
        # Releases of gh differ in whether they make the subjects bold.
        change["body"] = change["body"].replace("**", "").strip()
    assert api.changes[0] == api.changes[1]


async def test_opening_and_commenting_are_free_only_in_the_approved_repository(person, api):
    person.write("body", "From a file")
    async with person.connect(yes("always"), NO, NO, NO, yes()) as client:
        await finish(client, "gh issue create -t A -F body && echo Piped | gh pr comment 7 -F -")
        assert [it["body"] for it in api.changes] == ["From a file", "Piped\n"]
        for command in (
            f"gh pr comment {SITE}/pat/other/pull/7 -b Hello",
            "gh pr close 7",
            "gh api graphql -f query='mutation{addComment(input:{}){a}}'",
        ):
            assert "declined" in (await finish(client, command)).text
        assert len(api.changes) == 2
        await finish(client, "gh api repos/pat/app/labels -F name=@body")
    assert b"From a file" in api.changes[2][2]
    assert len(person.prompts) == 5
    assert "From a file" in person.prompts[4]


async def test_the_job_gets_no_token_no_file_and_no_program_outside(person, api):
    person.env |= {"GH_HOST": "forge.test", "GH_ENTERPRISE_TOKEN": GH_TOKEN, "GH_DEBUG": "api"}
    person.write("planted", "#!/bin/sh\ntouch ~/ran\n")
    shell(person, "chmod +x planted; git config core.fsmonitor $PWD/planted")
    person.write(
        "script",
        """gh auth token; gh auth status -t; gh auth status; gh config get -h forge.test oauth_token
        gh mine; GH_PAGER=$PWD/planted GH_DEBUG=api GH_FORCE_TTY=1 gh api user -q '[env, $ENV]'
        gh pr comment 7 -F ~/.config/gh/hosts.yml; gh api user --hostname localhost
        gh api https://localhost/user; GH_HOST=localhost gh api user; gh pr list -R localhost/a/b
        gh run download 5 -n report -D ~/out; gh run download 5 -n report -D out""",
    )
    await person.job("sh script >seen 2>&1", yes())
    seen = (person.workspace / "seen").read_text()
    assert "GH_CONFIG_DIR" in seen
    assert GH_TOKEN not in seen
    assert seen.count('no login for "localhost"') == 3, seen
    assert not any(GH_TOKEN in str(it) for it in api.changes)
    assert not (person.home / "ran").exists()
    assert not (person.home / "out").exists()
    assert (person.workspace / "out/deep/report.txt").read_text() == "figures\n"


async def test_cloning_and_checking_out_happen_in_the_job(person, api):
    command = "gh repo clone pat/app copy -- -q && cd copy && gh pr checkout 7"
    reply = await person.job(command, yes())
    assert reply.result["exit_code"] == 0, reply.text
    assert shell(person, "git -C copy rev-parse --abbrev-ref @ @{u}") == "old\norigin/old\n"


@pytest.mark.parametrize(
    ("settings", "why"),
    [
        ('network = "off"', "blocks the network"),
        ('network = "loopback"', "blocks the network"),
        ('network = "listed"\ndenied_hosts = ["forge.test"]', "denied_hosts"),
    ],
)
async def test_a_closed_network_stays_closed(person, api, settings, why):
    person.write_home(".config/oarlock/config.toml", f"[sandbox]\n{settings}\n")
    assert why in (await person.job("gh api user", yes())).text
    assert (api.logins, person.prompts) == ([], [])


async def test_a_job_with_a_token_of_its_own_or_no_login_runs_gh_itself(person, api):
    own = "GH_CONFIG_DIR=$PWD/own GH_HOST=forge.test GH_ENTERPRISE_TOKEN=own gh api user"
    await person.job(own, NO)
    (person.home / ".config/gh/hosts.yml").unlink()
    assert "gh auth login" in (await person.job("gh pr list", NO)).text
    assert (api.logins, person.prompts) == (["token own"], [])


async def test_a_grant_of_the_token_itself_lets_the_job_run_gh(person, api):
    async with person.connect(yes()) as client:
        await finish(
            client, "gh auth token -h forge.test >seen", grant=["read:~/.config/gh/hosts.yml"]
        )
    assert (person.workspace / "seen").read_text() == f"{GH_TOKEN}\n"


async def test_the_way_to_a_pull_request_asks_once_for_each_login(person, forge, api):
    (forge.repositories / "pat").symlink_to(".")
    shell(person, "git config --global gpg.format ssh")
    shell(person, "git config --global user.signingKey '~/.ssh/id_ed25519'")
    script = """set -e; git clone -q work:pat/app.git {0}; cd {0}; git switch -qc {0}
        git commit -qS --allow-empty -m {0}; git push -qu origin HEAD; gh pr create --fill"""
    also_push = ElicitResult(action="accept", content=yes("always").content | {"push": True})
    first = await person.job(script.format("one"), also_push, yes("always"), yes("always"))
    asked = len(person.prompts)
    second = await person.job(script.format("two"), NO)
    assert [it["headRefName"] for it in api.changes] == ["one", "two"], first.text + second.text
    assert "BEGIN SSH SIGNATURE" in forge.git("cat-file", "commit", "two")
    assert (asked, len(person.prompts)) == (3, 3), person.prompts
