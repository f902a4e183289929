//! What Linux has without a name: the running program, and files in memory.

use std::ffi::{CStr, OsStr, c_int};
use std::fs::{self, File};
use std::io;
use std::os::fd::OwnedFd;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{FileExt, MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::time::Duration;

use crate::os::{claim_private_dir, private_file};

/// A copy of the program is kept this long. One that is still in use is made again.
const COPY_LIFETIME: Duration = Duration::from_secs(7 * 86_400);

struct Program {
    path: PathBuf,
    file: File,
    version: String,
}

/// Finds the temporary and cache directories that the system keeps for this user, under
/// `/var/folders`.
pub fn user_directories() -> [Option<PathBuf>; 2] {
    [
        libc::_CS_DARWIN_USER_TEMP_DIR,
        libc::_CS_DARWIN_USER_CACHE_DIR,
    ]
    .map(user_directory)
}

fn user_directory(name: c_int) -> Option<PathBuf> {
    let mut bytes = [0_u8; libc::PATH_MAX as usize];
    // SAFETY: it writes at most the length given.
    let length = unsafe { libc::confstr(name, bytes.as_mut_ptr().cast(), bytes.len()) };
    let path = CStr::from_bytes_until_nul(bytes.get(..length)?).ok()?;
    Some(OsStr::from_bytes(path.to_bytes()).into())
}

/// Gives a directory that no job can write.
fn own_directory() -> io::Result<PathBuf> {
    let [_, caches] = user_directories();
    let directory = caches.ok_or(io::ErrorKind::NotFound)?.join("oarlock");
    claim_private_dir(&directory)?;
    directory.canonicalize()
}

fn create_in(directory: &Path, mode: u32) -> io::Result<(File, PathBuf)> {
    let path = directory.join(format!(".oarlock-{:016x}", fastrand::u64(..)));
    let mut options = private_file();
    options.read(true).write(true).create_new(true).mode(mode);
    Ok((options.open(&path)?, path))
}

/// Makes a file without a name that holds `text`, to be read from its start.
pub fn text_file(text: &[u8]) -> io::Result<OwnedFd> {
    // Another sandbox around us leaves only the temporary directory.
    let (file, path) = own_directory()
        .and_then(|directory| create_in(&directory, 0o600))
        .or_else(|_| create_in(&std::env::temp_dir(), 0o600))?;
    fs::remove_file(path)?;
    file.write_all_at(text, 0)?;
    Ok(file.into())
}

/// Gives the program as it was at the first call. Once its file has been replaced, that is a copy.
pub fn own_executable() -> io::Result<PathBuf> {
    static PROGRAM: OnceLock<Program> = OnceLock::new();
    let program = match PROGRAM.get() {
        Some(program) => program,
        None => Program::open().map(|program| PROGRAM.get_or_init(|| program))?,
    };
    let is_same = |file: fs::Metadata| version(&file) == program.version;
    if program.path.metadata().is_ok_and(is_same) {
        return Ok(program.path.clone());
    }
    if !program.file.metadata().is_ok_and(is_same) {
        let advice = "oarlock's own file was overwritten while it ran. Start it again";
        return Err(io::Error::other(advice));
    }
    program.copy()
}

fn version(file: &fs::Metadata) -> String {
    let (seconds, nanoseconds) = (file.mtime(), file.mtime_nsec());
    format!("{}-{}-{seconds}-{nanoseconds}", file.dev(), file.ino())
}

impl Program {
    fn open() -> io::Result<Self> {
        let path = std::env::current_exe()?.canonicalize()?;
        let file = File::open(&path)?;
        let version = version(&file.metadata()?);
        Ok(Self {
            path,
            file,
            version,
        })
    }

    fn copy(&self) -> io::Result<PathBuf> {
        let directory = own_directory()?;
        let path = directory.join(&self.version);
        if path.exists() {
            return Ok(path);
        }
        for entry in directory.read_dir()?.flatten() {
            let written = entry.metadata().and_then(|file| file.modified());
            if written.is_ok_and(|it| it.elapsed().is_ok_and(|age| age > COPY_LIFETIME)) {
                let _ = fs::remove_file(entry.path());
            }
        }
        // By position, since other threads may be reading it too.
        let mut bytes = vec![0; self.file.metadata()?.len() as usize];
        self.file.read_exact_at(&mut bytes, 0)?;
        let (file, draft) = create_in(&directory, 0o700)?;
        let written = file.write_all_at(&bytes, 0);
        drop(file);
        written
            .and_then(|()| fs::rename(&draft, &path))
            .inspect_err(|_| drop(fs::remove_file(&draft)))?;
        Ok(path)
    }
}
