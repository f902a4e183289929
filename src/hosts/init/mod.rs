//! Set-up: what to change in a host's or a shell's files so that it uses oarlock, and how to undo it.

mod advice;
mod changes;
mod codex;
mod document;
mod downloads;
mod error;
mod exclusive;
mod host;
mod json;
mod launch;
mod limits;
mod places;
mod routing;
mod shell;

pub use changes::Change;
pub use downloads::Downloads;
pub use error::InitError;
pub use host::HostSetup;
pub use launch::LaunchCommand;
pub use limits::{call_limit, call_limit_over_http};
pub use routing::Routing;
pub use shell::{Shell, ShellSetup};

/// A plan says what set-up would do. Making one changes nothing.
pub struct SetupPlan {
    pub changes: changes::Changes,
    /// The user is told these notes afterwards.
    pub notes: Vec<String>,
}
