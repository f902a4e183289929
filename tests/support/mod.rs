//! What the black-box tests share: a scratch machine, a raw MCP client and ways to wait.
//!
//! A test binary takes it in with `#[path = "../support/mod.rs"] mod support;`.

// Each test binary uses a different part.
#![allow(dead_code, unused_imports)]

mod client;
mod kernel;
#[cfg(unix)]
mod process;
mod reply;
#[cfg(unix)]
mod scratch;
pub mod skip;

use std::time::{Duration, Instant};

pub use client::{CallId, Client, Era};
pub use kernel::{Kernel, landlock_version};
#[cfg(unix)]
pub use process::{Process, Signal};
pub use reply::{Reply, job_ids};
#[cfg(unix)]
pub use scratch::{Gate, Scratch};

/// Only a failing test waits this long, so it can be generous to a loaded machine.
pub const PATIENCE: Duration = Duration::from_secs(60);

/// Polls until `probe` gives a value. `what` completes "gave up waiting until …".
#[track_caller]
pub fn eventually_some<T>(what: &str, mut probe: impl FnMut() -> Option<T>) -> T {
    let deadline = Instant::now() + PATIENCE;
    loop {
        if let Some(value) = probe() {
            return value;
        }
        assert!(Instant::now() < deadline, "gave up waiting until {what}");
        std::thread::sleep(Duration::from_millis(20));
    }
}

/// Polls until `holds` is true.
#[track_caller]
pub fn eventually(what: &str, mut holds: impl FnMut() -> bool) {
    eventually_some(what, || holds().then_some(()));
}

/// Whether CI installs `program`, or counts on finding it.
pub fn ci_provides(program: &str) -> bool {
    let is_from_debian = include_str!("../../.ci/install").contains(&format!("[{program}]="));
    is_from_debian || ["bash", "node", "python3"].contains(&program)
}
