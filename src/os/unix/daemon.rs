//! Starting a copy of ourselves that no host can take down with its server.

use std::io;
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Command, Stdio};

/// Starts `program`, which must call [`detach`], and returns our end of a socket to it.
pub fn start_detached(
    program: &Path,
    argument: &str,
    passes_input: bool,
) -> io::Result<UnixStream> {
    let input = if passes_input {
        Stdio::inherit()
    } else {
        Stdio::null()
    };
    start_with_input(program, argument, input)
}

pub(in crate::os) fn start_with_input(
    program: &Path,
    argument: &str,
    input: Stdio,
) -> io::Result<UnixStream> {
    let (ours, theirs) = UnixStream::pair()?;
    let status = Command::new(program)
        .arg0("oarlock")
        .arg(argument)
        .env_clear()
        .current_dir("/")
        .stdin(input)
        .stdout(OwnedFd::from(theirs))
        .stderr(Stdio::null())
        .spawn()?
        .wait();
    match status {
        // This is the status of a program that does not know the argument.
        Ok(status) if status.code() == Some(2) => Err(io::ErrorKind::Unsupported.into()),
        Ok(status) if !status.success() => Err(io::Error::other(format!("it ended with {status}"))),
        // A wait fails only where our parent left SIGCHLD ignored.
        _ => Ok(ours),
    }
}

/// Leaves the starter's session and process tree, drops what was inherited from it, and returns the
/// socket to it. Only for a process that has one thread and has opened nothing.
pub fn detach() -> io::Result<UnixStream> {
    rustix::process::setsid()?;
    // SAFETY: there is one thread, so the child may do whatever the parent could.
    match unsafe { libc::fork() } {
        -1 => return Err(io::Error::last_os_error()),
        0 => {}
        // SAFETY: `_exit` runs none of our code.
        _ => unsafe { libc::_exit(0) },
    }
    disinherit()
}

/// Does the rest of [`detach`], after the double fork.
pub(in crate::os) fn disinherit() -> io::Result<UnixStream> {
    crate::os::close_inherited();
    reset_signals();
    let starter = UnixStream::from(rustix::io::fcntl_dupfd_cloexec(rustix::stdio::stdout(), 3)?);
    rustix::stdio::dup2_stdout(rustix::stdio::stderr())?;
    crate::os::adopt_orphans()?;
    Ok(starter)
}

/// A signal that is ignored or blocked would stay so in every command.
fn reset_signals() {
    for signal in (1..32).filter(|&signal| signal != libc::SIGPIPE) {
        // SAFETY: the default action needs no handler. KILL and STOP are refused harmlessly.
        unsafe { libc::signal(signal, libc::SIG_DFL) };
    }
    // SAFETY: `sigemptyset` initialises the set before `sigprocmask` reads it.
    unsafe {
        let mut none = std::mem::MaybeUninit::uninit();
        libc::sigemptyset(none.as_mut_ptr());
        libc::sigprocmask(libc::SIG_SETMASK, none.as_ptr(), std::ptr::null_mut());
    }
}

/// Starts a process group, which our children join unless they become daemons.
pub fn lead_group() -> io::Result<()> {
    Ok(rustix::process::setpgid(None, None)?)
}

/// Ends that group, and us with it.
pub fn end_own_group() {
    let _ = rustix::process::kill_current_process_group(rustix::process::Signal::KILL);
}
