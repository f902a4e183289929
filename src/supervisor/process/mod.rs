//! A job's processes: starting the first, reading its streams, and finding and stopping them all.

mod exact_values;
mod launch;
mod pipeline;
mod running;
pub mod tree;

pub use exact_values::ExactValues;
pub use launch::{Input, Launch};
pub use running::Running;
