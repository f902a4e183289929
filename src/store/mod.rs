//! What is kept about jobs: records, archives and tasks, masked as they are written, until they expire.

pub mod archive;
mod changes;
pub mod debug_log;
mod directory;
mod ledger;
mod lines;
pub mod mask;
mod notice;
mod reach;
mod record;
mod status;
mod sweep;
pub mod tasks;
mod text;
mod versioned;

pub use changes::{ChangeCounts, Loss, Obstacle};
pub(crate) use debug_log::debug;
pub use directory::{ERRORS, IdStyle, OUTPUT, Store, UNFILTERED, step_archive};
pub use ledger::Tally;
pub use lines::{append_lines, append_rotating};
pub use notice::Notice;
pub use reach::{HostUse, Reach, Waiting, Withheld, Withholding};
pub use record::{ReadError, Record};
pub use status::{CommandFacts, Confined, Leftover, State, Status, StepStatus, StopCause};
pub use sweep::Quota;
pub use text::{summarize, visible};
pub use versioned::VersionedLines;
