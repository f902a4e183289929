//! Asks the kernel itself what it offers a sandbox.

#![allow(unsafe_code, reason = "these system calls have no safe form")]

use super::skip;

/// What a test can need of the kernel.
#[derive(Clone, Copy)]
pub enum Kernel {
    /// Files can be confined, and system calls filtered.
    Sandbox,
    /// Namespaces work as well, on a system whose sandbox uses them.
    EveryLayer,
    /// This user can make a mount namespace and use it.
    Namespaces,
    /// Landlock has at least this version.
    Landlock(i64),
}

impl Kernel {
    pub fn is_offered(self) -> bool {
        match self {
            Self::Sandbox => has_sandbox(),
            Self::EveryLayer => has_sandbox() && (cfg!(target_os = "macos") || has_namespaces()),
            Self::Namespaces => has_namespaces(),
            Self::Landlock(version) => landlock_version() >= version,
        }
    }

    /// Tells whether the kernel offers this, and says that the test skips if it does not.
    pub fn or_skips(self) -> bool {
        let need = match self {
            Self::Sandbox => "a kernel that can confine files and system calls".into(),
            Self::EveryLayer => "a kernel with every layer of the sandbox".into(),
            Self::Namespaces => "namespaces".into(),
            Self::Landlock(version) => format!("Landlock version {version}"),
        };
        skip::machine_has(self.is_offered(), &need)
    }
}

/// Gives 0 on a kernel without Landlock.
#[cfg(target_os = "linux")]
pub fn landlock_version() -> i64 {
    // SAFETY: with this flag the call reads no attributes.
    unsafe { libc::syscall(libc::SYS_landlock_create_ruleset, 0_usize, 0_usize, 1) }.max(0)
}

#[cfg(target_os = "linux")]
fn has_sandbox() -> bool {
    let (request, action) = (libc::SECCOMP_GET_ACTION_AVAIL, libc::SECCOMP_RET_ERRNO);
    // SAFETY: the call reads one 32-bit action.
    let has_seccomp =
        unsafe { libc::syscall(libc::SYS_seccomp, request, 0, &raw const action) } == 0;
    has_seccomp && landlock_version() >= 1
}

/// A child tries, because Ubuntu lets a user make a namespace and then refuses its use.
#[cfg(target_os = "linux")]
fn has_namespaces() -> bool {
    use rustix::mount::{MountPropagationFlags, mount_change};
    use std::os::unix::process::CommandExt;

    let attempt = || {
        // SAFETY: no pointer is passed.
        let unshare = |flags| unsafe { libc::unshare(flags) } == 0;
        if !unshare(libc::CLONE_NEWNS) && !unshare(libc::CLONE_NEWNS | libc::CLONE_NEWUSER) {
            return Err(std::io::Error::last_os_error());
        }
        Ok(mount_change(c"/", MountPropagationFlags::DOWNSTREAM)?)
    };
    let mut child = std::process::Command::new("/bin/sh");
    // SAFETY: the attempt only makes system calls, and allocates nothing.
    unsafe { child.args(["-c", ":"]).pre_exec(attempt) };
    child.status().is_ok_and(|status| status.success())
}

#[cfg(not(target_os = "linux"))]
pub fn landlock_version() -> i64 {
    0
}

/// Seatbelt refuses a process that is in a sandbox already. Other systems lack the program.
#[cfg(not(target_os = "linux"))]
fn has_sandbox() -> bool {
    let mut child = std::process::Command::new("/usr/bin/sandbox-exec");
    child.args(["-p", "(version 1)(allow default)", "/usr/bin/true"]);
    child.output().is_ok_and(|output| output.status.success())
}

#[cfg(not(target_os = "linux"))]
fn has_namespaces() -> bool {
    false
}
