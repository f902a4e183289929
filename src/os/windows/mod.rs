//! Windows.

mod children;
mod confine;
mod daemon;
mod files;
mod folder;
mod keyboard;
mod overlapped;
mod poll;
#[cfg(feature = "ask")]
mod privacy;
mod programs;
mod security;
mod signals;
mod socket;
mod spawn;
pub mod stdio;
mod streams;

use std::ffi::OsStr;
use std::io;
use std::os::windows::ffi::OsStrExt;
use std::os::windows::io::{FromRawHandle, OwnedHandle};

use windows_sys::Win32::Foundation::{HANDLE, INVALID_HANDLE_VALUE};

pub use children::{
    ChildEvents, end_session, has_variable, is_reading_input, processes, reap, send_signal,
    terminate,
};
pub use confine::*;
pub use daemon::{detach, own_executable, start_apart, start_detached};
pub use files::*;
pub use folder::*;
pub use keyboard::*;
pub use poll::{Descriptor, Pollable, Ready, wait_for_any};
#[cfg(feature = "ask")]
pub use privacy::*;
pub use programs::*;
pub use security::user_id;
pub use signals::*;
pub use socket::{Listener, Stream, connect, listen, send};
pub use spawn::spawn;
pub use streams::*;

/// Gives the error that a call left, if it returned false.
fn checked(succeeded: i32) -> io::Result<()> {
    match succeeded {
        0 => Err(io::Error::last_os_error()),
        _ => Ok(()),
    }
}

/// Gives the handle that a call returned, or the error that it left.
///
/// # Safety
/// Nothing else may own the handle.
unsafe fn owned(handle: HANDLE) -> io::Result<OwnedHandle> {
    if handle.is_null() || handle == INVALID_HANDLE_VALUE {
        return Err(io::Error::last_os_error());
    }
    // SAFETY: it is open, and the caller gives it up.
    Ok(unsafe { OwnedHandle::from_raw_handle(handle) })
}

fn has_code(error: &io::Error, code: u32) -> bool {
    error.raw_os_error() == Some(code.cast_signed())
}

/// Encodes text as the system takes it, with a NUL at its end and nowhere else.
fn wide(text: impl AsRef<OsStr>) -> io::Result<Vec<u16>> {
    let mut units: Vec<u16> = text.as_ref().encode_wide().collect();
    if units.contains(&0) {
        return Err(io::ErrorKind::InvalidInput.into());
    }
    units.push(0);
    Ok(units)
}

/// No shell function leads here on Windows.
pub fn feed_filter(_: &[std::ffi::OsString], _: &mut dyn FnMut(&[u8])) -> io::Result<(i32, bool)> {
    Err(io::ErrorKind::Unsupported.into())
}

pub fn standard_error() -> io::Result<std::fs::File> {
    Err(io::ErrorKind::Unsupported.into())
}

/// Nothing is known here of what processes wait for.
pub fn serving(_: &[super::Process]) -> super::Serving {
    super::Serving::default()
}
