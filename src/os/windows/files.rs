//! Files, their locks and who may open them.

use std::fs::{File, Metadata, OpenOptions};
use std::io::{self, Write};
use std::os::windows::fs::{MetadataExt, OpenOptionsExt};
use std::os::windows::io::{AsHandle, AsRawHandle};
use std::path::{Component, Path, PathBuf, Prefix};
use std::time::SystemTime;

use windows_sys::Win32::Storage::FileSystem::{
    CreateDirectoryW, FILE_FLAG_BACKUP_SEMANTICS, FILE_FLAG_OPEN_REPARSE_POINT,
    LOCKFILE_EXCLUSIVE_LOCK, LockFileEx,
};
use windows_sys::Win32::System::IO::OVERLAPPED;

use super::security::{self, Private};
use super::{checked, wide};
use crate::os::RealPath;

/// Creates a directory and its parents, for this user alone.
pub fn create_private_dir(path: &Path) -> io::Result<()> {
    if path.as_os_str().is_empty() || path.is_dir() {
        return Ok(());
    }
    path.parent().map(create_private_dir).transpose()?;
    let (name, private) = (wide(path)?, Private::new()?);
    // SAFETY: the name ends with a NUL, and both outlive the call.
    match checked(unsafe { CreateDirectoryW(name.as_ptr(), &private.0) }) {
        Err(_) if path.is_dir() => Ok(()),
        created => created,
    }
}

/// Makes sure that `path` is this user's own directory, and no link.
pub fn claim_private_dir(path: &Path) -> io::Result<()> {
    create_private_dir(path)?;
    let directory = open_unfollowed(path)?;
    match directory.metadata()?.is_dir() && security::is_ours(directory.as_handle())? {
        true => Ok(()),
        false => Err(io::ErrorKind::AlreadyExists.into()),
    }
}

/// Returns whether `path` is a directory of this user's, and no link.
pub fn is_own_dir(path: &Path) -> bool {
    open_unfollowed(path).is_ok_and(|directory| {
        directory.metadata().is_ok_and(|found| found.is_dir())
            && security::is_ours(directory.as_handle()).unwrap_or(false)
    })
}

/// Opens a file, a directory or a link itself.
pub(super) fn open_unfollowed(path: &Path) -> io::Result<File> {
    let flags = FILE_FLAG_BACKUP_SEMANTICS | FILE_FLAG_OPEN_REPARSE_POINT;
    File::options().read(true).custom_flags(flags).open(path)
}

/// Options that create a missing file, which is as private as its directory.
pub fn private_file() -> OpenOptions {
    let mut options = File::options();
    // A handle that can only append cannot lock.
    options.create(true).read(true);
    options
}

/// Waits for a lock that lasts until the file is closed. Windows keeps everyone else from locked
/// bytes, so it is on one that no file reaches.
pub fn lock(file: &File) -> io::Result<()> {
    let mut place = OVERLAPPED::default();
    place.Anonymous.Anonymous.OffsetHigh = 1 << 30;
    let handle = file.as_raw_handle();
    // SAFETY: the file is not overlapped, so the call is done with `place` when it returns.
    checked(unsafe { LockFileEx(handle, LOCKFILE_EXCLUSIVE_LOCK, 0, 1, 0, &mut place) })
}

/// Opens the file to [`lock`] for a directory, which cannot be locked itself.
pub fn directory_lock(directory: &Path) -> io::Result<File> {
    private_file().write(true).open(directory.join(".lock"))
}

/// Windows sets no limit on the size of a process's files.
pub fn append_within_limit(mut file: &File, bytes: &[u8]) -> io::Result<()> {
    file.write_all(bytes)
}

pub fn survive_file_size_limit() {}

/// A new file takes its access list from its directory.
pub(in crate::os) fn keep_owner(_new: &File, _old: &Metadata) {}

/// Opens a file to read, and never waits on a pipe or a device.
pub fn open_regular(path: &Path) -> io::Result<File> {
    match path.metadata()?.is_file() {
        true => File::open(path),
        false => Err(io::ErrorKind::InvalidInput.into()),
    }
}

pub fn is_writable(path: &Path) -> bool {
    path.metadata().is_ok_and(|it| !it.permissions().readonly())
}

pub fn is_readable(path: &Path) -> bool {
    open_unfollowed(path).is_ok()
}

/// No sandbox stands between a command and a socket, so none needs telling from a file.
pub fn is_socket(_: std::fs::FileType) -> bool {
    false
}

/// Names the same place in the letter case and long names that it has on disk, as far as it exists.
pub fn as_stored(path: PathBuf) -> PathBuf {
    // Looking at a share would sign in to its server.
    let is_local = matches!(path.components().next(), Some(Component::Prefix(prefix))
        if matches!(prefix.kind(), Prefix::Disk(_) | Prefix::VerbatimDisk(_)));
    let respelled = path.ancestors().filter(|_| is_local).find_map(|above| {
        let mut real = above.real_path().ok()?;
        real.extend(path.strip_prefix(above).ok()?);
        Some(real)
    });
    respelled.unwrap_or(path)
}

pub fn temporary_directories() -> Vec<PathBuf> {
    vec![as_stored(std::env::temp_dir())]
}

/// Says where Windows keeps what an XDG variable is for.
pub fn base_directory(variable: &str) -> Option<PathBuf> {
    let own = match variable {
        "XDG_CONFIG_HOME" => "APPDATA",
        _ => "LOCALAPPDATA",
    };
    std::env::var_os(own).map(PathBuf::from)
}

/// A console needs the standard library's conversion of text, so each write is flushed instead.
pub fn unbuffered_output() -> impl io::Write {
    struct Output;
    impl io::Write for Output {
        fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
            io::stdout().write_all(bytes)?;
            self.flush().map(|()| bytes.len())
        }

        fn flush(&mut self) -> io::Result<()> {
            io::stdout().flush()
        }
    }
    Output
}

/// Differs after a change to a file, unless its time of writing is set back.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FileStamp {
    created: u64,
    pub changed: (i64, i64),
    pub bytes: u64,
}

impl FileStamp {
    /// Keeps only the part of the stamp that says which file it is.
    pub fn identity(self) -> Self {
        Self {
            changed: (0, 0),
            bytes: 0,
            ..self
        }
    }

    pub fn of(file: &Metadata) -> Self {
        let written = file.modified().unwrap_or(SystemTime::UNIX_EPOCH);
        let age = written.duration_since(SystemTime::UNIX_EPOCH);
        let age = age.unwrap_or_default();
        Self {
            created: file.creation_time(),
            changed: (age.as_secs().cast_signed(), age.subsec_nanos().into()),
            bytes: file.len(),
        }
    }
}
