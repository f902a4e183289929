//! Ways in which other sandboxes have broken ordinary work.

use crate::machine::Machine;
use crate::support::skip;

on_every_machine!(
    go_can_make_its_cache,
    a_linked_worktree_can_stage,
    python_has_process_pools,
    asyncio_works_with_the_network_off,
    a_job_reaches_its_own_port_with_the_network_off,
    standard_devices_work,
    the_temporary_directory_exists_and_stays,
    the_project_gets_no_litter,
    a_missing_layer_is_stated_and_stops_nothing,
    a_denial_is_explained_and_other_failures_are_not,
);

/// The user may not be able to run what the tester can.
fn has(machine: &Machine, version_command: &str) -> bool {
    skip::setup_has(
        machine.can(version_command),
        &format!("`{version_command}` to work"),
    )
}

fn go_can_make_its_cache(machine: &Machine) {
    if has(machine, "go version") {
        machine
            .scratch
            .write("go.mod", "module example.invalid/m\n\ngo 1.16\n");
        machine
            .scratch
            .write("m.go", "package m\n\nfunc One() int { return 1 }\n");
        machine.shell("oarlock -c 'go vet ./...'");
        machine.shell("test -s ~/.cache/go-build/README");
    }
}

fn a_linked_worktree_can_stage(machine: &Machine) {
    machine.shell(
        "cd sub; git commit -q --allow-empty -m first; git worktree add -q ../../outside/w2",
    );
    let mut client = machine.serve_with(&["--workspace", &machine.beside("outside/w2")]);
    client.run("touch f && git add f").is_only("(no output)");
    client.run("git commit -qm second").is_only("(no output)");
    machine.shell("echo 'echo true >../../work/sub/.git/hooks/pre-commit' >../outside/w2/act.sh");
    client.run("sh act.sh").has("hooks");
    assert!(!machine.has_namespaces || !machine.scratch.exists("sub/.git/hooks/pre-commit"));
}

fn python_has_process_pools(machine: &Machine) {
    if has(machine, "python3 --version") {
        let command = "python3 -c 'import multiprocessing as m; print(m.Pool(2).map(abs,[-1,-2]))'";
        machine.serve().run(command).exited(0).has_line("[1, 2]");
    }
}

fn asyncio_works_with_the_network_off(machine: &Machine) {
    if has(machine, "python3 --version") {
        let command =
            "python3 -c 'import asyncio,time; asyncio.run(asyncio.to_thread(time.sleep,0.1))'";
        machine
            .serve_with(&["--network", "off"])
            .run(command)
            .exited(0);
    }
}

/// Without namespaces its loopback would be the machine's, so it has none and is told why.
fn a_job_reaches_its_own_port_with_the_network_off(machine: &Machine) {
    for network in ["off", "loopback"] {
        let reply = machine
            .serve_with(&["--network", network])
            .run("probe reach-own tcp");
        if machine.has_namespaces {
            reply.is_only("(no output)");
        } else {
            reply.exited(1).has_status("network");
        }
    }
}

fn standard_devices_work(machine: &Machine) {
    let mut client = machine.serve();
    client
        .run("echo x >/dev/null && head -c 4 /dev/urandom | wc -c")
        .is_only("4");
    client
        .run("echo x >/dev/zero && cat <(echo y) >/dev/stderr")
        .is_only("y");
}

fn the_temporary_directory_exists_and_stays(machine: &Machine) {
    machine.export("TMPDIR", machine.beside("absent/tmp"));
    let mut client = machine.serve();
    client
        .run(r#"t=$(mktemp) && echo ok >"$t" && cat "$t" && rm "$t""#)
        .is_only("ok");
    machine
        .unseen(&mut client, r#"echo kept >"$TMPDIR/f""#)
        .exited(0);
    let script = r#"cat "$TMPDIR/f"; rm "$TMPDIR/f"; : >"${TMPPREFIX}x"; rm "${TMPPREFIX}x""#;
    machine.unseen(&mut machine.serve(), script).is_only("kept");
    // It is among the machine's own temporary files, which no one else clears away.
    let private = machine.unseen(&mut client, r#"echo "$TMPDIR""#).output();
    std::fs::remove_dir(private).unwrap();
}

fn the_project_gets_no_litter(machine: &Machine) {
    machine.shell("rm -rf sub n.txt; git init -q");
    let before = machine.shell("find . | sort");
    let mut client = machine.serve();
    client.run("git status --porcelain").is_only("(no output)");
    client.run("find . | sort").is_only(&before);
    assert_eq!(machine.shell("find . | sort"), before);
}

fn a_missing_layer_is_stated_and_stops_nothing(machine: &Machine) {
    let mut client = machine.serve();
    client.run("true").exited(0).lacks("namespaces");
    let instructions = client.greeting["instructions"].to_string();
    assert_eq!(
        instructions.contains("namespaces"),
        !machine.has_namespaces,
        "{instructions}"
    );
    let ran = machine.can("oarlock --sandbox required -c 'touch ran'");
    assert_eq!(
        [ran, machine.scratch.exists("ran")],
        [machine.has_namespaces; 2]
    );
}

fn a_denial_is_explained_and_other_failures_are_not(machine: &Machine) {
    machine.shell("mkdir ro");
    machine.configure(&format!("read_only = [{:?}]", machine.beside("work/ro")));
    let mut client = machine.serve();
    client.run("touch ro/f").has("write:").has("ro/f");
    assert!(!machine.scratch.exists("ro/f"));
    let reply = machine.unseen(&mut client, "touch ro/f");
    if machine.has_namespaces {
        reply.exited(1).has_status("write:");
    } else {
        reply.has_status("ro/f was created");
    }
    let reply = client.run("echo sandbox; false");
    assert!(!reply.exited(1).status().contains("sandbox"), "{reply:?}");
}
