//! Harmless forms of what the sandbox refuses, for `doctor` to try.

use std::ffi::{c_char, c_int};
use std::io;

use super::libproc;
use crate::os::ProcessId;

unsafe extern "C" {
    static bootstrap_port: libc::mach_port_t;
    fn bootstrap_look_up(
        registry: libc::mach_port_t,
        name: *const c_char,
        service: *mut libc::mach_port_t,
    ) -> c_int;
}

/// Reads its variables, which is all that macOS allows without a debugger's rights.
pub fn try_trace(process: ProcessId) -> io::Result<()> {
    libproc::starting_strings(process).map(drop)
}

/// Only the sandbox stands in a tracer's way on macOS.
pub fn welcome_tracers() {}

/// Looks for the service that starts applications, and sends it nothing.
pub fn try_rare_call() -> io::Result<()> {
    let (name, mut service) = (c"com.apple.coreservices.launchservicesd", 0);
    // SAFETY: the system sets the port before `main`. The name is a C string, and one port is written.
    match unsafe { bootstrap_look_up(bootstrap_port, name.as_ptr(), &raw mut service) } {
        0 => Ok(()),
        code => Err(io::Error::other(format!("launchd answered {code}"))),
    }
}

pub fn apparmor_restricts_namespaces() -> bool {
    false
}

pub fn kernel_version() -> String {
    let names = rustix::system::uname();
    format!("macOS (Darwin {})", names.release().to_string_lossy())
}
