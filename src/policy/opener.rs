//! The desktop's opener. It cannot work inside the sandbox, so it runs outside, and asks first
//! unless all that it would do is show something.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use super::judge::{OPEN_RUNS, OPEN_UNCONFINED};
use super::{Sandbox, Variables, Verdict};
use crate::catalog::Names;
use crate::os::{self, Access, Network, RealPath};
use crate::sandbox::Grant;

/// A desktop hands files with these endings to a viewer.
#[rustfmt::skip]
const SHOWN: Names = &[
    "pdf", "png", "jpg", "jpeg", "gif", "webp", "avif", "bmp", "ico", "tif", "tiff", "heic", "svg",
    "html", "htm", "txt", "md", "rst", "log", "csv", "tsv", "json", "yaml", "yml", "toml", "mp3",
    "wav", "ogg", "flac", "m4a", "mp4", "mov", "mkv", "webm", "docx", "xlsx", "pptx", "epub",
];
/// Some desktops go by a file's first bytes rather than its name.
const PROGRAM_STARTS: [&[u8]; 3] = [b"#!", b"\x7fELF", b"MZ"];
const LAUNCHER_HEADING: &[u8] = b"[Desktop Entry]";
const SNIFFED_BYTES: u64 = 4096;
/// It takes these variables to find the user's desktop and browser.
#[rustfmt::skip]
const DESKTOP_VARIABLES: Names = &[
    "DISPLAY", "WAYLAND_DISPLAY", "XAUTHORITY", "DBUS_SESSION_BUS_ADDRESS", "BROWSER",
    "DESKTOP_SESSION", "KDE_FULL_SESSION", "KDE_SESSION_VERSION", "WSL_DISTRO_NAME", "WSL_INTEROP",
];

impl Verdict {
    /// Returns the verdict on `OPENER TARGET`, made one to run outside the sandbox. The target is a
    /// web URL or a real, absolute path.
    pub fn for_opener(mut self, variables: &dyn Variables, sandbox: Option<Sandbox<'_>>) -> Self {
        let target = self.permit.argv().and_then(<[_]>::last);
        let target = target.cloned().unwrap_or_default();
        let path = Path::new(&target);
        if path.is_absolute() && !is_only_shown(path).unwrap_or(false) {
            self.findings.push(OPEN_RUNS.on(&target));
        }
        let value = |name: &str| Some(variables.get(name)?.0.to_owned());
        let desktop = DESKTOP_VARIABLES.iter().copied();
        let env = &mut self.permit.env;
        env.extend(desktop.filter_map(|name| Some((name.to_owned(), value(name)?))));
        if let Some(sandbox) = sandbox {
            let base = &sandbox.layout.base;
            if base.is_required || base.network != Network::On {
                self.findings.push(OPEN_UNCONFINED.on(&target));
            }
            let search_path = out_of_reach(&value("PATH").unwrap_or_default(), sandbox);
            env.push(("PATH".into(), search_path));
            self.permit.needs.grants = vec![Grant::Unconfined];
        }
        self
    }
}

fn is_only_shown(path: &Path) -> io::Result<bool> {
    let ending = path.extension().unwrap_or_default();
    if !path.is_file() {
        // On macOS, a directory such as `Tool.app` is a program.
        return Ok(path.is_dir() && (ending.is_empty() || !cfg!(target_os = "macos")));
    }
    let is_known = SHOWN
        .iter()
        .copied()
        .any(|it| ending.eq_ignore_ascii_case(it));
    if !is_known || os::is_executable(path) {
        return Ok(false);
    }
    let mut start = Vec::new();
    let file = File::open(path)?;
    file.take(SNIFFED_BYTES).read_to_end(&mut start)?;
    Ok(!PROGRAM_STARTS.iter().any(|magic| start.starts_with(magic))
        && memchr::memmem::find(&start, LAUNCHER_HEADING).is_none())
}

/// Returns the directories of `PATH` in which no job can have put an opener, or a program that it
/// calls.
fn out_of_reach(search_path: &str, sandbox: Sandbox<'_>) -> String {
    let is_safe = |written: &PathBuf| {
        let is_fixed = |path: &Path| sandbox.layout.access(path) != Access::Write;
        written.is_absolute()
            && is_fixed(written)
            && written.real_path().is_ok_and(|real| is_fixed(&real))
    };
    let safe = std::env::join_paths(std::env::split_paths(search_path).filter(is_safe));
    let safe = safe.unwrap_or_default();
    // An empty `PATH` would stand for the working directory.
    match safe.is_empty() {
        true => "/usr/bin".to_owned(),
        false => safe.to_string_lossy().into_owned(),
    }
}
