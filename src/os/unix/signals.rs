//! Sending signals, and turning those that we receive into something to poll.

use std::io::{self, Read, Write};
use std::os::fd::{AsFd, BorrowedFd};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use rustix::io::Errno;
use rustix::process::{Pid, WaitOptions, wait, waitpid};
use signal_hook::{flag, low_level};

pub use libc::{SIGKILL, SIGPIPE, SIGTERM};
pub use low_level::signal_name;

use crate::os::{Exit, ProcessId, Reaped};

/// This stands for the cause of an interrupt that no signal raised.
const BY_HAND: usize = usize::MAX;

/// A flag that wakes whoever polls it, and stays raised.
pub struct Interrupt {
    reader: io::PipeReader,
    writer: io::PipeWriter,
    cause: Arc<AtomicUsize>,
}

impl Interrupt {
    pub fn new() -> io::Result<Self> {
        let (reader, writer) = io::pipe()?;
        Ok(Self {
            reader,
            writer,
            cause: Arc::default(),
        })
    }

    /// Makes an interrupt that INT, TERM and HUP raise, instead of ending the process.
    pub fn on_termination() -> io::Result<Self> {
        Self::on(&[libc::SIGINT, SIGTERM, libc::SIGHUP])
    }

    /// Makes an interrupt that INT and TERM raise. HUP is left alone, so that `nohup` works.
    pub fn on_stop_request() -> io::Result<Self> {
        Self::on(&[libc::SIGINT, SIGTERM])
    }

    fn on(signals: &[i32]) -> io::Result<Self> {
        let interrupt = Self::new()?;
        for &signal in signals {
            flag::register_usize(signal, Arc::clone(&interrupt.cause), signal as usize)?;
            low_level::pipe::register(signal, interrupt.writer.try_clone()?)?;
        }
        Ok(interrupt)
    }

    pub fn raise(&self) {
        if self.cause.swap(BY_HAND, Ordering::SeqCst) == 0 {
            // The pipe is empty and we hold its reader, so this cannot fail.
            let _ = (&self.writer).write(&[0]);
        }
    }

    pub fn is_raised(&self) -> bool {
        self.cause.load(Ordering::SeqCst) != 0
    }

    pub fn signal(&self) -> Option<i32> {
        let cause = i32::try_from(self.cause.load(Ordering::SeqCst));
        cause.ok().filter(|&signal| signal != 0)
    }
}

impl AsFd for Interrupt {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.reader.as_fd()
    }
}

/// This becomes readable when a child may have ended.
pub struct ChildEvents(io::PipeReader);

impl ChildEvents {
    pub fn new() -> io::Result<Self> {
        let (reader, writer) = io::pipe()?;
        rustix::io::ioctl_fionbio(&reader, true)?;
        low_level::pipe::register(libc::SIGCHLD, writer)?;
        Ok(Self(reader))
    }

    /// Call this before reaping, so that a child which ends in between is not missed.
    pub fn clear(&self) {
        let _ = (&self.0).read(&mut [0; 256]);
    }
}

impl AsFd for ChildEvents {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.0.as_fd()
    }
}

/// Collects one ended child, without waiting.
pub fn reap() -> Reaped {
    match wait(WaitOptions::NOHANG) {
        Ok(Some((id, status))) => {
            let exit = match status.terminating_signal() {
                Some(signal) => Exit::Signal(signal),
                None => Exit::Code(status.exit_status().unwrap_or(0)),
            };
            Reaped::Ended(id.as_raw_pid(), exit)
        }
        Err(Errno::CHILD) => Reaped::NoChildren,
        Ok(None) | Err(_) => Reaped::StillRunning,
    }
}

/// A process that has gone, or is not ours to signal, is passed over.
pub fn send_signal(process: ProcessId, signal: i32) {
    if process > 1 {
        // SAFETY: `kill` takes no pointer, and a positive id names one process.
        unsafe { libc::kill(process, signal) };
    }
}

/// Asks a process to end, and wakes it if it is suspended.
pub fn terminate(process: ProcessId) {
    send_signal(process, SIGTERM);
    send_signal(process, libc::SIGCONT);
}

/// Kills a child of ours with its process group, and collects it.
pub fn end_session(leader: ProcessId) {
    if let Some(leader) = Pid::from_raw(leader) {
        let _ = rustix::process::kill_process_group(leader, rustix::process::Signal::KILL);
        let _ = waitpid(Some(leader), WaitOptions::empty());
    }
}

/// Makes a write past the limit on file sizes fail, as on a full disk, instead of ending us.
/// A handler does that without being inherited, as an ignored signal would be.
pub fn survive_file_size_limit() {
    let _ = flag::register(libc::SIGXFSZ, Arc::default());
}
