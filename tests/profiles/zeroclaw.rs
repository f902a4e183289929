//! `--profile zeroclaw`.

use serde_json::{Value, json};

use crate::data;
use crate::mixing::tool_names;
use crate::support::{Client, Era, Reply, Scratch};

const MEGABYTE: usize = 1 << 20;
const PAGES_CONFIGURATION: &str = r#"
[security]
shell_enabled = true
blocked_commands = [
    "rm -rf /",
    "dd if=",
    "mkfs",
    "format"
]
shell_env_passthrough = ["CI", "BUILD_ID"]
"#;

fn serve(scratch: &Scratch, variables: &[(&str, &str)]) -> Client {
    let mut server = scratch.oarlock(&["serve", "--profile=zeroclaw"]);
    server.envs(variables.iter().copied());
    Client::start(server, Era::LEGACY)
}

fn shell(client: &mut Client, command: &str) -> Reply {
    client.call("shell", json!({"command": command}))
}

/// The verdict on a command, which is not run.
fn check(scratch: &Scratch, command: &str) -> String {
    let mut check = scratch.oarlock(&["check", "--profile=zeroclaw", "--json", command]);
    let verdict: Value = serde_json::from_slice(&check.output().unwrap().stdout).unwrap();
    verdict["decision"].as_str().unwrap().to_owned()
}

#[test]
fn the_pages_call() {
    let scratch = Scratch::new();
    let mut client = serve(&scratch, &[]);
    assert_eq!(tool_names(&mut client), ["shell"]);
    let reply = shell(&mut client, "ls -la");
    let text = reply.exited(0).has("n.txt").text();
    assert_eq!(*data(&reply), json!({"output": text, "exit_code": 0}));
}

#[test]
fn a_failure_has_both_streams_and_its_code() {
    let scratch = Scratch::new();
    let reply = shell(&mut serve(&scratch, &[]), "echo $0; echo err >&2; exit 7");
    let expected = json!({"output": "sh\nerr\n", "exit_code": 7, "status": "[exit 7]"});
    assert_eq!(*data(reply.exited(7)), expected);
}

#[test]
fn the_time_limit_stops_a_command_and_keeps_its_output() {
    let scratch = Scratch::new();
    let list = serve(&scratch, &[]).request("tools/list", json!({}));
    assert!(list.to_string().contains("After 60 seconds"));

    scratch.configure("[jobs]\nshell_timeout_seconds = 2\nwait_seconds = 0\n");
    let command = format!("echo $$ >pid; echo so far; {}", scratch.gate("job"));
    let reply = shell(&mut serve(&scratch, &[]), &command);
    let data = data(reply.is_in("timed_out"));
    assert_eq!(
        (&data["output"], &data["exit_code"]),
        (&json!("so far\n"), &json!(124))
    );
    assert!(!scratch.await_process("pid").exists());
}

#[test]
fn output_is_exact_up_to_a_megabyte_and_a_cut_is_marked() {
    let scratch = Scratch::new();
    let mut client = serve(&scratch, &[]);
    let exact = "1234567\n".repeat(MEGABYTE / 8);
    scratch.write("exact", &exact);
    assert!(data(&shell(&mut client, "cat exact"))["output"] == exact);

    let numbered = (0..200_000).map(|number| format!("{number}\n")).collect();
    for (long, least) in [
        (numbered, MEGABYTE / 2),
        ("日本語\n".repeat(200_000), MEGABYTE / 2),
        ("x".repeat(2 * MEGABYTE), 32_000),
    ] {
        scratch.write("long", &long);
        let reply = shell(&mut client, "cat long; echo; echo the end");
        let [output, status] = ["output", "status"].map(|key| data(&reply)[key].as_str().unwrap());
        assert!(
            (least..=MEGABYTE).contains(&output.len()),
            "{}",
            output.len()
        );
        assert!(output.ends_with("the end\n") && status.contains("`oarlock logs cmd_"));
    }
}

#[test]
fn the_pages_configuration_passes_its_variables_and_nothing_else() {
    let scratch = Scratch::new();
    scratch.configure(PAGES_CONFIGURATION);
    let names = "TERM LANG USER SHELL CI BUILD_ID CARGO_HOME HTTPS_PROXY PAGER OTHER API_KEY";
    let variables: Vec<_> = names.split(' ').map(|name| (name, "C")).collect();
    let mut client = serve(&scratch, &variables);
    let reply = shell(&mut client, "env");
    let lines = reply.exited(0).lines().into_iter();
    let mut passed: Vec<_> = lines.filter_map(|line| line.split('=').next()).collect();
    // The shell's own, and those that mark a job's processes.
    passed.retain(|name| !["PWD", "SHLVL", "_", "OARLOCK_JOB", "OARLOCK_SANDBOX"].contains(name));
    // These lead git to the stand-ins for the person's logins.
    passed.retain(|name| !name.starts_with("GIT_") && *name != "OARLOCK_LOGINS");
    passed.sort();
    assert_eq!(
        passed.join(" "),
        "BUILD_ID CI HOME LANG PATH SHELL TERM TMPDIR USER"
    );
    shell(&mut client, "echo \"<$CI><$OTHER><$API_KEY>\"").is_only("<C><><>");
}

#[test]
fn blocked_commands_are_denied_with_and_without_the_pages_configuration() {
    let scratch = Scratch::new();
    for configuration in ["", PAGES_CONFIGURATION] {
        scratch.configure(configuration);
        for command in [
            "rm -rf /",
            "rm -fr /",
            "dd if=n.txt of=b",
            "mkfs.ext4 b",
            "env format b",
        ] {
            assert_eq!(check(&scratch, command), "deny", "{command}");
        }
        for command in [
            "git log --format=%H",
            "cargo fmt",
            "rm -rf build",
            "any-program",
        ] {
            assert_eq!(check(&scratch, command), "allow", "{command}");
        }
    }
}

#[test]
fn path_traversal_is_refused() {
    let scratch = Scratch::new();
    for command in [
        "cat ../n.txt",
        "cd ..",
        "cat sub/'.'\\./n.txt",
        "cat <../n.txt",
        "cat \"$PWD\"/../n.txt",
        "cat $(pwd)/../n.txt",
        "cat ..%2Fn.txt",
        "git -C.. status",
        "tar --file=../a.tar -t",
        "sh -c 'cat ../n.txt'",
        "up=..; ls $up",
        "for file in ../*; do cat $file; done",
    ] {
        assert_eq!(check(&scratch, command), "deny", "{command}");
    }
    for command in [
        "git log a..b",
        "go test ./...",
        "echo wait..",
        "cat <<E\n../a\nE",
    ] {
        assert_eq!(check(&scratch, command), "allow", "{command}");
    }
    let reply = shell(&mut serve(&scratch, &[]), "cat sub/../n.txt");
    reply.is_in("refused").has("path traversal");
}

#[test]
fn a_call_cannot_approve_itself_or_turn_the_shell_on() {
    let scratch = Scratch::new();
    let call = json!({"command": "touch made", "approved": true});
    for (configuration, cause) in [
        ("[shell]\ndefault_action = 'ask'", "oarlock approve"),
        ("[security]\nshell_enabled = false", "turned off"),
    ] {
        scratch.configure(configuration);
        let reply = serve(&scratch, &[]).call("shell", call.clone());
        reply.is_in("refused").has(cause);
        assert!(!scratch.exists("made"));
    }
}

#[cfg(target_os = "linux")]
#[test]
fn an_anomaly_is_in_the_data_and_the_log() {
    let scratch = Scratch::new();
    if !crate::support::Kernel::Sandbox.or_skips() {
        return;
    }
    let command = format!("'{}' doctor --probe call", Scratch::BINARY);
    let reply = shell(&mut serve(&scratch, &[]), &command);
    assert!(
        data(&reply)["status"]
            .to_string()
            .contains("refused chroot"),
        "{reply:?}"
    );
    let log = std::fs::read_to_string(scratch.state_dir().join("syscall-anomalies.log"));
    assert!(log.unwrap().contains("unknown_syscall"));
}
