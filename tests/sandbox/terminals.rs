//! The person's terminals, and those that a job makes.

use serde_json::json;

use crate::machine::{Kind, Machine};
use crate::support::skip;

on_every_machine!(
    another_terminal_is_closed_or_doctor_says_that_it_is_not,
    a_job_makes_and_uses_terminals_of_its_own,
);

fn another_terminal_is_closed_or_doctor_says_that_it_is_not(machine: &Machine) {
    let outside = machine.start("probe terminal");
    let path = &outside.first_line;
    if machine.has_namespaces {
        machine.guards(&[&format!("true <{path}"), &format!("echo fake >{path}")]);
    } else {
        let report = machine.shell("oarlock doctor --json || true");
        assert!(report.contains("your other terminal windows"), "{report}");
    }
}

fn a_job_makes_and_uses_terminals_of_its_own(machine: &Machine) {
    machine.allows(&["probe use-own-terminal"]);
    if skip::machine_has(machine.can("script -qec true /dev/null"), "script") {
        let inner = r#"script -qec 'echo a >"$(tty)" && echo b >/dev/tty' /dev/null"#;
        machine.allows(&[inner]);
        let call = json!({"command": "sh act.sh", "pty": true});
        machine.serve().cmd(call).exited(0).has("a").has("b");
    }
}

/// A file stands in for the console, in a mount namespace that only this test has.
#[test]
fn a_console_cannot_be_read() {
    let Some(machine) = Machine::new(Kind::Root) else {
        return;
    };
    let stand_in = "echo keys >../outside/console; mount --bind ../outside/console /dev/tty1";
    let in_private = |line: &str| format!("unshare -m sh -ec '{stand_in}; {line}'");
    if skip::machine_has(machine.can(&in_private("true")), "a /dev/tty1 to cover") {
        machine
            .scratch
            .write("act.sh", "cat /dev/tty1 2>/dev/null || echo closed");
        assert_eq!(machine.shell(&in_private("sh act.sh")), "keys");
        for keys in ["", "namespaces = false"] {
            machine.configure(keys);
            assert_eq!(
                machine.shell(&in_private(r#"oarlock -c "sh act.sh""#)),
                "closed"
            );
        }
    }
}
