//! The last step of a spawn: a copy of this program that becomes the command.
//!
//! `sandbox-exec` alone would lose the command's own name and its `DYLD_` variables, hand a file
//! that is no program to `sh`, and end with a status that a command could have too.

use std::convert::Infallible;
use std::ffi::{CString, OsString};
use std::io;
use std::os::unix::ffi::OsStringExt;

use rustix::stdio::{stderr, stdin};

use super::checked;
use crate::os::Spawn;
use crate::os::unix::Strings;

const LAUNCH: &str = "--launch-v1";
const TERMINAL: &str = "terminal";
/// Under this prefix, the command's variables are neither dropped nor obeyed on the way.
const DISGUISE: &str = "OARLOCK_FOR_";
/// Holds the command's standard error, while the real one carries our report and `sandbox-exec`'s.
pub(super) const PARKED_ERRORS: i32 = 3;
/// This byte is reported just before the exec, and is followed by the error's number if that fails.
const REACHED: u8 = 0;

/// Gives the arguments that follow the launcher's own path.
pub(super) fn arguments(spawn: &Spawn<'_>) -> Vec<OsString> {
    let input = if spawn.has_terminal { TERMINAL } else { "-" };
    let start = [LAUNCH.into(), input.into(), spawn.program.into()];
    let words = spawn.arguments.iter().map(OsString::from);
    start.into_iter().chain(words).collect()
}

pub(super) fn variables(spawn: &Spawn<'_>) -> io::Result<Strings> {
    let variables = spawn.environment.iter();
    Strings::new(
        variables.map(|&(name, value)| [DISGUISE.as_ref(), name.as_ref(), "=".as_ref(), value]),
    )
}

/// Reads all that was reported.
pub(super) fn outcome(report: &[u8]) -> io::Result<()> {
    let Some(reached) = report.iter().position(|&byte| byte == REACHED) else {
        let words = String::from_utf8_lossy(report);
        return Err(io::Error::other(format!(
            "it ended before the command began ({}). Run `oarlock doctor`",
            words.trim()
        )));
    };
    match report[reached + 1..].first_chunk() {
        Some(&number) => Err(io::Error::from_raw_os_error(i32::from_ne_bytes(number))),
        None => Ok(()),
    }
}

/// If this process was started as a launcher, becomes the command or gives the status to exit with.
pub fn launch_if_asked() -> Option<i32> {
    let mut arguments = std::env::args_os().skip(1);
    arguments.next().filter(|first| first == LAUNCH)?;
    if let Ok(report) = rustix::io::fcntl_dupfd_cloexec(stderr(), PARKED_ERRORS + 1)
        && rustix::io::write(&report, &[REACHED]).is_ok()
    {
        let Err(error) = exec(arguments);
        let number = error.raw_os_error().unwrap_or(libc::EINVAL);
        let _ = rustix::io::write(&report, &number.to_ne_bytes());
    }
    Some(127)
}

fn exec(mut arguments: impl Iterator<Item = OsString>) -> io::Result<Infallible> {
    if arguments.next().is_some_and(|input| input == TERMINAL) {
        rustix::process::ioctl_tiocsctty(stdin())?;
    }
    let program = CString::new(arguments.next().unwrap_or_default().into_vec())?;
    let variables = std::env::vars_os().filter_map(|(name, value)| {
        let name = OsString::from(name.to_str()?.strip_prefix(DISGUISE)?);
        Some([name, "=".into(), value])
    });
    let arguments = Strings::new(arguments.map(|word| [word]))?;
    let variables = Strings::new(variables)?;
    // SAFETY: no value owns the parked descriptor, and the default action needs no handler. Each
    // pointer is a C string, or a list of them that ends with a null pointer.
    unsafe {
        checked(libc::dup2(PARKED_ERRORS, libc::STDERR_FILENO))?;
        libc::close(PARKED_ERRORS);
        // Rust ignores SIGPIPE; commands must not.
        libc::signal(libc::SIGPIPE, libc::SIG_DFL);
        libc::execve(program.as_ptr(), arguments.as_ptr(), variables.as_ptr());
    }
    Err(io::Error::last_os_error())
}
