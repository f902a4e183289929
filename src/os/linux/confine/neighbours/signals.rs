//! Sending a signal on a job's behalf.

use std::fs;
use std::os::fd::{AsFd, AsRawFd, OwnedFd};
use std::time::{Duration, Instant};

use rustix::io::Errno;

use super::status::{self, Status};
use super::{Neighbours, identity, own_id};
use crate::os::linux::checked;
use crate::os::linux::confine::calls::Call;
use crate::os::{self, ProcessId, Ready};

const FATAL: [i32; 4] = [libc::SIGHUP, libc::SIGINT, libc::SIGKILL, libc::SIGTERM];
/// A child gets this long to end, and more for as long as it has work to do.
const USUAL_DEATH: Duration = Duration::from_millis(20);
const LONGEST_DEATH: Duration = Duration::from_millis(250);

/// Without an outcome, the kernel is to decide.
type Outcome = Option<Result<(), Errno>>;

impl Neighbours {
    /// Answers `kill` or `pidfd_send_signal`.
    pub(in crate::os::linux::confine) fn signal(&self, call: Call) {
        match self.try_signal(&call) {
            Some(result) => call.end_with(result),
            None => call.go_on(),
        }
    }

    fn try_signal(&self, call: &Call) -> Outcome {
        let [target, signal, details, flags, ..] = call.arguments;
        let (target, signal) = (target as i32, signal as i32);
        let are_any = self.are_any();
        (are_any || FATAL.contains(&signal)).then_some(())?;
        let caller = Status::of(call.thread)?;
        let target = match call.number {
            // In a namespace of its own, the caller means other processes by these ids.
            libc::SYS_kill if identity(call.thread, "ns/pid")? != identity(own_id(), "ns/pid")? => {
                return None;
            }
            libc::SYS_kill => target,
            _ if details == 0 && flags as u32 == 0 => process_behind(call.thread, target)?,
            _ => return None,
        };
        call.is_waiting().then_some(())?;
        match target {
            1.. => end_child(&caller, target, signal)
                .or_else(|| are_any.then(|| self.signal_one(&caller, target, signal))?),
            ..-1 if are_any => self.signal_group(&caller, target.checked_neg()?, signal),
            _ => None,
        }
    }

    fn signal_one(&self, caller: &Status, id: ProcessId, signal: i32) -> Outcome {
        let held = status::hold(id)?;
        (self.is_neighbour(caller, id) && caller.may_signal(&Status::of(id)?))
            .then(|| send(&held, signal))
    }

    /// A group lies within one session, and so within one step.
    fn signal_group(&self, caller: &Status, group: ProcessId, signal: i32) -> Outcome {
        let others = os::processes().into_iter();
        let members = others.filter(|it| {
            it.session != caller.session && Status::of(it.id).is_some_and(|it| it.group == group)
        });
        let results = members.filter_map(|it| self.signal_one(caller, it.id, signal));
        results.reduce(Result::or)
    }
}

/// Tells a child of the caller to end, and gives it a moment to do so.
///
/// A signal interrupts a call that we have not yet taken up. In `kill $a $b`, the news of the first
/// child's end would so make a shell's second call fail. This way it comes with the first call's return.
fn end_child(caller: &Status, id: ProcessId, signal: i32) -> Outcome {
    (FATAL.contains(&signal) && caller.catches(libc::SIGCHLD)).then_some(())?;
    let (held, child) = (status::hold(id)?, Status::of(id)?);
    (child.parent == caller.process && caller.may_signal(&child)).then(|| {
        send(&held, signal)?;
        let sent = Instant::now();
        let has_ended = || {
            let pause = Instant::now() + USUAL_DEATH;
            os::wait_for_any(&[(held.as_fd(), Ready::ToRead)], Some(pause)) == [true]
        };
        let is_busy =
            || sent.elapsed() < LONGEST_DEATH && Status::of(id).is_some_and(|it| it.is_busy);
        while !has_ended() && is_busy() {}
        Ok(())
    })
}

fn process_behind(thread: ProcessId, descriptor: i32) -> Option<ProcessId> {
    let text = fs::read_to_string(format!("/proc/{thread}/fdinfo/{descriptor}")).ok()?;
    let id = text.lines().find_map(|line| line.strip_prefix("Pid:"))?;
    id.trim().parse().ok().filter(|&id| id > 0)
}

fn send(process: &OwnedFd, signal: i32) -> Result<(), Errno> {
    let (call, nothing) = (libc::SYS_pidfd_send_signal, std::ptr::null::<u8>());
    // SAFETY: the only pointer is null, which the call allows.
    checked(unsafe { libc::syscall(call, process.as_raw_fd(), signal, nothing, 0) }).map(drop)
}
