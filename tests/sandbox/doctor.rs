//! `doctor` agrees with what the other tests find on each kind of machine.

use serde_json::Value;

use crate::machine::Machine;
use crate::support::landlock_version;

on_every_machine!(exactly_the_lost_guards_are_reported);

fn exactly_the_lost_guards_are_reported(machine: &Machine) {
    let found: Value = serde_json::from_str(&machine.shell("oarlock doctor --json")).unwrap();
    assert_eq!(found["working"], true, "{found}");
    assert_eq!(found["namespaces"], machine.has_namespaces, "{found}");
    assert_eq!(found["default_verdict"], "allow");

    let (has_namespaces, landlock) = (machine.has_namespaces, landlock_version());
    for guard in found["guards"].as_array().unwrap() {
        let holds = match guard["name"].as_str().unwrap() {
            "protected_files" | "loopback" => has_namespaces,
            "known_sockets" => has_namespaces || landlock >= 9,
            "sockets" => landlock >= 9,
            "signals" => landlock >= 6,
            // The machine may forbid these acts to everyone.
            "tracing" | "terminal" | "rare_calls" if guard["state"] == "unproven" => continue,
            _ => true,
        };
        assert_eq!(
            guard["state"],
            if holds { "holds" } else { "lost" },
            "{guard}"
        );
        assert_eq!(guard["fix"].is_null(), holds, "{guard}");
    }
}
