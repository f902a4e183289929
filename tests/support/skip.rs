//! The one way for a test to skip. What a test needs is never learnt from oarlock, since a
//! regression would then turn the test green.

use std::io::Write;

/// Passes `is_met` on, and says that the test skips if it is false. This is for what a machine has
/// or lacks, whoever sets it up. `need` completes "it needs …".
pub fn machine_has(is_met: bool, need: &str) -> bool {
    if !is_met {
        let test = std::thread::current().name().unwrap_or("a test").to_owned();
        let notice = format!("skipped {test}: it needs {need}\n");
        // `eprintln!` would be captured, and hidden because the test passes.
        std::io::stderr().write_all(notice.as_bytes()).unwrap();
    }
    is_met
}

/// Works like [`machine_has`] for what this machine could provide, so under `CI` a lack fails.
#[track_caller]
pub fn setup_has(is_met: bool, need: &str) -> bool {
    assert!(
        is_met || !is_ci(),
        "this machine can run the test, so CI must give it {need}"
    );
    machine_has(is_met, need)
}

fn is_ci() -> bool {
    std::env::var("CI").is_ok_and(|value| !["", "0", "false"].contains(&value.as_str()))
}
