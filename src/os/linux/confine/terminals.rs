//! Keeps a job from the person's terminals, where it could read keys or fake a question.

use std::os::fd::OwnedFd;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use rustix::fs::{Access, Mode, OFlags};
use rustix::mount::{self, MountFlags};

use crate::os::Confinement;

const PSEUDO: &str = "/dev/pts";
const MAKER: &str = "/dev/ptmx";
/// With a number or without, these name the consoles and the copies of their screens.
const CONSOLES: [&str; 8] = [
    "console", "tty", "ttyS", "ttyAMA", "hvc", "vcs", "vcsa", "vcsu",
];

/// Covers the machine's pseudo-terminals with an empty set, and gives its directory. The caller must
/// be in a new mount namespace. Landlock cannot do this: it has no rule for a terminal not yet made.
pub fn mount_own() -> Option<OwnedFd> {
    let device = |path: &str| Path::new(path).symlink_metadata().ok().map(|it| it.dev());
    // Some containers mount the old set's maker here. Any other finds the set beside it.
    let is_maker_bound = device(MAKER) == device(PSEUDO);
    let flags = MountFlags::NOSUID | MountFlags::NOEXEC;
    mount::mount(
        "devpts",
        PSEUDO,
        "devpts",
        flags,
        c"newinstance,ptmxmode=0666,mode=0600",
    )
    .ok()?;
    if is_maker_bound {
        mount::mount_bind("/dev/pts/ptmx", MAKER).ok()?;
    }
    rustix::fs::open(PSEUDO, OFlags::PATH | OFlags::CLOEXEC, Mode::empty()).ok()
}

/// Lists the consoles that this user could read, less those that the job was given.
pub fn consoles(confinement: &Confinement) -> Vec<PathBuf> {
    let entries = Path::new("/dev").read_dir().into_iter().flatten().flatten();
    let named = entries.filter(|entry| entry.file_name().to_str().is_some_and(is_console));
    let is_open = |path: &PathBuf| {
        !confinement.paths.contains_key(path) && rustix::fs::access(path, Access::READ_OK).is_ok()
    };
    named.map(|entry| entry.path()).filter(is_open).collect()
}

fn is_console(name: &str) -> bool {
    // `/dev/tty` is each process's own terminal.
    name != "tty" && CONSOLES.contains(&name.trim_end_matches(|it: char| it.is_ascii_digit()))
}
