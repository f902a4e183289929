//! Finding programs and shells, and calling a shell.

use std::env;
use std::ffi::OsStr;
use std::io;
use std::path::{Path, PathBuf};

use crate::os::{ShellCall, command_line};

pub const DEFAULT_PATH: &str = r"C:\Windows\System32;C:\Windows";
/// The best shell comes first.
pub const USUAL_SHELLS: &[&str] = &["bash", "pwsh", "powershell", "cmd"];
/// This opener takes no option from its target, and no shell reads that.
pub const OPENER: &[&str] = &["rundll32", "url.dll,FileProtocolHandler"];

/// Files with these endings start without asking the desktop what opens them. The order is the
/// usual one.
const ENDINGS: &str = ".com;.exe;.bat;.cmd";
/// Git for Windows installs itself in one of these. Each is a variable, and a path below its value.
const GIT_HOMES: [(&str, &str); 2] = [("PROGRAMFILES", "Git"), ("LOCALAPPDATA", r"Programs\Git")];

pub(super) fn system_directory() -> PathBuf {
    let root = env::var_os("SYSTEMROOT").unwrap_or_else(|| r"C:\Windows".into());
    Path::new(&root).join("System32")
}

pub fn shell_call(shell: &Path, text: &str) -> Option<io::Result<ShellCall>> {
    Some(command_line::shell_call(&shell.to_string_lossy(), text))
}

pub fn is_executable(path: &Path) -> bool {
    let ending = path.extension().unwrap_or_default();
    let is_known = |known: &str| ending.eq_ignore_ascii_case(&known[1..]);
    // A program from the Store is a link that cannot be followed.
    ENDINGS.split(';').any(is_known) && path.symlink_metadata().is_ok_and(|it| !it.is_dir())
}

/// Finds a program by `PATH` and `PATHEXT`. Unlike cmd, it does not look in `cwd` first.
pub fn find_program(name: &str, search_path: impl AsRef<OsStr>, cwd: &Path) -> Option<PathBuf> {
    if name.contains(std::path::is_separator) {
        return with_ending(cwd.join(name));
    }
    let directories = || env::split_paths(&search_path).filter(|it| it.is_absolute());
    let found = |name| directories().filter_map(move |it| with_ending(it.join(name)));
    let stem = crate::os::FAMILY.program_name(name);
    if stem != "bash" && stem != "sh" {
        return found(name).next();
    }
    // The one in Git's `bin` puts the Unix tools on `PATH`.
    let above =
        |git: PathBuf| -> Vec<_> { git.ancestors().skip(2).take(2).map(Into::into).collect() };
    let installed = GIT_HOMES.map(|(base, below)| Some(Path::new(&env::var_os(base)?).join(below)));
    let homes = found("git")
        .flat_map(above)
        .chain(installed.into_iter().flatten());
    let mut shells = homes.filter_map(|home: PathBuf| with_ending(home.join("bin").join(name)));
    shells.next().or_else(|| found(name).find(|it| !is_wsl(it)))
}

/// WSL's `bash.exe` runs its command in Linux, outside our job object and with other paths.
fn is_wsl(shell: &Path) -> bool {
    let directory = shell.parent().and_then(Path::file_name).unwrap_or_default();
    let homes = ["System32", "Sysnative", "WindowsApps"];
    homes.iter().any(|it| directory.eq_ignore_ascii_case(it))
}

fn with_ending(path: PathBuf) -> Option<PathBuf> {
    let endings = env::var("PATHEXT").unwrap_or_else(|_| ENDINGS.into());
    let mut candidates = [""].into_iter().chain(endings.split(';')).map(|ending| {
        let mut whole = path.clone().into_os_string();
        whole.push(ending.to_ascii_lowercase());
        PathBuf::from(whole)
    });
    candidates.find(|candidate| is_executable(candidate))
}
