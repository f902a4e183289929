//! macOS.

mod confine;
mod launcher;
mod libproc;
mod orphans;
mod own_files;
mod probe;
mod select;
mod spawn;

use std::ffi::c_int;
use std::fs::{self, File};
use std::io;
use std::os::fd::{AsRawFd, BorrowedFd};
use std::path::Path;

pub use confine::{Confiner, ReadySandbox, has_namespaces, support, why_no_sandbox};
pub use launcher::launch_if_asked;
pub use libproc::{has_thread, has_variable, is_reading_input, serving};
pub(super) use orphans::adopt_orphans;
pub use orphans::{ChildEvents, processes, reap};
pub use own_files::{own_executable, text_file, user_directories};
pub use probe::*;
pub use select::wait_for_any;
pub use spawn::spawn;

unsafe extern "C" {
    /// Gives this thread a working directory of its own, or with -1 the process's again.
    safe fn pthread_fchdir_np(directory: c_int) -> c_int;
}

/// Gives a system call's result, or the error that it left.
fn checked(result: c_int) -> io::Result<c_int> {
    match result {
        0.. => Ok(result),
        _ => Err(io::Error::last_os_error()),
    }
}

/// Starts a copy of ourselves that leaves our tree. It gets `input`, and must call
/// [`detach`](super::detach). Returns our end of a socket to it.
pub fn start_apart(argument: &str, input: std::os::fd::OwnedFd) -> io::Result<super::Stream> {
    super::unix::start_with_input(&own_executable()?, argument, input.into())
}

/// Says which process connected a socket.
pub fn peer_of(stream: &super::Stream) -> io::Result<super::ProcessId> {
    let (mut id, mut length) = (0, size_of::<c_int>() as libc::socklen_t);
    let (socket, place) = (stream.as_raw_fd(), (&raw mut id).cast());
    // SAFETY: the kernel writes at most one integer, and the length.
    checked(unsafe {
        libc::getsockopt(
            socket,
            libc::SOL_LOCAL,
            libc::LOCAL_PEERPID,
            place,
            &raw mut length,
        )
    })?;
    Ok(id)
}

/// Closes all but the standard three descriptors.
pub(super) fn close_inherited() {
    let open: Vec<c_int> = match fs::read_dir("/dev/fd") {
        Ok(entries) => entries
            .filter_map(|entry| entry.ok()?.file_name().to_str()?.parse().ok())
            .collect(),
        Err(_) => (0..1024).collect(),
    };
    for descriptor in open.into_iter().filter(|&descriptor| descriptor > 2) {
        // SAFETY: the caller has opened nothing, so no value owns any of these.
        unsafe { libc::close(descriptor) };
    }
}

/// The kernel widens a busy pipe by itself.
pub(super) fn widen_pipe(_pipe: BorrowedFd<'_>) {}

pub(super) fn with_short_path<T>(
    directory: &Path,
    act: impl FnOnce(&Path) -> io::Result<T>,
) -> io::Result<T> {
    let held = File::open(directory)?;
    checked(pthread_fchdir_np(held.as_raw_fd()))?;
    let result = act(Path::new("."));
    checked(pthread_fchdir_np(-1))?;
    result
}
