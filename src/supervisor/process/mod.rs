//! A job's processes: starting the first, reading its streams, and finding and stopping them all.

mod launch;
mod pipeline;
mod running;
pub mod tree;

pub use launch::{Input, Launch};
pub use running::Running;
