//! A detached copy of this process, made without loading the program again.

use std::fs::File;
use std::io;
use std::os::unix::net::UnixStream;

use rustix::process::{Pid, WaitOptions, setsid, waitpid};
use rustix::stdio;

use super::spawn::on_stack;
use crate::os::unix::disinherit;

/// The copy's stack is as large as a main thread's usually is. Only what is used takes memory.
const STACK_BYTES: usize = 8 << 20;

/// Has a copy, detached as [`detach`](crate::os::detach) would, run `main` with a socket to us, and
/// returns our end. Only for a process that has one thread, no signal handler and no open file.
pub fn fork_detached(
    passes_input: bool,
    main: fn(UnixStream) -> io::Result<()>,
) -> Option<UnixStream> {
    let (ours, theirs) = UnixStream::pair().ok()?;
    // The go-between of the double fork borrows our memory, so that this is copied only once.
    let mut go_between = || {
        // SAFETY: there is one thread, which is suspended, so the copy may do whatever it could.
        if setsid().is_ok() && unsafe { libc::fork() } == 0 {
            let starter = redirect(&theirs, passes_input).and_then(|()| disinherit());
            let has_failed = starter.and_then(main).is_err();
            // SAFETY: `_exit` runs none of our code, so the sockets that were closed are not dropped.
            unsafe { libc::_exit(has_failed.into()) };
        }
    };
    let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_STACK | libc::MAP_GROWSDOWN;
    let access = libc::PROT_READ | libc::PROT_WRITE;
    // SAFETY: the mapping is new and page-aligned, and `MAP_GROWSDOWN` keeps a guard gap below it.
    // The go-between has left it when it is unmapped, and the copy has its own.
    let child = unsafe {
        let stack = libc::mmap(std::ptr::null_mut(), STACK_BYTES, access, flags, -1, 0);
        if stack == libc::MAP_FAILED {
            return None;
        }
        let child = on_stack(stack.byte_add(STACK_BYTES), 0, &mut go_between);
        libc::munmap(stack, STACK_BYTES);
        child
    };
    let _ = waitpid(Pid::from_raw(child.ok()?), WaitOptions::empty());
    Some(ours)
}

fn redirect(socket: &UnixStream, passes_input: bool) -> io::Result<()> {
    let null = File::options().read(true).write(true).open("/dev/null")?;
    stdio::dup2_stdout(socket)?;
    stdio::dup2_stderr(&null)?;
    if !passes_input {
        stdio::dup2_stdin(&null)?;
    }
    std::env::set_current_dir("/")
}
