//! What Linux and macOS share.

mod daemon;
mod files;
mod filter;
mod folder;
mod poll;
#[cfg(feature = "ask")]
mod privacy;
mod probe;
mod programs;
mod raw_keys;
mod signals;
mod socket;
pub mod stdio;
mod streams;
mod strings;

#[cfg(target_os = "linux")]
pub(super) use daemon::disinherit;
#[cfg(target_os = "macos")]
pub(super) use daemon::start_with_input;
pub use daemon::{detach, end_own_group, lead_group, start_detached};
pub use files::*;
pub use filter::feed_filter;
pub use folder::*;
pub use poll::{Descriptor, Pollable, Ready};
#[cfg(feature = "ask")]
pub use privacy::{discard_typed, entries, erase_variables, forbid_inspection, open_below};
pub use probe::{try_signal, try_typing};
pub use programs::*;
pub use raw_keys::RawKeys;
pub use signals::{
    ChildEvents, Interrupt, SIGKILL, SIGPIPE, SIGTERM, end_session, reap, send_signal, signal_name,
    survive_file_size_limit, terminate,
};
pub use socket::{Listener, Stream, connect, listen, receive_files, send, send_files};
pub use streams::{
    Source, Terminal, bequeath, inherit, null_input, own_input, pipe, report_pipe, standard_error,
    standard_output, standard_streams, take_input,
};
pub(super) use strings::Strings;
