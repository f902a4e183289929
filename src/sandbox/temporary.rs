//! Private directories among the machine's temporary files.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, SystemTime};

use sha2::{Digest, Sha256};

use super::Surroundings;
use super::prepare::can_create;
use super::trail::real;
use crate::os;

/// Another user may have taken a name.
const NAMES_TRIED: usize = 8;
const LOCK_ATTEMPTS: usize = 20;
const LOCK_PAUSE: Duration = Duration::from_millis(5);
const PREFIX: &str = "oarlock-";
const KEY_BYTES: usize = 5;
/// A socket's path has at most 103 bytes on macOS and 107 on Linux, and programs such as Python and
/// Chrome add over 40 to `TMPDIR`.
const LONGEST_FOR_JOBS: usize = 60;
/// A directory that holds files is kept this long after its last use.
const KEPT_UNUSED: Duration = Duration::from_secs(7 * 24 * 3600);

/// Lists where private directories can be kept, best first. A `TMPDIR` in the project would litter it.
fn bases(tmpdir: Option<String>, workspace: &Path) -> impl Iterator<Item = PathBuf> {
    let given = tmpdir
        .filter(|path| Path::new(path).is_absolute())
        .map(real);
    let given = given.filter(|path| !path.starts_with(workspace) && path.is_dir());
    given
        .into_iter()
        .chain(os::temporary_directories().into_iter().map(real))
}

/// Creates the workspace's directory for one purpose, which is the same in every call.
pub fn private_directory(
    purpose: &str,
    tmpdir: Option<String>,
    workspace: &Path,
) -> Option<PathBuf> {
    candidates(purpose, tmpdir, workspace).find(|path| os::claim_private_dir(path).is_ok())
}

/// Chooses the jobs' temporary directory, without creating it. One with room for sockets is best.
pub fn for_jobs(around: &Surroundings<'_>) -> Option<PathBuf> {
    let short = usable(around).find(|path| path.as_os_str().len() <= LONGEST_FOR_JOBS);
    short.or_else(|| usable(around).next())
}

/// Tells whether the jobs' temporary directory would be in `base`, if length did not matter.
pub fn is_first_choice(base: &Path, around: &Surroundings<'_>) -> bool {
    (usable(around).next()).is_some_and(|path| path.parent() == Some(base))
}

fn usable(around: &Surroundings<'_>) -> impl Iterator<Item = PathBuf> {
    // The last process that used the directory may remove it between the two looks.
    let is_free = |path: &Path| can_create(path) || os::is_own_dir(path) || can_create(path);
    candidates("", (around.variable)("TMPDIR"), around.workspace)
        .filter(move |path| around.may_use(path) && is_free(path))
}

fn candidates(
    purpose: &str,
    tmpdir: Option<String>,
    workspace: &Path,
) -> impl Iterator<Item = PathBuf> {
    let key = Sha256::new()
        .chain_update(os::user_id().to_le_bytes())
        .chain_update(workspace.as_os_str().as_encoded_bytes())
        .finalize();
    // Short, because a socket's whole path has about 100 bytes.
    let key = hex::encode(&key[..KEY_BYTES]);
    let name = format!("{PREFIX}{purpose}{key}");
    bases(tmpdir, workspace).flat_map(move |base| {
        let name = name.clone();
        (0..NAMES_TRIED).map(move |attempt| base.join(format!("{name}{attempt}")))
    })
}

/// One process's use of the jobs' temporary directory, as a shared lock on it. The last process to
/// let go removes the directory if it is empty.
#[derive(Debug, Default)]
pub struct TempLock(Mutex<Option<(PathBuf, File)>>);

impl TempLock {
    /// Makes sure that the directory is there and ours, and keeps others from removing it.
    pub fn claim(&self, path: &Path) -> bool {
        let mut held = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        // The last holder may be removing it just now. Without locks, nobody removes it.
        for _ in 0..LOCK_ATTEMPTS {
            if os::claim_private_dir(path).is_err() {
                return false;
            }
            if held.as_ref().is_some_and(|(_, open)| is_at(open, path)) {
                break;
            }
            match File::open(path).map(|open| (open.try_lock_shared(), open)) {
                Ok((Ok(()), open)) => *held = Some((path.to_owned(), open)),
                Ok((Err(fs::TryLockError::WouldBlock), _)) => std::thread::sleep(LOCK_PAUSE),
                Err(error) if error.kind() == std::io::ErrorKind::NotFound => {}
                _ => break,
            }
        }
        true
    }

    pub fn release(&self) {
        let held = self.0.lock().unwrap_or_else(PoisonError::into_inner).take();
        if let Some((path, open)) = &held
            && open.unlock().is_ok()
            && open.try_lock().is_ok()
            && is_at(open, path)
            && fs::remove_dir(path).is_err()
        {
            let _ = open.set_modified(SystemTime::now());
        }
    }
}

impl Drop for TempLock {
    fn drop(&mut self) {
        self.release();
    }
}

fn is_at(open: &File, path: &Path) -> bool {
    let identity = |file: std::io::Result<fs::Metadata>| {
        file.ok().map(|file| os::FileStamp::of(&file).identity())
    };
    identity(open.metadata()).is_some_and(|it| Some(it) == identity(path.symlink_metadata()))
}

/// Deletes this user's temporary directories for jobs, in `base`, that have long been out of use.
pub fn sweep(base: &Path) {
    let is_named_so = |name: &str| {
        let key = name.strip_prefix(PREFIX).unwrap_or_default();
        key.len() == 2 * KEY_BYTES + 1 && key.bytes().all(|byte| byte.is_ascii_hexdigit())
    };
    for entry in fs::read_dir(base).into_iter().flatten().flatten() {
        let unused_for = || entry.metadata().ok()?.modified().ok()?.elapsed().ok();
        let path = entry.path();
        if entry.file_name().to_str().is_some_and(is_named_so)
            && unused_for().is_some_and(|time| time > KEPT_UNUSED)
            && os::claim_private_dir(&path).is_ok()
            && let Ok(open) = File::open(&path)
            && open.try_lock().is_ok()
        {
            let _ = fs::remove_dir_all(path);
        }
    }
}
