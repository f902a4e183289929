//! A directory of links to git's own programs, with the stand-ins among them. git puts it first on
//! `PATH` for all that it starts, and nothing else looks there.

use std::fs;
use std::io;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};

use super::{BRIDGE, LOGIN};
use crate::gateway::Step;
use crate::gateway::logins::SetUp;
use crate::os::{self, Network};

pub const VARIABLE: &str = "GIT_EXEC_PATH";
/// This link in the directory leads to git's own.
pub const REAL: &str = ".real";
const MOST_LINKS: usize = 1000;
/// The last two are for macOS, whose `/usr/bin/git` only starts another.
const PLACES: [&str; 4] = [
    "libexec/git-core",
    "lib/git-core",
    "/Library/Developer/CommandLineTools/usr/libexec/git-core",
    "/Applications/Xcode.app/Contents/Developer/usr/libexec/git-core",
];

pub fn set_up(step: &Step<'_>, set_up: &mut SetUp) {
    if matches!(step.network, Network::On | Network::Listed)
        // On a `noexec` mount, git would be left with no helper at all.
        && os::is_executable(&Path::new(&set_up.scripts).join(BRIDGE))
        && let Some(real) = find_real(step)
        && let Ok(links) = links_to(&real, Path::new(&set_up.scripts))
    {
        let links = links.to_string_lossy().into_owned();
        set_up.variables.push((VARIABLE.into(), links));
    }
}

/// Asking git would cost every step a process.
fn find_real(step: &Step<'_>) -> Option<PathBuf> {
    if let Some(given) = step.variable(VARIABLE).map(Path::new) {
        let real = fs::read_link(given.join(REAL)).unwrap_or(given.to_owned());
        return real.is_absolute().then_some(real);
    }
    let search_path = step.variable("PATH").unwrap_or(os::DEFAULT_PATH);
    // A wrapper that comes first has no programs beside it, and most likely starts the next git.
    let directories = std::env::split_paths(search_path).filter(|it| it.is_absolute());
    let mut gits = directories
        .map(|it| it.join("git"))
        .filter(|it| it.exists());
    gits.find_map(|git| {
        let git = git.canonicalize().ok()?;
        let prefix = git.parent()?.parent()?;
        let mut places = PLACES.iter().map(|it| prefix.join(it));
        places.find(|it| it.join("git-sh-setup").exists())
    })
}

fn links_to(real: &Path, scripts: &Path) -> io::Result<PathBuf> {
    // An upgrade can add programs.
    let state = format!("{real:?} {:?}", real.metadata()?.modified()?);
    let place = scripts.join(hex::encode(&Sha256::digest(state)[..6]));
    if place.exists() {
        return Ok(place);
    }
    let staged = place.with_extension(format!("{:08x}", fastrand::u32(..)));
    fs::create_dir(&staged)?;
    symlink(real, staged.join(REAL))?;
    for program in LOGIN.programs.iter().filter(|it| **it != BRIDGE) {
        symlink(scripts.join(program), staged.join(program))?;
    }
    for entry in fs::read_dir(real)?.take(MOST_LINKS) {
        let name = entry?.file_name();
        if staged.join(&name).symlink_metadata().is_err() {
            symlink(real.join(&name), staged.join(&name))?;
        }
    }
    // Another supervisor may have been first.
    fs::rename(&staged, &place).or_else(|_| fs::remove_dir_all(&staged))?;
    Ok(place)
}
