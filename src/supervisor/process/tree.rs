//! Finding a job's processes, and stopping them: TERM, a grace period, then KILL until none is left.
//!
//! A look at all processes takes time. If one forks and ends meanwhile, the look shows neither it
//! nor its child, so one empty look proves nothing.

use std::collections::{HashMap, HashSet};
use std::time::{Duration, Instant};

use crate::os::{self, PipeId, Process, ProcessId};

pub use crate::os::JOB_VARIABLE as MARKER;

/// How often a stop looks for processes that remain.
const RESCAN: Duration = Duration::from_millis(25);
/// In a row, before nothing counts as left where the kernel cannot be asked.
const EMPTY_LOOKS: u32 = 2;
/// After this much KILL, what remains is stuck in the kernel or is another user's.
const KILL_PATIENCE: Duration = Duration::from_secs(5);

/// Everything that this supervisor's job has started.
pub fn descendants() -> Vec<Process> {
    let us = std::process::id().cast_signed();
    with_descendants(os::processes(), |process| process.parent == us)
}

/// One step's share of them. An orphan that left the session is known by its environment.
pub fn of_step(leader: ProcessId, marker: &str) -> Vec<Process> {
    with_descendants(descendants(), |process| {
        process.session == leader
            || os::has_variable(process.id, MARKER, |value| value == marker.as_bytes())
    })
}

/// Finds what is left of a job whose supervisor died. A process is known by its environment or,
/// if it has cleared that, by writing to one of the job's `pipes`. One that does neither is missed.
pub fn strays(job_id: &str, pipes: &[PipeId]) -> Vec<Process> {
    let names_job =
        |value: &[u8]| value.split(|&byte| byte == b'.').next() == Some(job_id.as_bytes());
    let all = os::processes();
    let sessions: HashMap<_, _> = all.iter().map(|it| (it.id, it.session)).collect();
    // A person's command or another job can be pointed at the pipe too. The first shares its
    // shell's session, and the second has a marker of its own.
    let is_unmarked_writer = |process: &Process| {
        sessions.get(&process.parent) != Some(&process.session)
            && pipes.iter().any(|pipe| pipe.is_output_of(process.id))
            && !os::has_variable(process.id, MARKER, |_| true)
    };
    with_descendants(all, |process| {
        os::has_variable(process.id, MARKER, names_job) || is_unmarked_writer(process)
    })
}

pub fn has_strays(job_id: &str, pipes: &[PipeId]) -> bool {
    (0..EMPTY_LOOKS).any(|_| !strays(job_id, pipes).is_empty())
}

fn with_descendants(all: Vec<Process>, is_root: impl Fn(&Process) -> bool) -> Vec<Process> {
    let mut found = Vec::new();
    let mut children: HashMap<ProcessId, Vec<Process>> = HashMap::new();
    for process in all {
        if is_root(&process) {
            found.push(process);
        } else {
            children.entry(process.parent).or_default().push(process);
        }
    }
    let mut next = 0;
    while let Some(parent) = found.get(next) {
        found.extend(children.remove(&parent.id).unwrap_or_default());
        next += 1;
    }
    found
}

/// A stop in progress.
pub struct Stop {
    kill_at: Instant,
    next_look: Instant,
    asked: HashSet<ProcessId>,
    empty_looks: u32,
}

impl Stop {
    pub fn new(grace: Duration) -> Self {
        let now = Instant::now();
        Self {
            kill_at: now + grace,
            next_look: now,
            asked: HashSet::new(),
            empty_looks: 0,
        }
    }

    pub fn end_grace(&mut self) {
        self.next_look = Instant::now();
        self.kill_at = self.kill_at.min(self.next_look);
    }

    pub fn next_look(&self) -> Instant {
        self.next_look
    }

    pub fn has_given_up(&self) -> bool {
        self.next_look > self.kill_at + KILL_PATIENCE
    }

    /// Signals what `find` gives, if it is time to. True once there seems to be no more to do.
    pub fn advance(&mut self, find: impl FnOnce() -> Vec<Process>) -> bool {
        let now = Instant::now();
        if now < self.next_look {
            return false;
        }
        let processes = find();
        let is_first_look = self.asked.is_empty();
        let is_orphan =
            |process: &Process| processes.iter().all(|other| other.id != process.parent);
        for process in &processes {
            if now >= self.kill_at {
                os::send_signal(process.id, os::SIGKILL);
            // A later child of a live parent may be its clean-up, and is left to finish.
            } else if (is_first_look || is_orphan(process)) && self.asked.insert(process.id) {
                os::terminate(process.id);
            }
        }
        self.next_look = Instant::now() + RESCAN;
        self.empty_looks = match processes.is_empty() {
            true => self.empty_looks + 1,
            false => 0,
        };
        self.empty_looks >= EMPTY_LOOKS || self.has_given_up()
    }
}
