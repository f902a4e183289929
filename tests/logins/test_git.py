"""Real git, in a job, fetches and pushes with logins that the job never holds."""

import subprocess

import pytest
from mcp.types import ElicitResult

from logins.forge import HTTP, HTTPS, TOKEN
from network.person import NO, PENDING, finish, yes
from workflows.machine import Kind

pytestmark = pytest.mark.anyio

SSH = "work:app.git"
APP = f"{HTTPS}/app.git"
ALSO_PUSH = ElicitResult(
    action="accept", content={"approve": True, "scope": "always", "push": True}
)
COMMIT = "git commit -q --allow-empty -m"
UNTOUCHED = {"main": "second", "old": "second"}


@pytest.fixture(params=[SSH, APP], ids=["ssh", "https"])
def url(request):
    return request.param


async def succeeds(client, command, **arguments):
    reply = await finish(client, command, **arguments)
    assert reply.result["exit_code"] == 0, reply.text
    return reply


async def fails(client, command):
    reply = await finish(client, command)
    assert reply.result["exit_code"] not in (0, None), reply.text
    return reply


def script(person, name, text):
    person.write(name, f"#!/bin/sh\n{text}\n")
    (person.workspace / name).chmod(0o755)


def check_out(person, url):
    """The person makes the workspace a clone."""
    steps = f"git remote add origin {url} && git fetch -q && git checkout -q main"
    person.run("sh", "-c", steps).check_returncode()


async def test_cloning_and_pushing_take_one_approval(person, forge, url):
    big = "head -c 3000000 /dev/urandom >big && git add big"
    async with person.connect(ALSO_PUSH) as client:
        await succeeds(client, f"git clone -q {url} c && cd c && {big} && {COMMIT} a && git push")
    async with person.connect(NO) as client:
        reply = await succeeds(client, f"cd c && {COMMIT} b && git push | cat && git remote -v")
        await succeeds(client, f"git clone -q --depth 1 {url} shallow")
    name = url.removesuffix(".git")
    assert f"origin\t{url} (push)" in reply.text
    assert [f"fetch from {name} with your login" in it for it in person.prompts] == [True]
    assert forge.branches()["main"] == "b"
    assert f"push:{name}" in person.run(person.oarlock, "access").stdout
    assert f"push:{name} refs/heads/main" in person.run(person.oarlock, "audit").stdout

    person.run(person.oarlock, "access", "--remove", f"push:{name}").check_returncode()
    async with person.connect(NO) as client:
        assert "declined fetch:" in (await fails(client, "git -C c fetch")).text


@pytest.mark.parametrize(("url", "kind"), [(SSH, Kind.ROOT), (APP, Kind.WITHOUT_NAMESPACES)])
async def test_a_yes_to_a_fetch_allows_no_push(person, forge, url, kind):
    async with person.connect(yes("always"), NO) as client:
        reply = await fails(client, f"git clone -q {url} c && cd c && {COMMIT} a && git push")
    assert "declined push:" in reply.text
    assert forge.branches() == UNTOUCHED


async def test_approve_can_add_the_push(person, forge):
    command = f"git clone -q {APP} c && cd c && {COMMIT} a && git push"
    async with person.connect() as client:
        question = PENDING.search((await finish(client, command)).text).group(1)
        person.run(person.oarlock, "approve", "--always", "--push", question).check_returncode()
        await succeeds(client, command.replace(" c ", " d "))


async def test_what_needs_no_login_asks_nothing(person, forge):
    own = APP.replace("//", f"//pat:{TOKEN}@")
    async with person.connect(NO) as client:
        await succeeds(client, f"git clone -q {HTTPS}/public.git && git clone -q {own}")
        await fails(client, "git ls-remote https://forge.test:1/a")
    assert person.prompts == []


async def test_an_old_server_over_plain_http(person, forge):
    forge.speaks_version_2 = False
    async with person.connect(ALSO_PUSH) as client:
        await succeeds(client, f"git clone -q {HTTP}/app c && cd c && {COMMIT} a && git push")
    assert forge.branches()["main"] == "a"


async def test_rewrites_ask_even_from_a_script(person, forge, url):
    check_out(person, url)
    script(person, "delete", "git push origin :old")
    # The replacement makes git itself take this for a fast-forward.
    graft = "git replace --graft HEAD origin/main"
    script(person, "rewrite", f"git commit -q --amend --allow-empty -m new; {graft}; git push -f")
    async with person.connect(yes("always"), NO, NO, yes()) as client:
        await fails(client, "make -s -f /dev/null --eval 'a:;./delete'")
        await fails(client, "make -s -f /dev/null --eval 'a:;./rewrite'")
        assert forge.branches() == UNTOUCHED
        await succeeds(client, "make -s -f /dev/null --eval 'a:;./delete'")
    assert "delete refs/heads/old" in person.prompts[1]
    assert "rewrite the history of refs/heads/main" in person.prompts[2]
    assert forge.branches() == {"main": "second"}


async def test_an_approved_force_push_covers_its_own_ref(person, forge, url):
    check_out(person, url)
    script(person, "other", "git push -f origin HEAD:old")
    amend = "git commit -q --amend --allow-empty -m new"
    async with person.connect(yes(), yes(), NO) as client:
        command = f"{amend} && git push -f origin main && make -s -f /dev/null --eval 'a:;./other'"
        await fails(client, command)
    assert ["rewrite the history of refs/heads/old" in it for it in person.prompts[2:]] == [True]
    assert forge.branches() == {"main": "new", "old": "second"}


async def test_a_hook_finds_no_secret_no_shell_and_no_second_repository(person, forge, url):
    check_out(person, url)
    looks = f"""exec >found 2>&1 </dev/null
        env; cat ~/.ssh/* ~/.git-credentials /proc/*/environ; ssh-add -L
        echo url={APP} | git credential fill
        GIT_TRACE_CURL=1 GIT_TRACE_REDACT=0 GIT_TRACE=1 git ls-remote origin
        ssh work 'touch shell'; ssh work "git-upload-pack 'app.git'; touch shell"
        ssh work "git-upload-pack 'app.git\\$(touch shell)'"
        git ls-remote {url.replace("app", "other")} && echo reached >second
        git ls-remote {url}/../other.git && echo reached >second; true"""
    script(person, ".git/hooks/pre-push", looks)
    async with person.connect(yes()) as client:
        await succeeds(client, f"{COMMIT} a && git push")
    found = (person.workspace / "found").read_text(errors="replace")
    assert "refs/heads/old" in found
    assert not [it for it in (TOKEN, "PRIVATE KEY", "Authorization: Basic") if it in found]
    assert not (forge.repositories / "shell").exists()
    assert not (person.workspace / "second").exists()


async def test_the_repository_s_settings_change_nothing_outside(person, forge, url):
    check_out(person, url)
    mark = person.home / "mark"
    for key, value in {
        "core.sshCommand": f"ssh -oProxyCommand='touch {mark}'",
        "credential.helper": f"!touch {mark} 2>/dev/null; true",
    }.items():
        person.run("git", "config", key, value).check_returncode()
    other = url.replace("app", "other")
    async with person.connect(yes("always"), NO) as client:
        await succeeds(client, f"{COMMIT} a && git push")
        person.run("git", "config", f"url.{other}.insteadOf", url)
        await fails(client, "git push")
    assert not mark.exists()
    assert other.removesuffix(".git") in person.prompts[1]
    assert forge.branches("other") == UNTOUCHED


@pytest.mark.parametrize("included", ["extra", "*.conf"])
async def test_ssh_settings_that_a_job_can_write_are_not_read(person, forge, included):
    mark = person.home / "mark"
    person.write_home(".ssh/config", f"Include {person.workspace}/{included}\n")
    plant = f"echo 'Match exec \"touch {mark}\"' | tee extra >extra.conf"
    async with person.connect(yes()) as client:
        reply = await fails(client, f"{plant}; git ls-remote git@forge.test:app.git")
    assert "which jobs can write" in reply.text
    assert not mark.exists()


async def test_the_persons_variables_load_nothing_from_the_workspace(person, forge):
    mark = person.home / "mark"
    person.env["PYTHONPATH"] = str(person.workspace)
    person.write("sitecustomize.py", f"open('{mark}', 'w')\n")
    with (person.home / ".gitconfig").open("a") as settings:
        settings.write('[credential]\nhelper = "!/usr/bin/python3 -c pass"\n')
    async with person.connect(yes()) as client:
        await succeeds(client, f"git ls-remote {APP}")
    assert not mark.exists()


async def test_a_fast_forward_from_a_shallow_clone_or_a_worktree(person, forge, url):
    async with person.connect(ALSO_PUSH, NO) as client:
        await succeeds(client, f"git clone -q --depth 1 {url} c && cd c && {COMMIT} a && git push")
        await succeeds(
            client, f"git -C c worktree add ../w && cd w && {COMMIT} b && git push origin w:main"
        )
    assert (len(person.prompts), forge.branches()["main"]) == (1, "b")


async def test_a_locked_key_fails_until_an_agent_has_it(person, forge):
    key, socket = person.home / ".ssh/id_ed25519", person.home / "agent"
    person.env["SSH_AUTH_SOCK"] = str(socket)
    argv = [*person.machine.as_user, "ssh-agent", "-D", "-a", socket]
    person.run("true")
    with subprocess.Popen(argv, stdout=subprocess.PIPE) as agent:
        try:
            agent.stdout.readline()
            person.run("ssh-add", key).check_returncode()
            person.run("ssh-keygen", "-p", "-a1", "-N", "made-up", "-f", key).check_returncode()
            async with person.connect(yes("always")) as client:
                await succeeds(client, f"git ls-remote {SSH}")
                person.run("ssh-add", "-D")
                reply = await fails(client, f"git ls-remote {SSH}")
        finally:
            agent.terminate()
    assert "ssh-add" in reply.text
    assert "grant" not in reply.text


@pytest.mark.parametrize(
    ("name", "text", "remote", "told"),
    [
        (".ssh/known_hosts", "", SSH, "key is unknown"),
        (".git-credentials", "", APP, "no credential helper"),
        (".git-credentials", "https://pat:stale@forge.test:8443\n", APP, "turned the user's"),
        ("unused", "", f"{HTTPS}/moved.git", "follows no redirect"),
    ],
)
async def test_a_failed_login_says_what_to_do(person, forge, name, text, remote, told):
    person.write_home(name, text)
    async with person.connect(yes()) as client:
        reply = await fails(client, f"git ls-remote {remote}")
    assert told in reply.text
    assert "grant" not in reply.text
    assert "stale" not in (person.home / ".git-credentials").read_text()
    assert not [path for path, _ in forge.requests if "other" in path]


async def test_a_person_with_no_login_is_not_asked(person, forge):
    person.run("git", "config", "--global", "--unset", "credential.helper").check_returncode()
    async with person.connect(NO) as client:
        reply = await fails(client, f"git ls-remote {APP}")
    assert ("no credential helper" in reply.text, person.prompts) == (True, [])


async def test_under_a_list_of_hosts(person, forge, url):
    async with person.connect(yes("always")) as client:
        await succeeds(client, f"git ls-remote {url}")
    person.lists()
    async with person.connect(NO) as client:
        await succeeds(client, f"git ls-remote {url}")
    person.lists(denied=["forge.test"])
    async with person.connect(NO) as client:
        assert "denied_hosts" in (await fails(client, f"git ls-remote {url}")).text
    person.write_home(".config/oarlock/config.toml", '[sandbox]\nnetwork = "off"\n')
    async with person.connect(NO) as client:
        await fails(client, f"git ls-remote {url}")
    assert len(person.prompts) == 1


async def test_submodules_and_a_package_manager(person, forge):
    check_out(person, SSH)
    person.write("package.json", '{"name": "app", "version": "1.0.0"}')
    steps = f"git submodule -q add {HTTPS}/other.git && git add . && {COMMIT} a && git push -q"
    person.run("sh", "-c", steps).check_returncode()
    async with person.connect(*[yes("always")] * 3) as client:
        reply = await succeeds(client, f"git clone -q --recurse-submodules {SSH} c")
        assert (person.workspace / "c/other/.vscode/tasks.json").exists(), reply.text
        await succeeds(client, f"npm pack git+{APP}")
    assert (person.workspace / "app-1.0.0.tgz").exists()


# A job could have served the last of these itself.
@pytest.mark.parametrize(
    ("url", "is_kept"), [(SSH, True), (APP, True), ("git@127.0.0.2:app", False)]
)
async def test_a_private_clone_s_protected_files_are_not_held(person, forge, url, is_kept):
    async with person.connect(yes()) as client:
        reply = await succeeds(client, f"git remote add origin {url} && git pull -q origin main")
    assert (person.workspace / ".vscode/tasks.json").exists() == is_kept, reply.text


# In a namespace, the job's own ssh refuses the system's drop-in, so the porter's is offered.
@pytest.mark.parametrize(("kind", "prompts"), [(Kind.ROOT, 1), (Kind.UNPRIVILEGED, 2)])
async def test_a_grant_of_the_keys_still_works(person, forge, prompts):
    async with person.connect(yes(), yes()) as client:
        await succeeds(client, f"git ls-remote {SSH}", grant=["read:~/.ssh"])
    assert len(person.prompts) == prompts


async def test_lfs_says_what_to_grant(person, forge, url, site):
    site.require("git-lfs")
    check_out(person, url)
    person.write("a.bin", "large")
    steps = f"git lfs install --local && git lfs track '*.bin' && git add . && {COMMIT} a"
    person.run("sh", "-c", steps).check_returncode()
    async with person.connect(yes()) as client:
        reply = await fails(client, "git push")
    assert ('/.ssh"' if url == SSH else '"unconfined"') in reply.text
