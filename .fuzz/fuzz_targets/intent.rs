//! What a warning suggests in place of a valid rule is itself a valid rule, with the same action.
//!
//! Run it with `cargo fuzz run --fuzz-dir .fuzz intent -- -dict=.fuzz/intent.dict`.

#![no_main]

#[allow(dead_code, unused_imports)]
#[path = "../../src/policy"]
mod policy {
    mod argument;
    mod decision;
    pub mod rules;

    pub use argument::Argument;
    pub use decision::Decision;
}

#[allow(dead_code)]
#[path = "../../src/os"]
mod os {
    mod family;

    pub use family::FAMILY;
}

use policy::rules::{PolicyFile, intent};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let line = text.lines().next().unwrap_or_default();
    if let Some(meant) = intent::of_comment(line) {
        assert!(meant.line.starts_with("#TEST "));
    }
    let _ = intent::of_rule(line);
    for action in ["allow", "deny"] {
        let Ok(file) = PolicyFile::parse("p", format!("{action} {line}").as_bytes()) else {
            continue;
        };
        let rule = &file.rules[0];
        if let Some(meant) = intent::of_rule(&rule.text) {
            let again = PolicyFile::parse("p", meant.line.as_bytes()).expect(&meant.line);
            assert_eq!(again.rules[0].decision, rule.decision);
        }
    }
});
