//! Linux.

mod confine;
mod fork;
mod pipe_id;
mod poll;
mod probe;
mod procfs;
mod serving;
mod spawn;
mod standby;
mod watcher;

use std::fs::File;
use std::io;
use std::os::fd::{AsRawFd, BorrowedFd, OwnedFd};
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use rustix::fs::{MemfdFlags, memfd_create};
use rustix::io::Errno;

pub use confine::{
    Answered, CallWatch, Confiner, Connecting, Datagrams, Neighbours, ReadySandbox, Traffic,
    can_list_hosts, has_namespaces, support,
};
pub use fork::fork_detached;
pub use poll::wait_for_any;
pub use probe::*;
pub use procfs::{files_in_use, has_thread, has_variable, is_reading_input, processes};
pub use serving::serving;
pub use spawn::spawn;
pub use watcher::Watcher;

/// Gives a system call's result, or the error that it left.
fn checked(result: libc::c_long) -> Result<libc::c_long, Errno> {
    match result {
        0.. => Ok(result),
        _ => Err(Errno::from_io_error(&io::Error::last_os_error()).unwrap_or(Errno::IO)),
    }
}

/// Gives a path to the running program, even if its file has since been replaced.
pub fn own_executable() -> io::Result<PathBuf> {
    Ok(PathBuf::from("/proc/self/exe"))
}

/// Makes a file without a name that holds `text`, to be read from its start.
pub fn text_file(text: &[u8]) -> io::Result<OwnedFd> {
    let file = File::from(memfd_create(c"oarlock", MemfdFlags::CLOEXEC)?);
    file.write_all_at(text, 0)?;
    Ok(file.into())
}

/// Makes every orphan among our descendants our child, so that none escapes a stop.
pub(super) fn adopt_orphans() -> io::Result<()> {
    rustix::thread::set_name(c"oarlock")?;
    Ok(rustix::process::set_child_subreaper(Some(
        rustix::process::getpid(),
    ))?)
}

/// Starts a detached copy of ourselves that we do not adopt, so that it is no part of a job. The
/// caller must have no other descendant meanwhile.
pub fn start_unadopted(argument: &str) -> io::Result<super::Stream> {
    let adopter = rustix::process::child_subreaper()?;
    rustix::process::set_child_subreaper(None)?;
    let started = super::start_detached(&own_executable()?, argument, false);
    rustix::process::set_child_subreaper(adopter)?;
    started
}

/// Starts a copy of ourselves as our sibling, so that it is at no time part of a job that runs. It gets
/// `input`, and must call [`detach`](super::detach). Returns our end of a socket to it.
pub fn start_apart(argument: &str, input: OwnedFd) -> io::Result<super::Stream> {
    let (ours, theirs) = super::Stream::pair()?;
    let arguments = super::unix::Strings::new([["oarlock"], [argument]])?;
    let (no_variables, mut failure) = ([std::ptr::null()], None);
    spawn::in_shared_memory(libc::CLONE_PARENT, &mut || {
        let moved =
            rustix::stdio::dup2_stdin(&input).and_then(|()| rustix::stdio::dup2_stdout(&theirs));
        // SAFETY: each is a C string, or a list of them that ends with a null pointer.
        let exec = |()| unsafe {
            libc::execve(
                c"/proc/self/exe".as_ptr(),
                arguments.as_ptr(),
                no_variables.as_ptr(),
            )
        };
        failure = moved.map(exec).and_then(|it| checked(it.into())).err();
    })?;
    failure.map_or(Ok(ours), |error| Err(error.into()))
}

/// Says which process connected a socket.
pub fn peer_of(stream: &super::Stream) -> io::Result<super::ProcessId> {
    Ok(rustix::net::sockopt::socket_peercred(stream)?
        .pid
        .as_raw_pid())
}

/// Closes all but the standard three descriptors.
pub(super) fn close_inherited() {
    // SAFETY: the caller has opened nothing, so no value owns any of these.
    if unsafe { libc::syscall(libc::SYS_close_range, 3, u32::MAX, 0) } != 0 {
        for descriptor in 3..1024 {
            // SAFETY: as above, for kernels before 5.9.
            unsafe { libc::close(descriptor) };
        }
    }
}

pub(super) fn widen_pipe(pipe: BorrowedFd<'_>) {
    // A refusal only costs speed.
    let _ = rustix::pipe::fcntl_setpipe_size(pipe, 1 << 20);
}

pub(super) fn with_short_path<T>(
    directory: &Path,
    act: impl FnOnce(&Path) -> io::Result<T>,
) -> io::Result<T> {
    let held = File::open(directory)?;
    act(Path::new(&format!("/proc/self/fd/{}", held.as_raw_fd())))
}
