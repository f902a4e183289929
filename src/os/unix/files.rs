//! Files and their permissions.

use std::fs::{DirBuilder, File, FileType, Metadata, OpenOptions};
use std::io::{self, Write};
use std::os::fd::AsFd;
use std::os::unix::fs::{DirBuilderExt, FileTypeExt, MetadataExt, OpenOptionsExt, fchown};
use std::path::{Path, PathBuf};

use rustix::fs::{Access, Mode, OFlags, access};
use rustix::process::{Resource, getrlimit};

/// Creates a directory and its parents, for this user alone.
pub fn create_private_dir(path: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(path)
}

/// Keeps a file open in the programs that we start.
pub fn let_children_inherit(file: &File) -> io::Result<()> {
    Ok(rustix::io::fcntl_setfd(file, rustix::io::FdFlags::empty())?)
}

/// Options that create a missing file for this user alone.
pub fn private_file() -> OpenOptions {
    let mut options = File::options();
    options.create(true).mode(0o600);
    options
}

/// Adds to the end of a file. Past `ulimit -f` it fails, where a plain write would end the process.
pub fn append_within_limit(mut file: &File, bytes: &[u8]) -> io::Result<()> {
    if let Some(limit) = getrlimit(Resource::Fsize).current
        && file.metadata()?.len() + bytes.len() as u64 > limit
    {
        return Err(io::ErrorKind::FileTooLarge.into());
    }
    file.write_all(bytes)
}

/// The standard library writes an unfinished last line apart, and a host that merges our two
/// streams can then put the status line before it.
pub fn unbuffered_output() -> impl Write {
    struct Output;
    impl Write for Output {
        fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
            Ok(rustix::io::write(io::stdout(), bytes)?)
        }

        fn flush(&mut self) -> io::Result<()> {
            Ok(())
        }
    }
    Output
}

pub type Keyboard = File;

/// Opens the input side of the terminal that standard error writes to.
pub fn keyboard() -> io::Result<Keyboard> {
    let screen = io::stderr();
    // This fails unless it is our controlling terminal, which is the one that /dev/tty names.
    match rustix::termios::tcgetpgrp(&screen) {
        Ok(_) => File::open("/dev/tty"),
        Err(_) => Ok(screen.as_fd().try_clone_to_owned()?.into()),
    }
}

/// Returns whether standard input is known to be the null device.
pub fn has_null_input() -> bool {
    let (input, null) = (
        rustix::fs::fstat(io::stdin()),
        rustix::fs::stat("/dev/null"),
    );
    matches!((input, null), (Ok(input), Ok(null)) if input.st_rdev == null.st_rdev && input.st_mode == null.st_mode)
}

pub fn is_executable(path: &Path) -> bool {
    access(path, Access::EXEC_OK).is_ok() && path.is_file()
}

pub fn user_id() -> u32 {
    rustix::process::geteuid().as_raw()
}

/// Makes sure that `path` is this user's own directory, closed to others, and no symlink.
pub fn claim_private_dir(path: &Path) -> io::Result<()> {
    let found = path.symlink_metadata().or_else(|_| {
        create_private_dir(path)?;
        path.symlink_metadata()
    })?;
    if !found.is_dir() || found.uid() != user_id() {
        return Err(io::ErrorKind::AlreadyExists.into());
    }
    if found.mode() & 0o777 != 0o700 {
        let flags = OFlags::DIRECTORY | OFlags::NOFOLLOW | OFlags::CLOEXEC;
        rustix::fs::fchmod(rustix::fs::open(path, flags, Mode::empty())?, Mode::RWXU)?;
    }
    Ok(())
}

/// Returns whether `path` is a directory of this user's, and no link.
pub fn is_own_dir(path: &Path) -> bool {
    (path.symlink_metadata()).is_ok_and(|found| found.is_dir() && found.uid() == user_id())
}

/// Opens a file to read, and never waits on a pipe or a device.
pub fn open_regular(path: &Path) -> io::Result<File> {
    if !path.metadata()?.is_file() {
        return Err(io::ErrorKind::InvalidInput.into());
    }
    File::options()
        .read(true)
        .custom_flags(libc::O_NONBLOCK | libc::O_NOCTTY)
        .open(path)
}

/// Differs after any change to a file. Unlike the time of writing, it cannot be set back.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FileStamp {
    identity: (u64, u64),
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
        Self {
            identity: (file.dev(), file.ino()),
            changed: (file.ctime(), file.ctime_nsec()),
            bytes: file.len(),
        }
    }
}

/// Returns whether this process may write it, as its mode and its file system have it.
pub fn is_writable(path: &Path) -> bool {
    rustix::fs::access(path, rustix::fs::Access::WRITE_OK).is_ok()
}

pub fn is_readable(path: &Path) -> bool {
    rustix::fs::access(path, rustix::fs::Access::READ_OK).is_ok()
}

pub fn is_socket(kind: FileType) -> bool {
    kind.is_socket()
}

/// Waits for a lock that lasts until the file is closed, and holds up only others who lock.
pub fn lock(file: &File) -> io::Result<()> {
    file.lock()
}

/// Opens the file to [`lock`] for a directory.
pub fn directory_lock(directory: &Path) -> io::Result<File> {
    File::open(directory)
}

/// Only root can give a file away, and only root would otherwise take it from its owner.
pub(in crate::os) fn keep_owner(new: &File, old: &Metadata) {
    let _ = fchown(new, Some(old.uid()), Some(old.gid()));
}

pub fn temporary_directories() -> Vec<PathBuf> {
    vec!["/tmp".into(), "/var/tmp".into()]
}

/// The system has no place of its own for what an XDG variable is for.
pub fn base_directory(_variable: &str) -> Option<PathBuf> {
    None
}
