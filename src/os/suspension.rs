//! Processes that a signal has suspended.

use super::ProcessId;

/// Only Linux is asked. Elsewhere a suspended process is known by its silence alone.
pub fn is_suspended(process: ProcessId) -> bool {
    cfg!(target_os = "linux")
        && std::fs::read(format!("/proc/{process}/stat")).is_ok_and(|stat| {
            // The state follows the name, which may hold any byte.
            let after_name = stat.rsplit(|&byte| byte == b')').next();
            matches!(after_name, Some([b' ', b'T' | b't', ..]))
        })
}

/// Lets a suspended process go on. It does nothing to one that runs.
pub fn resume(process: ProcessId) {
    #[cfg(unix)]
    super::send_signal(process, libc::SIGCONT);
    #[cfg(not(unix))]
    let _ = process;
}
