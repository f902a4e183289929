//! `debug.log` in the state directory, to which every oarlock process appends when `OARLOCK_LOG` is
//! set. A supervisor has no standard error, so its panics go there in any case.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, PoisonError};

use jiff::Timestamp;

use super::append_rotating;

const VARIABLE: &str = "OARLOCK_LOG";
const FILE: &str = "debug.log";

static PATH: Mutex<Option<PathBuf>> = Mutex::new(None);
static IS_ON: AtomicBool = AtomicBool::new(false);

/// Writes a line to the debug log, if that is on. The text must hold no secret.
macro_rules! debug {
    ($($text:tt)*) => {
        if $crate::store::debug_log::is_on() {
            $crate::store::debug_log::write(format_args!($($text)*));
        }
    };
}
pub(crate) use debug;

/// Says whether this process's environment asks for the log.
pub fn is_asked_for() -> bool {
    std::env::var(VARIABLE).is_ok_and(|level| level.trim().eq_ignore_ascii_case("debug"))
}

/// Says where the log lies, and whether it takes more than panics. No file is made yet.
pub fn direct(state_dir: &Path, is_on: bool) {
    *PATH.lock().unwrap_or_else(PoisonError::into_inner) = Some(state_dir.join(FILE));
    IS_ON.store(is_on, Ordering::Relaxed);
}

pub fn is_on() -> bool {
    IS_ON.load(Ordering::Relaxed)
}

/// Sends this process's panics to the log, whether or not that is on.
pub fn catch_panics() {
    std::panic::set_hook(Box::new(|panic| write(format_args!("{panic}"))));
}

pub fn write(text: fmt::Arguments<'_>) {
    let path = PATH.lock().unwrap_or_else(PoisonError::into_inner).clone();
    let mut line = format!("{:.3} [{}] ", Timestamp::now(), std::process::id());
    for character in text.to_string().chars() {
        match character.is_control() {
            true => line.extend(character.escape_default()),
            false => line.push(character),
        }
    }
    line.push('\n');
    if let Some(path) = path {
        // There is nowhere left to report that this failed.
        let _ = append_rotating(&path, &path.with_added_extension("1"), line.as_bytes());
    }
}

#[cfg(test)]
mod tests {
    use std::process::Command;

    const DIRECTORY: &str = "OARLOCK_TEST_PANIC_LOG";

    /// The hook belongs to the whole process, so a copy of the test binary takes the panic.
    #[test]
    fn a_panic_reaches_the_log_though_that_is_off() {
        if let Some(directory) = std::env::var_os(DIRECTORY) {
            super::direct(directory.as_ref(), false);
            super::catch_panics();
            super::debug!("routine");
            panic!("two\nlines");
        }
        let directory = tempfile::tempdir().unwrap();
        let copy = Command::new(std::env::current_exe().unwrap())
            .arg("a_panic_reaches_the_log_though_that_is_off")
            .env(DIRECTORY, directory.path())
            .output();
        assert!(!copy.unwrap().status.success());
        let log = std::fs::read_to_string(directory.path().join(super::FILE)).unwrap();
        assert_eq!(log.lines().count(), 1, "{log}");
        assert!(log.contains("panicked at") && log.contains(r"two\nlines"));
    }
}
