//! What stands in for a subreaper. launchd adopts every orphan, so a supervisor knows its own by
//! their session or their job's variable, and counts them as its children.

use std::collections::HashSet;
use std::io;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, OwnedFd};
use std::ptr;
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::{Duration, SystemTime};

use rustix::event::kqueue::{Event, EventFilter, EventFlags, ProcessEvents, kevent, kqueue};
use rustix::process::Pid;

use super::{libproc, own_executable};
use crate::os::{JOB_VARIABLE, Process, ProcessId, Reaped, unix};

const LAUNCHD: ProcessId = 1;
/// We look again this many times when every orphan ends just before it can be watched.
const MOST_LOOKS: usize = 8;

/// This is `None` while no command has a process left.
static DESCENDANTS: Mutex<Option<Descendants>> = Mutex::new(None);
/// This becomes readable when a child or an orphan may have ended.
static QUEUE: OnceLock<OwnedFd> = OnceLock::new();

struct Descendants {
    since: SystemTime,
    /// Our processes made these sessions. A number is not given out again while its session has a
    /// member.
    sessions: HashSet<ProcessId>,
    markers: HashSet<Vec<u8>>,
}

fn descendants() -> MutexGuard<'static, Option<Descendants>> {
    DESCENDANTS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Commands start through our own program, so that is noted before any of them can replace it.
pub fn adopt_orphans() -> io::Result<()> {
    own_executable().map(drop)
}

/// Notes a command that has just started.
pub(super) fn expect(leader: ProcessId, marker: Option<&str>, started: SystemTime) {
    let mut descendants = descendants();
    let descendants = descendants.get_or_insert_with(|| Descendants {
        since: started,
        sessions: HashSet::new(),
        markers: HashSet::new(),
    });
    descendants.sessions.insert(leader);
    descendants.markers.extend(marker.map(Vec::from));
}

/// Lists every process that we can see and that has not ended. Our orphans have us as their parent.
pub fn processes() -> Vec<Process> {
    let mut all = libproc::all();
    if let Some(descendants) = descendants().as_mut() {
        descendants.claim(&mut all);
    }
    all
}

impl Descendants {
    fn claim(&mut self, all: &mut [Process]) {
        let us = std::process::id().cast_signed();
        let marked = all.iter().filter(|process| self.is_marked_orphan(process));
        let mut members: HashSet<ProcessId> = marked.map(|process| process.id).collect();
        let mut known = None;
        while known.replace(members.len()) != Some(members.len()) {
            for process in all.iter() {
                if process.parent == us
                    || members.contains(&process.parent)
                    || self.sessions.contains(&process.session)
                {
                    members.insert(process.id);
                }
                if process.id == process.session && members.contains(&process.id) {
                    self.sessions.insert(process.session);
                }
            }
        }
        self.sessions
            .retain(|&session| all.iter().any(|process| process.session == session));
        for process in all {
            if members.contains(&process.id) && !members.contains(&process.parent) {
                process.parent = us;
            }
        }
    }

    /// An application that `open` started has the variable too, but is in launchd's session.
    fn is_marked_orphan(&self, process: &Process) -> bool {
        process.parent == LAUNCHD
            && process.session != LAUNCHD
            && libproc::has_started_since(process.id, self.since)
            && libproc::has_variable(process.id, JOB_VARIABLE, |it| self.markers.contains(it))
    }
}

/// Collects one ended child, without waiting. An orphan of ours counts as a running one.
pub fn reap() -> Reaped {
    let reaped = unix::reap();
    if !matches!(reaped, Reaped::NoChildren) || descendants().is_none() {
        return reaped;
    }
    let us = std::process::id().cast_signed();
    for _ in 0..MOST_LOOKS {
        let mut orphans = processes();
        orphans.retain(|process| process.parent == us);
        if orphans.is_empty() {
            break;
        }
        // One is enough, since its end brings another look.
        if orphans.iter().any(|orphan| await_exit(orphan.id)) {
            return Reaped::StillRunning;
        }
    }
    *descendants() = None;
    Reaped::NoChildren
}

fn await_exit(process: ProcessId) -> bool {
    let flags = ProcessEvents::EXIT;
    let filter = Pid::from_raw(process).map(|pid| EventFilter::Proc { pid, flags });
    let both = QUEUE.get().zip(filter);
    both.is_some_and(|(queue, filter)| watch(queue, filter).is_ok())
}

fn watch(queue: &OwnedFd, filter: EventFilter) -> io::Result<()> {
    let change = Event::new(filter, EventFlags::ADD, ptr::null_mut());
    let none: &mut [Event] = &mut [];
    // SAFETY: the kernel forgets a watched descriptor when it is closed, and we never use one that
    // an event names.
    unsafe { kevent(queue, &[change], none, Some(Duration::ZERO)) }?;
    Ok(())
}

/// This becomes readable when a child or an orphan may have ended.
pub struct ChildEvents {
    signals: unix::ChildEvents,
    queue: &'static OwnedFd,
}

impl ChildEvents {
    pub fn new() -> io::Result<Self> {
        let (signals, new) = (unix::ChildEvents::new()?, kqueue()?);
        let queue = QUEUE.get_or_init(|| new);
        watch(queue, EventFilter::Read(signals.as_fd().as_raw_fd()))?;
        Ok(Self { signals, queue })
    }

    /// Call this before reaping, so that a child which ends in between is not missed.
    pub fn clear(&self) {
        self.signals.clear();
        let mut events = Vec::<Event>::with_capacity(64);
        let room = rustix::buffer::spare_capacity(&mut events);
        // SAFETY: nothing is added, and the events are not used.
        let _ = unsafe { kevent(self.queue, &[], room, Some(Duration::ZERO)) };
    }
}

impl AsFd for ChildEvents {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.queue.as_fd()
    }
}
