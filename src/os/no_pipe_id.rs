//! Only on Linux can a process be known by the pipe that it writes to.

use super::{Descriptor, PipeId, ProcessId};

impl PipeId {
    pub fn of(_stream: Descriptor<'_>) -> Option<Self> {
        None
    }

    pub fn is_output_of(&self, _process: ProcessId) -> bool {
        false
    }
}
