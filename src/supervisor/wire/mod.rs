//! How callers and supervisors talk: JSON lines over a local socket.
//!
//! Releases can meet in two ways, and neither side may misread the other:
//! - A caller can start another release's binary. [`SUPERVISE`] names the form of a plan, and a
//!   binary that has another form refuses it.
//! - A job can outlive an upgrade. The orders for a running job never change, and one that is not
//!   known is passed over. A report states its [`VERSION`], which rises only when a meaning changes.

mod channel;
mod plan;
#[cfg(test)]
mod tests;

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

pub use channel::{Channel, Closed};
pub use plan::{Plan, PlannedStep, Precedence, Recording};

use crate::store::Status;

/// The argument that makes a program a supervisor. Its number rises with a release whose plans differ.
pub const SUPERVISE: &str = "--supervise-v2";
pub const VERSION: u32 = 2;

/// A caller of version 1 reads no notice, and finds this in the place where it expects them.
const FOR_VERSION_1: &str = "a newer oarlock runs this job and says more about it; upgrade oarlock";

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Order {
    /// This is the sandbox of the plans that follow.
    Layout(Box<crate::sandbox::Layout>),
    /// These are all of the person's variables, for the programs that use their logins.
    Person(Vec<(String, String)>),
    /// A call has come, and its plan follows if it may run.
    Expect,
    /// Only the process that started the supervisor sends this.
    Start(Box<Plan>),
    /// Report now.
    Query,
    /// Report once, when one of these differs from the last report.
    Watch {
        output: bool,
        steps: bool,
    },
    Input(Vec<u8>),
    /// A person typed these keys, so they may hold a password.
    Typed(Vec<u8>),
    Signal(i32),
    /// This became of the question with this id.
    Rule(String, crate::gateway::Ruling),
    /// Send no more reports. The caller counts as present for as long as it stays connected.
    Leave,
    /// Report again. The caller could not find the job in the store, so store it again too.
    Return,
}

/// A supervisor also sends one unasked, when the job ends and when its last process does.
#[derive(Debug, Serialize, Deserialize)]
pub struct Report<'a> {
    #[serde(default = "first_version")]
    version: u32,
    /// This caller has made this many queries about this job.
    pub queries: u64,
    pub status: Cow<'a, Status>,
    /// The supervisor will take another job from this caller.
    pub is_reusable: bool,
}

/// A report came in a version that we cannot read.
#[derive(Debug, PartialEq, Eq)]
pub struct NewerReport(pub u32);

fn first_version() -> u32 {
    1
}

impl<'a> Report<'a> {
    pub fn new(queries: u64, status: &'a Status, is_reusable: bool) -> Self {
        let mut status = Cow::Borrowed(status);
        if !status.notices.is_empty() {
            status.to_mut().worded_notices = vec![FOR_VERSION_1.to_owned()];
        }
        Self {
            version: VERSION,
            queries,
            status,
            is_reusable,
        }
    }

    /// Reads one line. A line that is no report, such as an acknowledgement, gives `None`.
    pub fn read(line: &[u8]) -> Option<Result<Self, NewerReport>> {
        #[derive(Deserialize)]
        struct Heading {
            version: u32,
        }
        match serde_json::from_slice::<Self>(line) {
            Ok(report) if report.version == 1 => Some(Ok(report)),
            Ok(mut report) if report.version <= VERSION => {
                report.status.to_mut().worded_notices.clear();
                Some(Ok(report))
            }
            _ => {
                let Heading { version } = serde_json::from_slice(line).ok()?;
                (version > VERSION).then_some(Err(NewerReport(version)))
            }
        }
    }
}
