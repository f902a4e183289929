//! What the kernel says of one process. No other process can alter any of it.

use std::fs;
use std::os::fd::OwnedFd;

use rustix::process::{Pid, PidfdFlags, pidfd_open};

use crate::os::ProcessId;

pub struct Status {
    /// For a thread, this is the id of its process.
    pub process: ProcessId,
    pub parent: ProcessId,
    pub group: ProcessId,
    pub session: ProcessId,
    /// These are the real, effective and saved user ids.
    pub users: [u32; 3],
    pub effective_group: u32,
    pub groups: Vec<u32>,
    pub umask: u32,
    /// The lowest bit of a set stands for signal 1.
    caught: u64,
    /// It runs or is about to, waits for a disk, or is on its way out.
    pub is_busy: bool,
    /// A signal waits for this thread. One for the whole process goes to its first thread.
    pub is_signalled: bool,
}

impl Status {
    pub fn of(id: ProcessId) -> Option<Self> {
        let bytes = fs::read(format!("/proc/{id}/status")).ok()?;
        // The kernel escapes a line break in the process's name.
        let text = String::from_utf8_lossy(&bytes);
        let fields = Vec::from_iter(text.split('\n').filter_map(|line| line.split_once(':')));
        let words = |name| Some(fields.iter().find(|it| it.0 == name)?.1.split_whitespace());
        let id = |name| words(name)?.next()?.parse().ok();
        let owner = |name, place| words(name)?.nth(place)?.parse().ok();
        let set = |name| u64::from_str_radix(words(name)?.next()?, 16).ok();
        let is_first = id("Pid")? == id("Tgid")?;
        let pending = set("SigPnd")? | if is_first { set("ShdPnd")? } else { 0 };
        Some(Self {
            process: id("Tgid")?,
            parent: id("PPid")?,
            group: id("NSpgid")?,
            session: id("NSsid")?,
            users: [owner("Uid", 0)?, owner("Uid", 1)?, owner("Uid", 2)?],
            effective_group: owner("Gid", 1)?,
            groups: words("Groups")?.flat_map(str::parse).collect(),
            // A process that is ending has none.
            umask: (words("Umask").and_then(|mut it| u32::from_str_radix(it.next()?, 8).ok()))
                .unwrap_or(0o77),
            caught: set("SigCgt")?,
            is_busy: matches!(words("State")?.next()?, "R" | "D" | "Z"),
            is_signalled: pending & !set("SigBlk")? != 0,
        })
    }

    pub fn catches(&self, signal: i32) -> bool {
        self.caught >> (signal - 1) & 1 == 1
    }

    /// Applies the kernel's rule on users.
    pub fn may_signal(&self, target: &Self) -> bool {
        let ([real, effective, _], [owner, _, saved]) = (self.users, target.users);
        effective == 0
            || [real, effective]
                .iter()
                .any(|it| [owner, saved].contains(it))
    }
}

/// Gives a process's parent, and the tick at which the process started.
pub fn descent(id: ProcessId) -> Option<(ProcessId, u64)> {
    let line = fs::read(format!("/proc/{id}/stat")).ok()?;
    let line = String::from_utf8_lossy(&line);
    let mut fields = line.rsplit_once(") ")?.1.split(' ');
    Some((fields.nth(1)?.parse().ok()?, fields.nth(17)?.parse().ok()?))
}

/// Holds on to a process. Do this before judging it, so that no act reaches a successor to its id.
pub fn hold(id: ProcessId) -> Option<OwnedFd> {
    pidfd_open(Pid::from_raw(id.max(0))?, PidfdFlags::empty()).ok()
}
