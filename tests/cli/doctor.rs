//! `oarlock doctor`.

use serde_json::Value;

use crate::harness::run;
use crate::support::{Kernel, Scratch};

fn diagnose(scratch: &Scratch, flags: &[&str]) -> Value {
    let arguments = [&["doctor", "--json"], flags].concat();
    let output = scratch.oarlock(&arguments).output().unwrap();
    let found: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(
        output.status.code(),
        Some(i32::from(found["working"] != true))
    );
    found
}

fn guards<'a>(found: &'a Value, state: &str) -> Vec<&'a str> {
    let guards = found["guards"].as_array().unwrap().iter();
    let matching = guards.filter(|guard| guard["state"] == state);
    matching
        .map(|guard| guard["name"].as_str().unwrap())
        .collect()
}

fn with_every_layer(scratch: &Scratch) -> Option<Value> {
    if !Kernel::EveryLayer.or_skips() {
        return None;
    }
    let found = diagnose(scratch, &[]);
    assert_eq!(found["working"], true, "{found}");
    Some(found)
}

#[test]
fn with_every_layer_only_what_needs_a_newer_kernel_is_lost() {
    let scratch = Scratch::new();
    let Some(found) = with_every_layer(&scratch) else {
        return;
    };
    let lost = guards(&found, "lost");
    assert!(
        lost.iter()
            .all(|name| ["listed_hosts", "sockets", "signals"].contains(name)),
        "{found}"
    );
    for name in [
        "writes",
        "credentials",
        "protected_files",
        "network_off",
        "loopback",
    ] {
        assert!(guards(&found, "holds").contains(&name), "{found}");
    }
    assert_eq!(found["default_verdict"], "allow");
    run(&scratch, &["doctor"])
        .exits(0)
        .shows("The sandbox is working");
}

#[cfg(target_os = "linux")]
#[test]
fn without_namespaces_exactly_their_guards_are_lost() {
    let scratch = Scratch::new();
    let Some(before) = with_every_layer(&scratch) else {
        return;
    };
    scratch.configure("[sandbox]\nnamespaces = false\n");
    let after = diagnose(&scratch, &[]);
    let already = guards(&before, "lost");
    let mut expected = vec!["protected_files", "loopback"];
    expected.extend(already.contains(&"sockets").then_some("known_sockets"));
    expected.extend(already);
    assert_eq!(guards(&after, "lost"), expected, "{after}");
    run(&scratch, &["doctor"])
        .exits(0)
        .shows("`--network loopback` becomes `off`");
    let warns = after["notes"].to_string().contains("can still send UDP");
    assert_eq!(warns, guards(&after, "holds").contains(&"listed_hosts"));
    assert!(!before["notes"].to_string().contains("UDP"), "{before}");
    run(&scratch, &["doctor", "--sandbox", "required"])
        .exits(1)
        .shows("no command runs");
}

#[test]
fn with_the_sandbox_off_nothing_holds() {
    let scratch = Scratch::new();
    let found = diagnose(&scratch, &["--sandbox", "off"]);
    assert!(guards(&found, "holds").is_empty(), "{found}");
    assert!(guards(&found, "lost").contains(&"writes"), "{found}");
    assert_eq!(found["default_verdict"], "ask");
    run(&scratch, &["doctor", "--sandbox", "off"])
        .exits(1)
        .shows("Remove `--sandbox off`");
}

#[test]
fn it_leaves_nothing_behind() {
    let scratch = Scratch::new();
    let temporary = scratch.root().join("tmp");
    let mut doctor = scratch.oarlock(&["doctor"]);
    assert!(
        !doctor
            .env("TMPDIR", &temporary)
            .output()
            .unwrap()
            .stdout
            .is_empty()
    );
    assert_eq!(std::fs::read_dir(temporary).unwrap().count(), 0);
    assert!(!scratch.state_dir().exists());
}

#[test]
fn inside_a_sandbox_that_forbids_sockets_the_other_guards_are_tried() {
    let scratch = Scratch::new();
    if with_every_layer(&scratch).is_none() {
        return;
    }
    scratch.configure("[sandbox]\nnamespaces = false\nnetwork = \"off\"\n");
    let inner = format!("'{}' doctor --json > found.json", Scratch::BINARY);
    run(&scratch, &["-c", &inner]).exits(0);
    let found: Value = serde_json::from_str(&scratch.read("found.json")).unwrap();
    assert!(
        guards(&found, "unproven").contains(&"network_off"),
        "{found}"
    );
    assert!(guards(&found, "holds").contains(&"writes"), "{found}");
}

#[cfg(target_os = "linux")]
#[test]
fn inside_another_oarlock_a_list_of_hosts_becomes_no_network() {
    let scratch = Scratch::new();
    if with_every_layer(&scratch).is_none() {
        return;
    }
    let inner = format!("'{}' doctor > found.txt", Scratch::BINARY);
    run(&scratch, &["-c", &inner]).exits(0);
    let found = scratch.read("found.txt");
    assert!(
        found.contains("`--network listed` becomes `off`"),
        "{found}"
    );
    assert!(
        found.contains("only the outer one can keep a list"),
        "{found}"
    );
}

#[test]
fn the_real_workspace_is_tried_and_left_as_it_was() {
    let scratch = Scratch::new();
    if !Kernel::Sandbox.or_skips() {
        return;
    }
    let listing = || scratch.command("find").arg(".").output().unwrap().stdout;
    let modified = || scratch.workspace().metadata().unwrap().modified().unwrap();
    let long_ago = std::time::UNIX_EPOCH;
    let before = listing();
    for (settings, expected) in [
        ("", Value::from(true)),
        ("namespaces = false", Value::from(true)),
        (
            &format!("read_only = [{:?}]", scratch.workspace()),
            Value::Null,
        ),
    ] {
        let workspace = std::fs::File::open(scratch.workspace()).unwrap();
        workspace.set_modified(long_ago).unwrap();
        scratch.configure(&format!("[sandbox]\n{settings}\n"));
        let found = diagnose(&scratch, &[]);
        assert_eq!(found["workspace"]["working"], expected, "{found}");
        assert_eq!(found["working"], true, "{found}");
        assert_eq!(modified() != long_ago, expected == true);
        assert_eq!(listing(), before);
        assert!(!scratch.state_dir().exists());
    }
}
