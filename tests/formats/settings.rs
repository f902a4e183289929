//! The files that users write, and those that `init` wrote, version 1.

use std::fs;

use serde_json::json;

use crate::fixture::{read, with_config, with_hosts};
use crate::harness::{run, run_with_input};
use crate::support::Scratch;

const HOSTS: &str = "claude codex gemini opencode cursor vscode bash zsh";

#[test]
fn every_key_is_accepted_and_settings_take_effect() {
    let scratch = with_config();
    for (command, code) in [
        ("seq 12", 0),
        ("seq 13", 4),
        ("uname", 3),
        ("seq 1 && seq 2", 3),
        ("seq 1 &", 4),
        ("cat sub/../n.txt", 4),
    ] {
        run(&scratch, &["check", command]).exits(code);
    }
    let variables = ["LISTED", "PASSED", "THROUGH", "OTHER"].map(|name| (name, "x"));
    let mut client = scratch.serve_with_env(&variables);
    let tools = client.request("tools/list", json!({}))["tools"].take();
    let names = tools.as_array().unwrap().iter().map(|tool| &tool["name"]);
    assert_eq!(Vec::from_iter(names), ["cmd", "expand", "first_line"]);
    let seen = client.run("printenv LISTED PASSED THROUGH OTHER");
    seen.shows("x\nx\nx").exited(1);
    assert!(client.run("seq 300").output().len() <= 400);
    assert!(scratch.home().join("tasks").is_dir());
}

#[test]
fn a_policy_decides_as_it_did() {
    let scratch = with_config();
    scratch.configure("[shell]\ndefault_action = \"ask\"\n");
    run(&scratch, &["policy", "test"]).exits(0);
    for (command, code) in [
        ("git push origin feature-x", 0),
        ("git push origin main", 3),
        ("gh auth token", 4),
        ("gh auth", 3),
        ("make a", 0),
        ("make a b c", 3),
        ("say 'two words' 'tab\there' /etc/hosts", 0),
        ("say a/b", 4),
    ] {
        run(&scratch, &["check", command]).exits(code);
    }
}

#[test]
fn a_view_file_steers_the_view() {
    let scratch = with_config();
    let word = |n: u32| String::from_iter(n.to_string().bytes().map(|it| char::from(it + 49)));
    let noise: String = (0..300)
        .map(|n| format!("Applying migration {}\n", word(n)))
        .collect();
    let log = format!("{noise}Applying migration failed\n{noise}Rolled back 7\n{noise}");
    let compress = ["compress", "--command=migrate", "--exit-code=1"];
    let steered = run_with_input(&scratch, &compress, &log);
    steered.shows("Rolled back 7");
    fs::remove_dir_all(scratch.config_file().with_file_name("views")).unwrap();
    assert_ne!(
        run_with_input(&scratch, &compress, &log).stdout,
        steered.stdout
    );
}

#[test]
fn init_takes_out_what_it_once_installed() {
    let (scratch, files) = with_hosts();
    assert_eq!(files.len(), 15);
    for host in HOSTS.split(' ') {
        run(&scratch, &["init", host, "--remove"]).exits(0);
    }
    for file in files.iter().filter(|file| file.exists()) {
        assert!(!read(file).contains("oarlock"), "{file:?}");
    }
}

#[test]
fn init_updates_what_it_once_installed() {
    let (scratch, files) = with_hosts();
    let old_program = scratch.home().join("bin/oarlock");
    let old_program = old_program.to_str().unwrap();
    let uses = |program| Vec::from_iter(files.iter().map(|it| read(it).matches(program).count()));
    let before = uses(old_program);
    for (index, host) in HOSTS.split(' ').enumerate() {
        let hook = (index < 5).then_some("--hook");
        let arguments = Vec::from_iter(["init", host].into_iter().chain(hook));
        run(&scratch, &arguments).exits(0);
    }
    assert_eq!(uses(Scratch::BINARY), before);
    assert!(uses(old_program).iter().all(|&count| count == 0));
}

#[test]
fn the_record_of_exclusive_is_followed_unless_it_is_newer() {
    let scratch = Scratch::new();
    run(&scratch, &["init", "opencode", "--exclusive"]).exits(0);
    let path = crate::fixture::files_in(&scratch.state_dir().join("init")).remove(0);
    let file = scratch.path("opencode.json");
    let record = include_str!("v2/init/record.json").replace("@FILE@", file.to_str().unwrap());
    fs::write(&path, record.replace("\"version\":1", "\"version\":99")).unwrap();
    run(&scratch, &["init", "opencode", "--remove"])
        .exits(2)
        .says("format 99");
    fs::write(&path, record).unwrap();
    run(&scratch, &["init", "opencode", "--remove"]).exits(0);
    assert!(read(&file).contains(r#""bash": "ask""#));
}
