//! The supervisor's end of the seccomp filter.

use std::os::fd::{AsFd, AsRawFd, BorrowedFd, OwnedFd};
use std::sync::Arc;

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::Errno;

use super::entries::{self, Entries};
use super::filter::call_name;
use super::{Neighbours, ReadySandbox, Traffic, landlock, traffic};
use crate::os::linux::checked;
use crate::os::{Confinement, ProcessId};

/// With this flag, a caller and the supervisor hand one processor back and forth.
const SET_FLAGS: u32 = 0x4008_2104;
const SYNC_WAKE_UP: libc::c_ulong = 1;

pub struct CallWatch {
    listener: Arc<OwnedFd>,
    is_over: bool,
    has_answered: bool,
    lists_hosts: bool,
    has_namespaces: bool,
    landlock: i64,
    entries: Option<Entries>,
}

/// What came of a look at the waiting calls.
pub enum Answered {
    Quietly,
    /// The call of this name was refused.
    Refused(&'static str),
    /// The call still waits, for the gateway.
    Not(Traffic),
}

/// A system call that waits for our answer.
#[derive(Clone)]
pub(super) struct Call {
    listener: Arc<OwnedFd>,
    id: u64,
    /// The kernel would let this connect any socket that the job puts in place of the one that we saw.
    is_unguarded: bool,
    pub thread: ProcessId,
    pub number: libc::c_long,
    pub arguments: [u64; 6],
}

impl CallWatch {
    pub(in crate::os::linux) fn new((listener, sandbox): (OwnedFd, &ReadySandbox)) -> Self {
        let landlock = landlock::version();
        Self {
            landlock,
            entries: (landlock < entries::JUDGES_TRUNCATION)
                .then(|| Entries::new(&sandbox.confinement, sandbox.has_mounts())),
            listener: Arc::new(listener),
            is_over: false,
            has_answered: false,
            lists_hosts: sandbox.lists_hosts,
            has_namespaces: sandbox.has_mounts(),
        }
    }

    /// Tells whether the command's connections come to us.
    pub fn lists_hosts(&self) -> bool {
        self.lists_hosts
    }

    /// Returns whether no process is left that could make a call.
    pub fn is_over(&self) -> bool {
        self.is_over
    }

    /// Answers a waiting call, if there is one. Tracing and limiting
    /// the job's own processes are let through, and so is reading another's limits. The neighbours
    /// come with what all of the workspace's jobs are confined to.
    pub fn answer(
        &mut self,
        is_own: impl FnOnce(ProcessId) -> bool,
        neighbours: Option<(&mut Neighbours, &Confinement)>,
    ) -> Answered {
        let call = self.receive().and_then(|call| match &mut self.entries {
            Some(entries) => entries.answer(call),
            None => Some(call),
        });
        let call = match call {
            Some(call) if self.lists_hosts => match traffic::take_up(call, self.has_namespaces) {
                Ok(answered) => return answered,
                Err(call) => call,
            },
            Some(call) => call,
            None => return Answered::Quietly,
        };
        match (call.number, call.arguments, neighbours) {
            (libc::SYS_connect, _, Some((neighbours, usual))) => neighbours.connect(call, usual),
            (libc::SYS_kill | libc::SYS_pidfd_send_signal, _, Some((neighbours, _))) => {
                neighbours.signal(call);
            }
            (libc::SYS_connect | libc::SYS_kill | libc::SYS_pidfd_send_signal, ..)
            | (libc::SYS_prlimit64, [_, _, 0, ..], _) => call.go_on(),
            (libc::SYS_prlimit64, [id, ..], _) | (libc::SYS_ptrace, [_, id, ..], _) => {
                match is_own(id as ProcessId) {
                    true => call.go_on(),
                    false => return Answered::Refused(call.refuse()),
                }
            }
            _ => return Answered::Refused(call.refuse()),
        }
        Answered::Quietly
    }

    fn receive(&mut self) -> Option<Call> {
        let mut state = [PollFd::new(&self.listener, PollFlags::IN)];
        poll(&mut state, Some(&Timespec::default())).ok()?;
        if !state[0].revents().contains(PollFlags::IN) {
            self.is_over = !state[0].revents().is_empty();
            return None;
        }
        let listener = self.listener.as_raw_fd();
        // SAFETY: all zeroes is a valid notice, as the kernel requires, and it writes only that.
        let notice = unsafe {
            let mut notice: libc::seccomp_notif = std::mem::zeroed();
            (libc::ioctl(listener, libc::SECCOMP_IOCTL_NOTIF_RECV, &raw mut notice) == 0)
                .then_some(notice)
        }?;
        if !std::mem::replace(&mut self.has_answered, true) {
            // SAFETY: the call takes no pointer. A refusal only costs speed.
            unsafe { libc::ioctl(listener, SET_FLAGS as _, SYNC_WAKE_UP) };
        }
        Some(Call {
            listener: Arc::clone(&self.listener),
            id: notice.id,
            is_unguarded: self.lists_hosts
                && self.landlock < traffic::JUDGES_TCP
                && libc::c_long::from(notice.data.nr) == libc::SYS_connect,
            thread: notice.pid.cast_signed(),
            number: notice.data.nr.into(),
            arguments: notice.data.args,
        })
    }
}

impl Call {
    /// Tells whether the caller still waits, so that what was read under its id was its own.
    pub fn is_waiting(&self) -> bool {
        let (listener, request) = (
            self.listener.as_raw_fd(),
            libc::SECCOMP_IOCTL_NOTIF_ID_VALID,
        );
        // SAFETY: the kernel reads the id.
        unsafe { libc::ioctl(listener, request, &raw const self.id) == 0 }
    }

    /// Counts the command's calls that we have taken up and not answered.
    pub fn unanswered(&self) -> usize {
        Arc::strong_count(&self.listener) - 1
    }

    /// Fills `buffer` from the caller's memory.
    pub fn read(&self, address: u64, buffer: &mut [u8]) -> Option<()> {
        let [ours, theirs] = stretches(buffer.as_mut_ptr(), address, buffer.len());
        // SAFETY: the kernel writes only into the buffer, and checks the caller's address itself.
        let read = unsafe { libc::process_vm_readv(self.thread, &ours, 1, &theirs, 1, 0) };
        (usize::try_from(read) == Ok(buffer.len())).then_some(())
    }

    /// Puts `bytes` into the caller's memory, if that can be written.
    pub fn write(&self, address: u64, bytes: &[u8]) {
        let [ours, theirs] = stretches(bytes.as_ptr().cast_mut(), address, bytes.len());
        if self.is_waiting() {
            // SAFETY: the kernel only reads our bytes, and checks the caller's address itself.
            unsafe { libc::process_vm_writev(self.thread, &ours, 1, &theirs, 1, 0) };
        }
    }

    /// Ends the call with a descriptor of the caller's own for `file`.
    pub fn end_with_file(self, file: BorrowedFd<'_>, closes_on_exec: bool) {
        let addition = libc::seccomp_notif_addfd {
            id: self.id,
            flags: libc::SECCOMP_ADDFD_FLAG_SEND as u32,
            srcfd: file.as_raw_fd().cast_unsigned(),
            newfd: 0,
            newfd_flags: if closes_on_exec {
                libc::O_CLOEXEC as u32
            } else {
                0
            },
        };
        let (listener, request) = (self.listener.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_ADDFD);
        // SAFETY: the kernel reads exactly that structure.
        let added = checked(unsafe { libc::ioctl(listener, request, &raw const addition) }.into());
        // After an interruption the answer is on its way all the same.
        if let Err(error) = added.or_else(|it| if it == Errno::INTR { Ok(0) } else { Err(it) }) {
            self.end_with(Err(error));
        }
    }

    /// Leaves the call to the kernel, and so to Landlock.
    pub fn go_on(self) {
        if self.is_unguarded {
            return traffic::connect_for(self);
        }
        self.respond(0, libc::SECCOMP_USER_NOTIF_FLAG_CONTINUE as u32);
    }

    pub fn end_with(self, result: Result<(), Errno>) {
        self.try_to_end_with(result);
    }

    /// Tells whether the caller still waited.
    pub fn try_to_end_with(self, result: Result<(), Errno>) -> bool {
        self.respond(result.err().map_or(0, |error| -error.raw_os_error()), 0)
    }

    fn refuse(self) -> &'static str {
        self.respond(-libc::EPERM, 0);
        call_name(self.number)
    }

    fn respond(&self, error: i32, flags: u32) -> bool {
        let response = libc::seccomp_notif_resp {
            id: self.id,
            val: 0,
            error,
            flags,
        };
        let (listener, request) = (self.listener.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_SEND);
        // SAFETY: the kernel reads exactly that structure. It fails if the caller has died.
        unsafe { libc::ioctl(listener, request, &raw const response) == 0 }
    }
}

fn stretches(ours: *mut u8, theirs: u64, iov_len: usize) -> [libc::iovec; 2] {
    [ours.cast(), theirs as *mut libc::c_void].map(|iov_base| libc::iovec { iov_base, iov_len })
}

impl AsFd for CallWatch {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.listener.as_fd()
    }
}
