//! How callers and supervisors talk: JSON lines over a local socket.
//!
//! A job can outlive an upgrade, so all but `Layout` and `Start` must stay readable by the release before.

mod channel;
mod pool;

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

pub use channel::{Channel, Closed};
pub use pool::{Supervisors, use_own_executable};

use super::plan::Plan;
use crate::store::Status;

/// The argument that makes a program a supervisor. Its number changes whenever a plan's form does.
pub const SUPERVISE: &str = "--supervise-v1";

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Order {
    /// The sandbox of the plans that follow.
    Layout(Box<crate::sandbox::Layout>),
    /// Only from the process that started the supervisor.
    Start(Box<Plan>),
    /// Report now.
    Query,
    /// Report once, when one of these differs from the last report.
    Watch {
        output: bool,
        steps: bool,
    },
    Input(Vec<u8>),
    Signal(i32),
    /// Send no more reports. The caller counts as present for as long as it stays connected.
    Leave,
}

/// Also sent unasked, when the job ends and when its last process does.
#[derive(Debug, Serialize, Deserialize)]
pub struct Report<'a> {
    /// How many queries this caller has made about this job.
    pub queries: u64,
    pub status: Cow<'a, Status>,
    /// The supervisor will take another job from this caller.
    pub is_reusable: bool,
}
