//! Lets a workspace's jobs signal each other, and reach each other's Unix sockets.
//!
//! Landlock keeps each command to itself. Where a call is meant for a neighbour, the supervisor makes
//! it instead, from its own copy of the arguments. Any other call goes on to Landlock, so a job gains
//! nothing by changing its memory after we have looked.
//!
//! A process is a job's if it descends from that job's supervisor, which adopts every orphan. A
//! supervisor is this workspace's while it locks the byte at its own id in the roll, a file that no job
//! can open.

mod bound;
mod connections;
mod signals;
pub(super) mod status;

pub(super) use connections::connect_locally;

use std::fs::File;
use std::io;
use std::os::fd::AsRawFd;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use status::Status;

use crate::os::linux::checked;
use crate::os::{self, ProcessId};

/// No process is deeper in the tree than this, unless it is there to keep us busy.
const MOST_ANCESTORS: usize = 256;

/// One job's view of its workspace's jobs.
pub struct Neighbours {
    roll: File,
    is_listed: bool,
    /// Each step has a Landlock domain of its own.
    has_steps: bool,
    /// This process served the last connection, and most likely serves the next.
    last_server: Option<ProcessId>,
}

impl Neighbours {
    /// Opens a workspace's roll. If the job `is_listed`, others reach it for as long as this lasts.
    ///
    /// # Errors
    /// The roll cannot be opened or locked.
    pub fn join(roll: &Path, is_listed: bool, has_steps: bool) -> io::Result<Self> {
        let open = || os::private_file().write(true).open(roll);
        let create =
            |_| os::create_private_dir(roll.parent().unwrap_or(roll)).and_then(|()| open());
        let neighbours = Self {
            roll: open().or_else(create)?,
            is_listed,
            has_steps,
            last_server: None,
        };
        if is_listed {
            neighbours.lock(libc::F_SETLK, own_id(), 1)?;
        }
        Ok(neighbours)
    }

    /// Gives the process that holds a lock in the way, if the command asks for that.
    fn lock(&self, command: i32, start: ProcessId, bytes: i32) -> io::Result<Option<ProcessId>> {
        // SAFETY: all zeroes is a valid description of a lock.
        let mut lock: libc::flock = unsafe { std::mem::zeroed() };
        lock.l_type = libc::F_WRLCK as _;
        (lock.l_start, lock.l_len) = (start.into(), bytes.into());
        // SAFETY: the call reads and writes only that description.
        checked(unsafe { libc::fcntl(self.roll.as_raw_fd(), command, &raw mut lock) }.into())?;
        Ok((i32::from(lock.l_type) != libc::F_UNLCK).then_some(lock.l_pid))
    }

    fn are_any(&self) -> bool {
        self.has_steps || matches!(self.lock(libc::F_GETLK, 0, 0), Ok(Some(_)))
    }

    fn is_supervisor(&self, id: ProcessId) -> bool {
        match id == own_id() {
            true => self.is_listed,
            false => self
                .lock(libc::F_GETLK, id, 1)
                .is_ok_and(|it| it == Some(id)),
        }
    }

    /// Finds the supervisor of a process, if that is part of a listed job and is not oarlock's own.
    fn supervisor_of(&self, id: ProcessId) -> Option<ProcessId> {
        let (mut parent, mut started) = status::descent(id)?;
        for _ in 0..MOST_ANCESTORS {
            let (next, parent_started) = status::descent(parent)?;
            // A parent that seems younger has taken over a dead one's id.
            if parent_started > started {
                return None;
            } else if self.is_supervisor(parent) {
                return (!run_same_program(id, parent)).then_some(parent);
            }
            (parent, started) = (next, parent_started);
        }
        None
    }

    /// Tells whether a process is a listed job's, and Landlock may keep the caller from it.
    fn is_neighbour(&self, caller: &Status, id: ProcessId) -> bool {
        let is_other_step = || Status::of(id).is_some_and(|it| it.session != caller.session);
        (self.supervisor_of(id))
            .is_some_and(|it| it != own_id() || (self.has_steps && is_other_step()))
    }
}

fn own_id() -> ProcessId {
    std::process::id().cast_signed()
}

fn run_same_program(one: ProcessId, other: ProcessId) -> bool {
    identity(one, "exe").is_some_and(|it| Some(it) == identity(other, "exe"))
}

/// Identifies what a link in a process's directory leads to.
fn identity(id: ProcessId, link: &str) -> Option<(u64, u64)> {
    let file = std::fs::metadata(format!("/proc/{id}/{link}")).ok()?;
    Some((file.dev(), file.ino()))
}
