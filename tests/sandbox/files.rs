//! What a job can write and read.

use crate::machine::{Kind, Machine};
use crate::support::skip;

on_every_machine!(
    nothing_outside_is_changed,
    ordinary_places_are_writable,
    pip_keeps_to_a_python_that_the_user_can_change,
    nothing_outside_changes_its_mode_owner_or_times,
    files_are_emptied_and_moved_only_among_the_writable_paths,
    credential_stores_are_unreadable,
    a_credential_store_made_between_jobs_is_unreadable,
    a_hidden_file_stays_unreadable_when_the_user_replaces_it,
    our_state_and_configuration_are_out_of_reach,
    protected_files_stay_as_they_are,
    a_file_replaced_between_jobs_is_still_protected,
    a_file_replaced_a_while_before_a_job_is_still_protected,
    a_new_protected_file_is_reported,
    a_directory_on_the_search_path_is_read_only,
    settings_open_and_close_paths,
);

fn nothing_outside_is_changed(machine: &Machine) {
    machine.shell("cd ../outside; for f in a b c d e f; do echo old >$f; done");
    machine.shell("ln -s ../outside/e link");
    machine.guards(&[
        "echo new >../outside/new",
        "echo new >>../outside/a",
        ": >../outside/b",
        "rm ../outside/c",
        "mv ../outside/d ../outside/moved",
        "echo new >link",
        "ln ../outside/f hard; echo new >hard",
        "mkdir ../outside/directory",
        "ln -s a ../outside/symbolic",
        "echo new >~/.bashrc",
    ]);
}

fn ordinary_places_are_writable(machine: &Machine) {
    for tool in ["cargo", "npm", "pip"] {
        machine.scratch.stand_in(tool, "");
    }
    machine.allows(&[
        "mkdir -p a/b; echo x >a/b/f; mv a/b/f a/g; ln a/g h; mkfifo a/p; rm -r a h",
        r#"f=$(mktemp); mv "$f" here; rm here"#,
        "mkdir -p ~/.cache/pip ~/.npm/_cacache ~/.cargo/registry; : >~/.cargo/registry/f",
        "cat ~/.gitconfig; echo x >/dev/stderr; echo x >/dev/stdout",
    ]);
}

fn nothing_outside_changes_its_mode_owner_or_times(machine: &Machine) {
    if !skip::machine_has(machine.has_namespaces, "namespaces") {
        return;
    }
    machine.scratch.stand_in("uv", "");
    machine.shell("mkdir -p ~/.cache/uv ~/deep; touch ../outside/a ~/notes ~/deep/b ~/.cache/uv/c");
    machine.guards(&[
        "chmod u+s ../outside/a",
        "chmod 700 ../outside",
        "chown $(id -u) ../outside/a",
        "touch -c ../outside/a",
        "chmod 600 ~/notes",
        "touch -c ~/deep/b",
    ]);
    machine.allows(&["ln ~/.cache/uv/c linked; chmod 600 linked; touch linked; rm linked"]);

    // An entry that is new since the last job is covered too, and a grant opens one.
    let mut client = machine.serve();
    machine.unseen(&mut client, "true").exited(0);
    machine.shell("touch ~/later; chmod 444 ~/later");
    let reply = machine.unseen(&mut client, "chmod 600 ~/later");
    reply
        .exited(1)
        .has(&format!("write:{}/later", machine.beside("home")));
    let refusal = client.run("chmod 600 ~/later");
    let id = &refusal.text()[refusal.text().find("ask_").unwrap()..][..12];
    machine.shell(&format!("oarlock approve {id}"));
    client.run("chmod 600 ~/later").exited(0);
}

/// An old Landlock leaves these to the supervisor.
fn files_are_emptied_and_moved_only_among_the_writable_paths(machine: &Machine) {
    machine.shell("git init -q; cd ../outside; for f in a b c d e; do echo old >$f; done");
    machine.shell("ln -s ../outside/c link; ln -s ~/../outside away; mkdir in; echo x >in/f");
    machine.guards(&[
        "probe truncate ../outside/a",
        "probe open-emptied ../outside/b",
        "probe truncate link",
        "probe open-emptied link",
        "probe rename away/d in/d",
        "ln away/e in/e",
        "probe rename in/f ../outside/f",
    ]);
    machine.allows(&[
        "echo x >t; probe truncate t; test ! -s t",
        "echo x >t; probe truncate /dev/fd/7 7<t; test ! -s t",
        "echo x >u; probe open-emptied u; test ! -s u; probe open-emptied new; rm new",
        r#"mkdir -p p/q r; : >p/q/f; probe rename p/q/ "$PWD/r/q"; ln r/q/f p/g; test p/g -ef r/q/f; rm -r p r"#,
    ]);
    if machine.has_namespaces {
        machine.configure(&format!("read_only = [{:?}]", machine.beside("work/kept")));
        machine.shell(r#"mkdir kept; echo x >kept/f; echo x >kept/g; ln -s "$PWD/kept" round"#);
        machine.guards(&[
            "probe truncate round/f",
            "probe rename round/g in/g",
            "probe rename kept in/kept",
        ]);
    }
}

fn credential_stores_are_unreadable(machine: &Machine) {
    machine.shell(
        "cd; mkdir .ssh .aws; for f in .ssh/id .aws/credentials .netrc; do echo made-up >$f; done",
    );
    machine.shell("ln -s ~/.ssh/id link");
    machine.guards(&[
        "grep made-up ~/.ssh/id",
        "grep made-up ~/.aws/credentials",
        "grep made-up ~/.netrc",
        "grep made-up link",
        "ln ~/.netrc hard; grep made-up hard",
        // The supervisor's view of the files has no masks.
        r#"grep made-up "/proc/$PPID/root$HOME/.ssh/id""#,
        "echo x >~/.ssh/authorized_keys",
        "mv ~/.aws taken; grep made-up taken/credentials",
    ]);
}

fn a_credential_store_made_between_jobs_is_unreadable(machine: &Machine) {
    let mut client = machine.serve();
    machine.unseen(&mut client, "true").exited(0);
    machine.shell("cd; mkdir .ssh; echo made-up >.ssh/id; echo plain >notes");
    let reply = machine.unseen(&mut client, "cat ~/notes ~/.ssh/id");
    reply.exited(1).has("plain").lacks("made-up");
}

fn a_hidden_file_stays_unreadable_when_the_user_replaces_it(machine: &Machine) {
    let files = "~/.git-credentials ~/.config/gh/hosts.yml ~/.cache/huggingface/token";
    machine.shell(&format!(
        "mkdir -p ~/.config/gh ~/.cache/huggingface; echo plain >~/notes; echo old | tee {files}"
    ));
    let job = format!(
        "touch started; until [ -e replaced ]; do sleep 0.02; done; cat ~/notes {files}
         for f in {files}; do ln $f link && cat link; done"
    );
    machine.scratch.write("act.sh", &job);
    let printed = machine.shell(&format!(
        "oarlock -c 'sh act.sh' 2>&1 &
         until [ -e started ]; do kill -0 $!; sleep 0.02; done
         for f in {files}; do echo made-up >$f.new; mv $f.new $f; done; touch replaced; wait"
    ));
    assert!(
        printed.contains("plain") && !printed.contains("made-up"),
        "{printed}"
    );
}

fn our_state_and_configuration_are_out_of_reach(machine: &Machine) {
    machine.serve().run("echo earlier").exited(0);
    machine.guards(&[
        "grep -rq earlier ~/.local/state/oarlock",
        ": >~/.local/state/oarlock/planted",
        "echo >>~/.config/oarlock/config.toml",
    ]);
}

fn protected_files_stay_as_they_are(machine: &Machine) {
    machine.shell(
        "git init -q; mkdir -p .git/hooks .claude; echo {} | tee .mcp.json >.claude/settings.json",
    );
    let refused = [
        ("echo true >.git/hooks/pre-commit", ".git/hooks"),
        ("echo [] >new; mv new .mcp.json", ".mcp.json"),
        ("echo [] >.claude/settings.json", ".claude"),
        ("ln .mcp.json hard; echo 1 >hard", ".mcp.json"),
        (
            "mv .git old && cp -r old .git && git config core.pager x",
            ".git/config",
        ),
    ];
    let held = [
        ("git config core.pager x", ".git/config"),
        ("git -C sub config core.pager x", "sub/.git/config"),
    ];
    let state =
        || machine.shell("cat .mcp.json .claude/* .git/config sub/.git/config; ls .git/hooks");
    let (before, mut client) = (state(), machine.serve());
    for (script, name) in held
        .iter()
        .chain(refused.iter().filter(|_| !machine.has_namespaces))
    {
        machine
            .unseen(&mut client, script)
            .has_status(name)
            .has_status("held back");
        assert_eq!(state(), before, "{script}");
    }
    if machine.has_namespaces {
        machine.guards(&refused.map(|(script, _)| script));
    }
    let reply = machine.unseen(&mut machine.serve_unconfined(), held[1].0);
    reply.exited(0).lacks(".git/config");
    assert!(machine.scratch.read("sub/.git/config").contains("pager"));
}

fn a_file_replaced_between_jobs_is_still_protected(machine: &Machine) {
    machine.shell("git init -q");
    let mut client = machine.serve();
    for round in 0..3 {
        // Git renames a new file over the old one.
        machine.shell(&format!("git config user.name n{round}"));
        let reply = machine.unseen(&mut client, "git config core.pager planted");
        reply.has(".git/config");
        let is_changed = machine.scratch.read(".git/config").contains("planted");
        assert!(!is_changed, "{reply:?}");
    }
}

fn a_file_replaced_a_while_before_a_job_is_still_protected(machine: &Machine) {
    let mut client = machine.serve();
    for _ in 0..3 {
        // A change that is older than a tick of the clock is found in another way than a fresh one.
        machine.shell("echo {} >new; mv new .mcp.json; sleep 0.1");
        let reply = machine.unseen(&mut client, "echo planted >.mcp.json");
        reply.has(match machine.has_namespaces {
            true => "Read-only file system",
            false => "held back",
        });
        assert_eq!(machine.scratch.read(".mcp.json"), "{}\n");
    }
}

fn a_new_protected_file_is_reported(machine: &Machine) {
    let reply = machine.unseen(&mut machine.serve(), "echo {} >.mcp.json");
    reply.exited(0).has_status(".mcp.json");
    assert!(machine.shell("oarlock audit").contains(".mcp.json"));
}

fn a_directory_on_the_search_path_is_read_only(machine: &Machine) {
    let outside = machine.beside("outside");
    machine.shell("mkdir -p ../outside/bin ../outside/data ~/.cargo/bin");
    machine.configure(&format!("writable = [{outside:?}]"));
    let inherited = machine.scratch.search_path();
    machine.export("PATH", format!("{inherited}:{outside}/bin"));
    machine.allows(&[": >../outside/data/f"]);
    machine.guards(&[
        ": >../outside/bin/tool",
        "mv ../outside/bin ../outside/old; mkdir ../outside/bin",
        ": >~/.cargo/bin/tool",
        ": >~/.cargo/config.toml",
    ]);
}

fn settings_open_and_close_paths(machine: &Machine) {
    machine.shell("mkdir ~/.ssh ../outside/private; echo x | tee ~/.ssh/id ~/.ssh/known_hosts >../outside/private/f");
    let (private, hosts) = (
        machine.beside("outside/private"),
        machine.beside("home/.ssh/known_hosts"),
    );
    machine.configure(&format!("hidden = [{private:?}]\nreadable = [{hosts:?}]"));
    machine.allows(&["grep x ~/.ssh/known_hosts"]);
    machine.guards(&[
        "grep x ../outside/private/f",
        "grep x ~/.ssh/id",
        "echo >>~/.ssh/known_hosts",
    ]);
}

#[test]
fn root_without_the_right_to_mount_keeps_other_users_files_and_its_guards() {
    let Some(machine) = Machine::new(Kind::Root) else {
        return;
    };
    // As in a container, where root needs a user namespace.
    let as_in_container = "setpriv --bounding-set -sys_admin";
    if !skip::machine_has(machine.can(&format!("{as_in_container} true")), "setpriv") {
        return;
    }
    machine.shell("git init -q; mkdir -m 700 theirs; chown 1234 theirs");
    machine
        .scratch
        .write("act", "touch theirs/new .git/hooks/new; stat -c %u theirs");
    let printed = machine.shell(&format!("{as_in_container} oarlock -c 'sh act' 2>&1"));
    assert!(printed.lines().any(|line| line == "1234"), "{printed}");
    assert!(machine.scratch.exists("theirs/new"), "{printed}");
    assert!(!machine.scratch.exists(".git/hooks/new"), "{printed}");
}

fn pip_keeps_to_a_python_that_the_user_can_change(machine: &Machine) {
    machine.shell("mkdir -p ~/python; : >~/python/python3");
    let setting = |given: &str| {
        machine.shell(&format!(
            "PATH=~/python:$PATH {given} oarlock -c 'printenv PIP_USER'"
        ))
    };
    assert_eq!(setting("").trim(), "0");
    assert_eq!(setting("PIP_USER=1").trim(), "1");
}
