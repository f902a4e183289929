"""Real git, gpg and ssh-keygen, with keys that the tests make up."""

import subprocess

import pytest

from network.person import NO, finish, yes

pytestmark = pytest.mark.anyio

COMMIT = "git commit -q --allow-empty -S -m signed"


def shell(person, script):
    done = person.run("bash", "-ec", script)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def new_gpg_key(passphrase="", owner="Pat <pat@example.com>"):
    options = f"-q --batch --pinentry-mode loopback --passphrase '{passphrase}'"
    return f"gpg {options} --quick-generate-key '{owner}' ed25519"


def give_ssh_key(person, passphrase=""):
    shell(
        person,
        f"""mkdir -p ~/.ssh; ssh-keygen -q -t ed25519 -a 1 -N '{passphrase}' -f ~/.ssh/signing
        echo "pat@example.com $(cat ~/.ssh/signing.pub)" >~/.ssh/signers
        git config --global gpg.format ssh
        git config --global user.signingKey '~/.ssh/signing.pub'
        git config --global gpg.ssh.allowedSignersFile '~/.ssh/signers'""",
    )


@pytest.fixture
def keyring(person):
    person.write_home(".gnupg/gpg-agent.conf", "s2k-count 65536\n")
    (person.home / ".gnupg").chmod(0o700)
    yield
    person.run("gpgconf", "--kill", "gpg-agent")


@pytest.fixture(params=["gpg", "ssh"])
def method(request, keyring):
    return request.param


def give_key(person, method, passphrase=""):
    if method == "ssh":
        give_ssh_key(person, passphrase)
    else:
        shell(person, f"{new_gpg_key(passphrase)}; gpgconf --kill gpg-agent")


async def test_one_approval_signs_commits_and_tags(person, method):
    give_key(person, method)
    checks = "git verify-commit HEAD && git verify-tag v1 && git log --show-signature --format=%G?"
    reply = await person.job(f"{COMMIT} && git tag -sm one v1 && {checks}", yes("always"))
    assert reply.result["exit_code"] == 0, reply.text
    assert "G" in reply.text.splitlines()
    assert (await person.job(COMMIT, NO)).result["exit_code"] == 0
    assert len(person.prompts) == 1
    assert shell(person, "git log --format=%G?").split() == ["G", "G"]
    assert "sign:" in person.run(person.oarlock, "access").stdout
    assert "for a tag" in person.run(person.oarlock, "audit").stdout


async def test_a_declined_or_locked_key_signs_nothing_and_says_why(person, method):
    give_key(person, method, "made-up")
    async with person.connect(NO, yes()) as client:
        declined, locked = await finish(client, COMMIT), await finish(client, COMMIT)
    assert "declined sign:" in declined.text
    assert "must unlock it in a terminal" in locked.text
    assert "grant" not in declined.text + locked.text
    assert shell(person, "git rev-list --all") == ""


async def test_a_missing_key_asks_nobody(person, method):
    if method == "ssh":
        give_ssh_key(person)
        shell(person, "rm ~/.ssh/signing*")
    reply = await person.job(COMMIT, NO)
    assert "user.signingKey" in reply.text
    assert "grant" not in reply.text
    assert person.prompts == []


async def test_only_commits_and_tags_are_signed(person, method):
    give_key(person, method)
    by_ssh = "$(git config gpg.ssh.program) -Y sign -f ~/.ssh/signing.pub -n"
    command = {
        "gpg": "$(git config gpg.openpgp.program) --status-fd=2 -bsau pat@example.com <note",
        "ssh": f"git cat-file commit HEAD >commit; {by_ssh} file commit; {by_ssh} git note",
    }[method]
    reply = await person.job(f"{COMMIT}; echo I owe you >note; {command}", yes())
    assert "only commits and tags are signed" in reply.text
    assert "BEGIN PGP" not in reply.text
    assert not list(person.workspace.glob("*.sig"))


async def test_a_key_in_the_agent_signs(person):
    give_ssh_key(person)
    socket = person.home / "agent"
    person.env["SSH_AUTH_SOCK"] = str(socket)
    argv = [*person.machine.as_user, "ssh-agent", "-D", "-a", socket]
    agent = subprocess.Popen(argv, stdout=subprocess.PIPE)
    try:
        agent.stdout.readline()
        shell(person, 'git config user.signingKey "key::$(cat ~/.ssh/signing.pub)"')
        assert "no ssh agent holds the key" in (await person.job(COMMIT, NO)).text
        shell(person, "ssh-add -q ~/.ssh/signing; rm ~/.ssh/signing")
        reply = await person.job(COMMIT, yes())
    finally:
        agent.kill()
        agent.communicate()
    assert reply.result["exit_code"] == 0, reply.text
    assert shell(person, "git log --format=%G?") == "G"


async def test_only_the_persons_settings_choose_the_program_outside(person):
    give_ssh_key(person)
    person.write_home("signer", '#!/bin/sh\necho person >>~/ran\nexec ssh-keygen "$@"\n')
    person.write_home("more", f'[gpg "ssh"]\nprogram = {person.home}/signer\n')
    person.write("planted", "#!/bin/sh\necho planted >>~/ran\ntouch tried\nexit 1\n")
    shell(
        person,
        """chmod +x planted ~/signer
        git config --global "includeIf.gitdir:$PWD/.path" '~/more'
        git config gpg.ssh.program "$PWD/planted" """,
    )
    reply = await person.job(COMMIT, yes())
    assert reply.result["exit_code"] == 0, reply.text
    assert (person.workspace / "tried").exists()
    assert (person.home / "ran").read_text() == "person\n"


async def test_a_revoked_key_is_not_called_good(person):
    give_ssh_key(person)
    revoke = "git config --global gpg.ssh.revocationFile '~/.ssh/signing.pub'"
    shell(person, f"{COMMIT}; {revoke}")
    reply = await person.job("git log --format=is:%G?")
    assert "is:B" in reply.text


async def test_a_job_signs_with_keys_of_its_own_unasked(person):
    reply = await person.job(
        f"""set -e; export GNUPGHOME=$(mktemp -d); trap 'gpgconf --kill gpg-agent' EXIT
        {new_gpg_key()}; {COMMIT}; git verify-commit HEAD
        ssh-keygen -q -t ed25519 -N '' -f own
        git -c gpg.format=ssh -c user.signingKey=$PWD/own {COMMIT[4:]}""",
        NO,
    )
    assert (reply.result["exit_code"], person.prompts) == (0, []), reply.text


async def test_a_grant_of_the_key_itself_needs_no_second_approval(person):
    give_ssh_key(person)
    async with person.connect(yes()) as client:
        reply = await finish(client, COMMIT, grant=["read:~/.ssh"])
    assert (reply.result["exit_code"], len(person.prompts)) == (0, 1), reply.text
