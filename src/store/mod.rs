//! What is kept about jobs: records, archives and tasks, masked as they are written, until they expire.

pub mod archive;
mod directory;
mod ledger;
mod lines;
pub mod mask;
mod record;
mod status;
mod sweep;
pub mod tasks;
mod versioned;

pub use directory::{ERRORS, IdStyle, OUTPUT, Store, step_archive};
pub use ledger::Tally;
pub use lines::append_lines;
pub use record::{ReadError, Record};
pub use status::{Confined, Leftover, State, Status, StepStatus, StopCause, summarize};
pub use sweep::Quota;
pub use versioned::VersionedLines;
