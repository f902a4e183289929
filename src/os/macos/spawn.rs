//! Starting a command with `posix_spawn`: through `sandbox-exec` if confined, then our launcher.
//! Each execs the next, so the command is our own child.

use std::ffi::{CString, OsStr, c_int, c_short};
use std::io::{self, Read};
use std::os::fd::{AsFd, AsRawFd};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::ptr;
use std::time::SystemTime;

use super::launcher::{self, PARKED_ERRORS};
use super::{orphans, own_executable};
use crate::os::unix::Strings;
use crate::os::{Descriptor, JOB_VARIABLE, ProcessId, Spawn, Spawned, end_session};

/// These values come from `<sys/spawn.h>`.
const POSIX_SPAWN_SETSID: c_int = 0x0400;

/// Returns once the program has been loaded, or has failed to be.
pub fn spawn(spawn: &Spawn<'_>) -> io::Result<Spawned> {
    let own = own_executable()?;
    let input = spawn
        .descriptors
        .iter()
        .find(|it| spawn.has_terminal && it.1 == 0);
    let terminal = input
        .map(|it| rustix::termios::ttyname(it.0, Vec::new()))
        .transpose()?;
    let terminal = (terminal.as_ref()).map(|name| Path::new(OsStr::from_bytes(name.as_bytes())));
    let mut arguments = spawn
        .sandbox
        .map_or(Vec::new(), |sandbox| sandbox.wrapper(&own, terminal));
    arguments.push(own.into());
    arguments.extend(launcher::arguments(spawn));
    let program = CString::new(arguments[0].as_bytes())?;

    let (mut reports, report_end) = io::pipe()?;
    let park = |&(from, to)| (from, if to == 2 { PARKED_ERRORS } else { to });
    let descriptors = spawn.descriptors.iter().map(park);
    let descriptors: Vec<_> = descriptors.chain([(report_end.as_fd(), 2)]).collect();
    let started = SystemTime::now();
    let id = Options::new()?.start(
        &program,
        &Strings::new(arguments.iter().map(|word| [word]))?,
        &launcher::variables(spawn)?,
        spawn.directory,
        &descriptors,
    )?;
    drop(report_end);

    let mut report = Vec::new();
    reports
        .read_to_end(&mut report)
        .and_then(|_| launcher::outcome(&report))
        .inspect_err(|_| end_session(id))?;
    let marker = spawn.environment.iter().find(|it| it.0 == JOB_VARIABLE);
    orphans::expect(id, marker.and_then(|(_, value)| value.to_str()), started);
    Ok(Spawned { id, calls: None })
}

struct Options {
    actions: libc::posix_spawn_file_actions_t,
    attributes: libc::posix_spawnattr_t,
}

impl Options {
    fn new() -> io::Result<Self> {
        let mut options = Self {
            actions: ptr::null_mut(),
            attributes: ptr::null_mut(),
        };
        // With the second flag, the child gets no descriptor that an action does not name.
        let flags = (POSIX_SPAWN_SETSID | libc::POSIX_SPAWN_CLOEXEC_DEFAULT) as c_short;
        let (actions, attributes) = (&raw mut options.actions, &raw mut options.attributes);
        // SAFETY: each is initialised before it is used.
        unsafe {
            numbered(libc::posix_spawn_file_actions_init(actions))?;
            numbered(libc::posix_spawnattr_init(attributes))?;
            numbered(libc::posix_spawnattr_setflags(attributes, flags))?;
        }
        Ok(options)
    }

    fn start(
        mut self,
        program: &CString,
        arguments: &Strings,
        variables: &Strings,
        directory: &Path,
        descriptors: &[(Descriptor<'_>, i32)],
    ) -> io::Result<ProcessId> {
        let actions = &raw mut self.actions;
        let above_targets = descriptors.iter().map(|&(_, to)| to + 1).max();
        // Copies, so that no source is also a target.
        let mut sources = Vec::new();
        for &(from, to) in descriptors {
            let copy = rustix::io::fcntl_dupfd_cloexec(from, above_targets.unwrap_or(0))?;
            let from = copy.as_raw_fd();
            // SAFETY: the actions are initialised.
            numbered(unsafe { libc::posix_spawn_file_actions_adddup2(actions, from, to) })?;
            sources.push(copy);
        }
        let directory = CString::new(directory.as_os_str().as_bytes())?;
        let mut id = 0;
        // SAFETY: each pointer is a C string, a list of them that ends with a null pointer, or
        // initialised. None of the strings is written.
        unsafe {
            numbered(libc::posix_spawn_file_actions_addchdir_np(
                actions,
                directory.as_ptr(),
            ))?;
            numbered(libc::posix_spawn(
                &raw mut id,
                program.as_ptr(),
                actions,
                &raw const self.attributes,
                arguments.as_ptr().cast(),
                variables.as_ptr().cast(),
            ))?;
        }
        Ok(id)
    }
}

impl Drop for Options {
    fn drop(&mut self) {
        // SAFETY: each is initialised, or null, which is refused harmlessly.
        unsafe {
            libc::posix_spawn_file_actions_destroy(&raw mut self.actions);
            libc::posix_spawnattr_destroy(&raw mut self.attributes);
        }
    }
}

/// These calls return their error's number.
fn numbered(result: c_int) -> io::Result<()> {
    match result {
        0 => Ok(()),
        number => Err(io::Error::from_raw_os_error(number)),
    }
}
