//! Finding programs and shells.

use std::ffi::OsStr;
use std::io;
use std::path::{Path, PathBuf};

use crate::os::ShellCall;

pub const DEFAULT_PATH: &str = "/usr/local/bin:/usr/bin:/bin";
/// The best shell comes first.
pub const USUAL_SHELLS: &[&str] = &["bash", "/bin/bash", "sh"];
pub const OPENER: &[&str] = match cfg!(target_os = "macos") {
    true => &["open"],
    false => &["xdg-open"],
};

/// Gives `None`, since a shell here takes its text as any program takes an argument.
pub fn shell_call(_shell: &Path, _text: &str) -> Option<io::Result<ShellCall>> {
    None
}

/// Finds a program as a shell in `cwd` would.
pub fn find_program(name: &str, search_path: impl AsRef<OsStr>, cwd: &Path) -> Option<PathBuf> {
    if name.contains(std::path::is_separator) {
        return Some(PathBuf::from(name)).filter(|path| cwd.join(path).exists());
    }
    let mut candidates = std::env::split_paths(&search_path).map(|dir| cwd.join(dir).join(name));
    candidates.find(|candidate| super::is_executable(candidate))
}
