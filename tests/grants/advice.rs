//! A failure names its grant if the sandbox caused it, and only then.

use std::os::unix::net::UnixListener;

use serde_json::json;

use crate::harness::{approving, host, sandboxed};

#[test]
fn a_refused_path_is_named_with_its_grant() {
    let Some(scratch) = sandboxed() else { return };
    scratch.stand_in("note", "touch \"$1\"");
    let home = scratch.home().display().to_string();
    let mut client = scratch.serve();
    for (command, grant) in [
        ("note ~/notes/new", "write:HOME/notes"),
        ("note '../home/notes/two words'", "write:HOME/notes"),
        ("cd ~/notes && note new", "write:HOME/notes"),
        ("cat ~/.ssh/id_test", "read:HOME/.ssh/id_test"),
    ] {
        let grant = grant.replace("HOME", &home);
        client
            .run(command)
            .has_status(&format!("grant=[\"{grant}\"]"));
    }
}

#[test]
fn npm_is_understood_though_it_splits_its_error_over_lines() {
    let Some(scratch) = sandboxed() else { return };
    scratch.stand_in(
        "packages",
        r#"printf 'npm error %s\n' "code $1" 'syscall open' "path $HOME/notes/a.txt"; exit 243"#,
    );
    let mut client = scratch.serve();
    client.run("packages EACCES").has_status("grant=[\"write:");
    client.run("packages EJSONPARSE").lacks("grant=");
}

#[test]
fn a_failed_pyenv_rehash_is_explained_and_asks_for_nothing() {
    let Some(scratch) = sandboxed() else { return };
    scratch.stand_in(
        "installer",
        r#"mktemp "$HOME/notes/tmp.XXXXXX"; echo "pyenv: cannot rehash: $HOME/notes isn't writable"; exit 1"#,
    );
    let mut client = scratch.serve();
    let reply = client.run("installer");
    reply
        .exited(1)
        .has_status("pip has succeeded")
        .lacks("grant=");
    client
        .run("installer; cat absent")
        .lacks("pip has succeeded");
}

#[test]
fn other_failures_are_not_blamed_on_it() {
    let Some(scratch) = sandboxed() else { return };
    let mut client = scratch.serve();
    for command in [
        "echo sandbox; false",
        "echo 'Permission denied'; false",
        "cat ~/notes/absent",
        "cat ~/.ssh/absent",
        "./n.txt",
        "~/notes/a.txt",
        "echo 'GET /api/users: permission denied'; false",
        "echo \"/usr/bin/tool: cannot open 'n.txt': Permission denied\"; false",
        "echo 'curl: (6) Could not resolve host: example.invalid'; false",
    ] {
        client.run(command).lacks("grant=");
    }
    let command = "echo \"touch: $HOME/notes/x: Permission denied\"; false";
    let call = json!({"command": command, "grant": "unconfined"});
    approving(&mut host(&scratch), call, "once")
        .1
        .lacks("grant=");
}

#[test]
fn the_network_is_named_when_it_is_off() {
    let Some(scratch) = sandboxed() else { return };
    scratch.configure("[sandbox]\nnetwork = \"off\"\n");
    let reply = scratch
        .serve()
        .run("echo 'curl: (6) Could not resolve host: x'; false");
    reply.has_status("grant=[\"network\"]");
}

#[test]
fn ssh_gpg_and_sockets_are_told_their_grants() {
    let Some(scratch) = sandboxed() else { return };
    let socket = scratch.home().join("agent");
    let _listener = UnixListener::bind(&socket).unwrap();
    std::fs::create_dir(scratch.home().join(".gnupg")).unwrap();
    let socket = socket.to_str().unwrap();
    let mut client = scratch.serve_with_env(&[("SSH_AUTH_SOCK", socket)]);
    let mut failing = |message: &str| client.run(&format!("echo '{message}'; false"));
    let grant = format!("\"socket:{socket}\"");
    failing("git@host: Permission denied (publickey).")
        .has_status("/.ssh\"")
        .has_status(&grant);
    failing("gpg: decryption failed: No secret key").has_status("/.gnupg\"");
    failing(&format!(
        "Cannot connect to the Docker daemon at unix://{socket}. Is it running?"
    ))
    .has_status(&grant);
    let complaint =
        format!("echo Could not connect to Redis at {socket}: Permission denied; exit 1");
    scratch.stand_in("redis-cli", &complaint);
    client.run("redis-cli ping").has_status(&grant);
}

#[test]
fn killing_a_job_that_is_out_of_reach_is_told_the_ps_call() {
    let Some(scratch) = sandboxed() else { return };
    let mut client = crate::harness::host(&scratch);
    let command = "echo $$ > pid; exec sleep 60";
    let call = serde_json::json!({"command": command, "grant": ["unconfined"], "wait": 0});
    let id = crate::harness::approving(&mut client, call, "once").1.id();
    let process = scratch.await_process("pid");
    let reply = client.run(&format!("kill {}", process.id()));
    // Older kernels let the signal through.
    match reply.exit_code() {
        Some(0) => process.await_end(),
        _ => _ = reply.has_status(&format!("ps kill={id}")),
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_windows_program_under_wsl_is_told_to_run_unconfined() {
    let Some(scratch) = sandboxed() else { return };
    let script = r#"echo "at ${WSL_INTEROP-none}"; echo "<3>WSL (22 - ) ERROR: $1" >&2; exit 1"#;
    scratch.stand_in("tool.exe", script);
    let socket = scratch.home().join("7_interop");
    let mut server = scratch.oarlock(&["serve"]);
    server.env("WSL_INTEROP", &socket);
    let asks = json!({"elicitation": {}});
    let mut client =
        crate::support::Client::start_declaring(server, crate::support::Era::Modern, asks);
    for error in [
        "UtilBindVsockAnyPort:309: socket failed 97",
        "UtilConnectUnix:524: connect failed 13",
    ] {
        let command = format!("tool.exe '{error}'");
        (client.run(&command).has("at none"))
            .has_status("no Windows program")
            .has_status("grant=[\"unconfined\"]");
        let call = json!({"command": command, "grant": "unconfined"});
        let (_, reply) = approving(&mut client, call, "once");
        reply.has(socket.to_str().unwrap()).lacks("grant=");
    }
}
