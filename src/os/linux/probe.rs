//! Harmless forms of the calls that the sandbox refuses, for `doctor` to try.

use std::io;

use rustix::process::{PTracer, set_ptracer};

use super::checked;
use crate::os::ProcessId;

/// Attaches without stopping it. The kernel lets go when the caller exits.
pub fn try_trace(process: ProcessId) -> io::Result<()> {
    let request = libc::PTRACE_SEIZE as libc::c_long;
    // SAFETY: this request takes no pointer.
    checked(unsafe { libc::syscall(libc::SYS_ptrace, request, process, 0usize, 0usize) })?;
    Ok(())
}

/// Lifts Yama's limit for this process, so that only the sandbox stands in a tracer's way.
pub fn welcome_tracers() {
    // It fails where there is no Yama.
    let _ = set_ptracer(PTracer::Any);
}

/// Succeeds if the kernel got as far as looking for the directory, which cannot exist.
pub fn try_rare_call() -> io::Result<()> {
    match std::os::unix::fs::chroot("") {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        result => result,
    }
}

/// Returns whether AppArmor keeps user namespaces from ordinary programs, as on Ubuntu since 23.10.
pub fn apparmor_restricts_namespaces() -> bool {
    std::fs::read("/proc/sys/kernel/apparmor_restrict_unprivileged_userns")
        .is_ok_and(|value| value.starts_with(b"1"))
}

pub fn kernel_version() -> String {
    let names = rustix::system::uname();
    format!("Linux {}", names.release().to_string_lossy())
}
