//! A job's processes: starting the first, reading its streams, and finding and stopping them all.

mod exact_values;
mod filters;
mod launch;
mod pipeline;
mod running;
pub mod tree;
mod zsh;

pub use exact_values::ExactValues;
pub use filters::{MOST_KEPT_BYTES, feed_if_asked};
pub use launch::{Input, Launch};
pub use pipeline::Ending;
pub use running::{Running, STREAMS, UNFILTERED_STREAM};
pub use zsh::ZSH_VARIABLES;
