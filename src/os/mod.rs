//! Every system call and every `unsafe` block. The rest of the program sees only these names.

#![allow(unsafe_code)]

#[cfg(any(windows, test))]
mod command_line;
mod confinement;
mod errors;
mod facts;
mod family;
mod files;
#[cfg(target_os = "linux")]
mod linux;
#[cfg(target_os = "macos")]
mod macos;
#[cfg(not(target_os = "linux"))]
mod no_call_watch;
#[cfg(not(target_os = "linux"))]
mod no_fork;
#[cfg(not(target_os = "linux"))]
mod no_pipe_id;
#[cfg(not(target_os = "linux"))]
mod no_watcher;
mod process;
#[cfg(any(target_os = "macos", all(test, unix)))]
mod seatbelt;
mod snapshot;
#[cfg(unix)]
mod spelling;
mod suspension;
#[cfg(unix)]
mod unix;
mod vigil;
#[cfg(windows)]
mod windows;

pub use confinement::*;
pub use errors::*;
pub use facts::{EntryType, FileFacts, WORKABLE};
pub use family::{FAMILY, Family};
pub use files::{RealPath, own_path, replace_file, replace_private_file};
#[cfg(target_os = "linux")]
pub use linux::*;
#[cfg(target_os = "macos")]
pub use macos::*;
// These take the place of those in `unix`.
#[cfg(target_os = "macos")]
pub use macos::{ChildEvents, reap};
pub use process::*;
pub use snapshot::{CLOCK_TICK, Snapshot};
#[cfg(unix)]
pub use spelling::as_stored;
pub use suspension::{is_suspended, resume};
#[cfg(unix)]
pub use unix::*;
pub use vigil::{Vigil, await_hangup};
#[cfg(windows)]
pub use windows::*;
#[cfg(not(target_os = "linux"))]
pub use {no_call_watch::*, no_fork::*, no_watcher::*};

/// A job's terminal has this size.
pub const TERMINAL_COLUMNS: std::num::NonZeroU16 = std::num::NonZeroU16::new(160).unwrap();
pub const TERMINAL_ROWS: std::num::NonZeroU16 = std::num::NonZeroU16::new(40).unwrap();

/// What a terminal does with keys before its program gets them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TerminalModes {
    pub echoes: bool,
    /// The program gets nothing until a line is whole.
    pub edits_lines: bool,
}
