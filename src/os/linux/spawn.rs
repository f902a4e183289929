//! Starting a command with a `vfork`-style clone, which copies no page tables.
//!
//! Until it execs, the child runs in our memory while we are suspended. So it must not allocate,
//! lock or unwind, and everything that it needs is laid out beforehand in an `ExecArguments`.

use std::ffi::{CString, c_int, c_void};
use std::io;
use std::mem::MaybeUninit;
use std::os::fd::{AsRawFd, FromRawFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;

use rustix::io::Errno;
use rustix::process::{self, Pid, WaitOptions};

use super::{CallWatch, ReadySandbox, checked};
use crate::os::unix::Strings;
use crate::os::{ProcessId, Spawn, Spawned};

pub(super) const STACK_BYTES: usize = 64 * 1024;

struct ExecArguments {
    program: CString,
    directory: CString,
    arguments: Strings,
    environment: Strings,
    /// Each pair moves a descriptor from one number to another. No source is also a target.
    descriptors: Vec<(c_int, c_int)>,
    has_terminal: bool,
    /// The child shares our descriptors at first, so that the sandbox's listener lands in our
    /// table.
    shares_descriptors: bool,
}

/// Returns once the program has been loaded, or has failed to be.
pub fn spawn(spawn: &Spawn<'_>) -> io::Result<Spawned> {
    let is_target = |number: c_int| spawn.descriptors.iter().any(|&(_, to)| to == number);
    let above_targets = spawn.descriptors.iter().map(|&(_, to)| to + 1).max();
    let mut moved_aside = Vec::new();
    let mut descriptors = Vec::new();
    for &(from, to) in spawn.descriptors {
        if is_target(from.as_raw_fd()) {
            let copy = rustix::io::fcntl_dupfd_cloexec(from, above_targets.unwrap_or(0))?;
            descriptors.push((copy.as_raw_fd(), to));
            moved_aside.push(copy);
        } else {
            descriptors.push((from.as_raw_fd(), to));
        }
    }
    let variables = spawn.environment.iter();
    let image = ExecArguments {
        program: CString::new(spawn.program.as_os_str().as_bytes())?,
        directory: CString::new(spawn.directory.as_os_str().as_bytes())?,
        arguments: Strings::new(spawn.arguments.iter().map(|&word| [word]))?,
        environment: Strings::new(
            variables.map(|&(name, value)| [name.as_ref(), "=".as_ref(), value]),
        )?,
        descriptors,
        has_terminal: spawn.has_terminal,
        shares_descriptors: spawn.sandbox.is_some_and(ReadySandbox::reports_calls),
    };
    let mut failure = None;
    let standby = spawn.sandbox.and_then(ReadySandbox::take_standby);
    let started = standby.and_then(|standby| standby.start(&mut || failure = image.exec().err()));
    let (id, listener) = match started {
        Some(started) => started,
        None => {
            let mut listener = Ok(None);
            let flags = if image.shares_descriptors {
                libc::CLONE_FILES
            } else {
                0
            };
            // This and a standby's start are the only places where a command is confined.
            let id = in_shared_memory(flags, &mut || {
                listener = spawn.sandbox.map_or(Ok(None), ReadySandbox::enter);
                failure = listener.and_then(|_| image.exec()).err();
            })?;
            // SAFETY: the kernel made this descriptor for us, and nothing else holds it.
            (
                id,
                listener
                    .ok()
                    .flatten()
                    .map(|listener| unsafe { OwnedFd::from_raw_fd(listener) }),
            )
        }
    };
    let calls = listener.zip(spawn.sandbox).map(CallWatch::new);
    match failure {
        None => Ok(Spawned { id, calls }),
        Some(error) => {
            let _ = process::waitpid(Pid::from_raw(id), WaitOptions::empty());
            Err(error.into())
        }
    }
}

/// Runs `task` in a child that borrows our memory, and returns when that has exec'd or ended.
pub(super) fn in_shared_memory(flags: c_int, task: &mut dyn FnMut()) -> io::Result<ProcessId> {
    let mut stack = MaybeUninit::<[u128; STACK_BYTES / 16]>::uninit();
    // SAFETY: the stack is aligned and used for nothing else, and the pointer is its top.
    unsafe { on_stack(stack.as_mut_ptr().add(1).cast(), flags, task) }
}

/// Does as [`in_shared_memory`] does, for a task that needs a larger stack.
///
/// # Safety
/// `top` is the aligned end of memory that nothing else uses until this returns.
pub(super) unsafe fn on_stack(
    top: *mut c_void,
    flags: c_int,
    mut task: &mut dyn FnMut(),
) -> io::Result<ProcessId> {
    extern "C" fn run(task: *mut c_void) -> c_int {
        // SAFETY: this is the pointer given below, whose owner is suspended while we use it.
        unsafe { (*task.cast::<&mut dyn FnMut()>())() };
        127
    }
    let flags = flags | libc::CLONE_VM | libc::CLONE_VFORK | libc::SIGCHLD;
    // SAFETY: `CLONE_VFORK` suspends this thread until the child execs or exits, so the stack and
    // the task outlive their use.
    let child = unsafe { libc::clone(run, top, flags, (&raw mut task).cast()) };
    Ok(checked(child.into()).map(|_| child)?)
}

impl ExecArguments {
    fn prepare(&self) -> Result<(), Errno> {
        if self.shares_descriptors {
            // SAFETY: it closes nothing, and gives the child a copy of the descriptor table. Containers
            // refuse `unshare`, which would do the same.
            checked(unsafe {
                libc::syscall(
                    libc::SYS_close_range,
                    u32::MAX,
                    u32::MAX,
                    libc::CLOSE_RANGE_UNSHARE,
                )
            })?;
        }
        process::setsid()?;
        for &(from, to) in &self.descriptors {
            // SAFETY: the child has its own descriptor table, so no value of ours loses its file.
            checked(unsafe { libc::dup2(from, to) }.into())?;
        }
        if self.has_terminal {
            process::ioctl_tiocsctty(rustix::stdio::stdin())?;
        }
        // SAFETY: the child has its own table of handlers. Rust ignores SIGPIPE; commands must not.
        unsafe { libc::signal(libc::SIGPIPE, libc::SIG_DFL) };
        process::chdir(self.directory.as_c_str())
    }

    fn exec(&self) -> Result<(), Errno> {
        self.prepare()?;
        let (arguments, environment) = (&self.arguments, &self.environment);
        // SAFETY: each is a C string, or a list of them that ends with a null pointer.
        let result = unsafe {
            libc::execve(
                self.program.as_ptr(),
                arguments.as_ptr(),
                environment.as_ptr(),
            )
        };
        checked(result.into()).map(drop)
    }
}
