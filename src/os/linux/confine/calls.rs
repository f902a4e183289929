//! The supervisor's end of the seccomp filter.

use std::os::fd::{AsFd, AsRawFd, BorrowedFd, OwnedFd};

use rustix::event::{PollFd, PollFlags, Timespec, poll};

use super::filter::call_name;
use crate::os::ProcessId;

pub struct CallWatch {
    listener: OwnedFd,
    is_over: bool,
}

impl CallWatch {
    pub(in crate::os::linux) fn new(listener: OwnedFd) -> Self {
        Self {
            listener,
            is_over: false,
        }
    }

    /// Returns whether no process is left that could make a call.
    pub fn is_over(&self) -> bool {
        self.is_over
    }

    /// Answers a waiting call, if there is one, and names it if it was refused. Tracing and limiting
    /// the job's own processes are let through, and so is reading another's limits.
    pub fn answer(&mut self, is_own: impl FnOnce(ProcessId) -> bool) -> Option<&'static str> {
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
        let call = notice.data.nr.into();
        let is_allowed = match (call, notice.data.args) {
            (libc::SYS_prlimit64, [_, _, 0, ..]) => true,
            (libc::SYS_prlimit64, [id, ..]) | (libc::SYS_ptrace, [_, id, ..]) => {
                is_own(id as ProcessId)
            }
            _ => false,
        };
        let response = libc::seccomp_notif_resp {
            id: notice.id,
            val: 0,
            error: if is_allowed { 0 } else { -libc::EPERM },
            flags: if is_allowed {
                libc::SECCOMP_USER_NOTIF_FLAG_CONTINUE as u32
            } else {
                0
            },
        };
        // SAFETY: the kernel reads exactly that structure. It fails if the caller has died.
        unsafe {
            libc::ioctl(
                listener,
                libc::SECCOMP_IOCTL_NOTIF_SEND,
                &raw const response,
            )
        };
        (!is_allowed).then(|| call_name(call))
    }
}

impl AsFd for CallWatch {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.listener.as_fd()
    }
}
