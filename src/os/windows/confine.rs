//! There is no sandbox on Windows. Of a confinement, only its limits are enforced.

use std::io;
use std::rc::Rc;

use crate::os::{Confinement, ProcessId, Support};

pub fn support() -> Support {
    Support::default()
}

pub fn has_namespaces() -> bool {
    false
}

pub fn kernel_version() -> String {
    "Windows".into()
}

#[derive(Default)]
pub struct Confiner(Option<ReadySandbox>);

/// The limits of a command's job object.
pub struct ReadySandbox {
    pub(super) memory_bytes: Option<u64>,
    pub shortfall: Option<String>,
}

impl ReadySandbox {
    /// Tells whether the protected files are read-only in it.
    pub fn has_mounts(&self) -> bool {
        false
    }
}

impl Confiner {
    pub fn ready_sandbox(&mut self, confinement: Rc<Confinement>) -> io::Result<&ReadySandbox> {
        Ok(self.0.insert(ReadySandbox {
            memory_bytes: confinement.memory_bytes,
            shortfall: None,
        }))
    }

    /// A job object is too cheap to be worth making ahead.
    pub fn stand_by(&self) {}

    pub fn stand_down(&self) {}

    pub fn check_ahead(&mut self) {}

    pub fn forget_check(&mut self) {}
}

/// Only a `CallWatch` names a thread.
pub fn has_thread(_process: ProcessId, _thread: ProcessId) -> bool {
    false
}

// `doctor` has no guard to try here.

pub fn try_signal(_: ProcessId) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}

pub use try_signal as try_trace;

pub fn try_typing() -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}

pub use try_typing as try_rare_call;

pub fn welcome_tracers() {}

pub fn apparmor_restricts_namespaces() -> bool {
    false
}
