//! A child that is already confined, and waits for the program that it is to become.
//!
//! Loading a seccomp filter costs a third of a spawn, so an idle supervisor does it ahead. The child
//! shares our memory and descriptors, and only one of us runs at a time: `turn` says which.

use std::ffi::{c_int, c_void};
use std::mem::MaybeUninit;
use std::os::fd::{FromRawFd, OwnedFd, RawFd};
use std::ptr;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicI32, AtomicPtr, AtomicU32};

use rustix::process::{self, Pid, Signal, WaitOptions};
use rustix::thread::futex;

use super::spawn::STACK_BYTES;
use super::{ReadySandbox, checked};
use crate::os::ProcessId;

/// The kernel writes this when the child execs or dies.
const GONE: u32 = 0;
const ENTERING: u32 = 1;
const WAITING: u32 = 2;
const STARTING: u32 = 3;

struct SharedMemory {
    turn: AtomicU32,
    listener: AtomicI32,
    parent: Pid,
    /// This points to a `ReadySandbox` while the child enters it, and then to the child's task.
    argument: AtomicPtr<c_void>,
}

pub struct Standby {
    /// The child's id is kept here until the child is started.
    id: Option<ProcessId>,
    listener: Option<OwnedFd>,
    shared: Box<SharedMemory>,
    _stack: Box<[MaybeUninit<u128>]>,
}

impl Standby {
    /// The calling process must have only one thread. Any failure is left for a plain spawn to
    /// report.
    pub fn new(sandbox: &ReadySandbox) -> Option<Self> {
        let shared = Box::new(SharedMemory {
            turn: AtomicU32::new(ENTERING),
            listener: AtomicI32::new(-1),
            parent: process::getpid(),
            argument: AtomicPtr::new(ptr::from_ref(sandbox).cast_mut().cast()),
        });
        let mut stack = Box::new_uninit_slice(STACK_BYTES / 16);
        let flags = libc::CLONE_VM | libc::CLONE_FILES | libc::CLONE_CHILD_CLEARTID | libc::SIGCHLD;
        let (top, argument) = (
            stack.as_mut_ptr_range().end,
            ptr::from_ref(&*shared).cast_mut(),
        );
        let nothing = ptr::null_mut::<c_void>();
        // SAFETY: the stack and `shared` are on the heap, and are freed only once the child is gone.
        // We wait below for as long as it uses `sandbox`.
        let id = unsafe {
            libc::clone(
                run,
                top.cast(),
                flags,
                argument.cast(),
                nothing,
                nothing,
                shared.turn.as_ptr(),
            )
        };
        checked(id.into()).ok()?;
        let is_waiting = shared.wait_while(ENTERING) == WAITING;
        let listener: RawFd = shared.listener.load(SeqCst);
        // SAFETY: the kernel made this descriptor in the table that we share, and nothing holds it.
        let listener = (listener >= 0).then(|| unsafe { OwnedFd::from_raw_fd(listener) });
        Some(Self {
            id: Some(id),
            listener,
            shared,
            _stack: stack,
        })
        .filter(|_| is_waiting)
    }

    /// Has the child run `task`, and returns when it has exec'd or ended. A child that had already
    /// died gives `None`.
    pub fn start(mut self, mut task: &mut dyn FnMut()) -> Option<(ProcessId, Option<OwnedFd>)> {
        self.shared.argument.store((&raw mut task).cast(), SeqCst);
        self.shared
            .pass(WAITING, STARTING)
            .then(|| self.shared.wait_while(STARTING))?;
        Some((self.id.take()?, self.listener.take()))
    }
}

impl Drop for Standby {
    fn drop(&mut self) {
        if let Some(id) = self.id.and_then(Pid::from_raw) {
            let _ = process::kill_process(id, Signal::KILL);
            while process::waitpid(Some(id), WaitOptions::empty())
                .is_err_and(|error| error == rustix::io::Errno::INTR)
            {}
        }
    }
}

impl SharedMemory {
    fn pass(&self, from: u32, to: u32) -> bool {
        let has_passed = self.turn.compare_exchange(from, to, SeqCst, SeqCst).is_ok();
        let _ = futex::wake(&self.turn, futex::Flags::empty(), 1);
        has_passed
    }

    fn wait_while(&self, turn: u32) -> u32 {
        loop {
            match self.turn.load(SeqCst) {
                now if now != turn => return now,
                _ => _ = futex::wait(&self.turn, futex::Flags::empty(), turn, None),
            }
        }
    }
}

extern "C" fn run(shared: *mut c_void) -> c_int {
    // SAFETY: `new` passed its `Shared`, which outlives us.
    let shared = unsafe { &*shared.cast::<SharedMemory>() };
    // SAFETY: `new` put the sandbox there, and waits until the turn passes.
    let Ok(listener) = unsafe { &*shared.argument.load(SeqCst).cast::<ReadySandbox>() }.enter()
    else {
        return 127;
    };
    shared.listener.store(listener.unwrap_or(-1), SeqCst);
    // After `enter`, since a change of capabilities clears it.
    let is_tied = process::set_parent_process_death_signal(Some(Signal::KILL)).is_ok();
    let is_started = is_tied
        && process::getppid() == Some(shared.parent)
        && shared.pass(ENTERING, WAITING)
        && shared.wait_while(WAITING) != GONE;
    if is_started && process::set_parent_process_death_signal(None).is_ok() {
        // SAFETY: `start` put its task there, and waits until we are gone.
        unsafe { (*shared.argument.load(SeqCst).cast::<&mut dyn FnMut()>())() };
    }
    127
}
