//! An open directory that was reached without following a link. A job that swaps a directory for a
//! link cannot turn what is done through it to another place.

use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io;
use std::os::fd::OwnedFd;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Component, Path};

use rustix::fs::{self, AtFlags, CWD, Gid, Mode, OFlags, Uid};
use rustix::io::Errno;

/// This opens a directory that may only be passed through.
#[cfg(target_os = "linux")]
const PASS: OFlags = OFlags::PATH;
#[cfg(not(target_os = "linux"))]
const PASS: OFlags = OFlags::RDONLY;
const EXACTLY: OFlags = OFlags::NOFOLLOW.union(OFlags::CLOEXEC);

pub struct Folder(OwnedFd);

impl Folder {
    /// Opens a real, absolute path. With `creates`, it makes the directories that are missing.
    pub fn open(path: &Path, creates: bool) -> io::Result<Self> {
        let flags = PASS | EXACTLY | OFlags::DIRECTORY;
        let mut folder = fs::openat(CWD, "/", flags, Mode::empty())?;
        for component in path.components().skip(1) {
            let Component::Normal(name) = component else {
                return Err(io::ErrorKind::InvalidInput.into());
            };
            let open = || fs::openat(&folder, name, flags, Mode::empty());
            folder = match open() {
                Err(Errno::NOENT) if creates => {
                    fs::mkdirat(&folder, name, mode(0o755)).and_then(|()| open())
                }
                Err(Errno::LOOP) => Err(Errno::NOTDIR),
                opened => opened,
            }?;
        }
        Ok(Self(folder))
    }

    /// Opens a file to read, and never waits on a pipe.
    pub fn open_file(&self, name: &OsStr) -> io::Result<File> {
        let flags = EXACTLY | OFlags::NONBLOCK | OFlags::NOCTTY;
        Ok(fs::openat(&self.0, name, flags, Mode::empty())?.into())
    }

    pub fn read_link(&self, name: &OsStr) -> io::Result<Vec<u8>> {
        Ok(fs::readlinkat(&self.0, name, Vec::new())?.into_bytes())
    }

    pub fn create_file(&self, name: &OsStr) -> io::Result<File> {
        let flags = EXACTLY | OFlags::WRONLY | OFlags::CREATE | OFlags::EXCL;
        Ok(fs::openat(&self.0, name, flags, mode(0o600))?.into())
    }

    pub fn create_link(&self, name: &OsStr, target: &[u8], owner: (u32, u32)) -> io::Result<()> {
        fs::symlinkat(OsStr::from_bytes(target), &self.0, name)?;
        let (user, group) = ids(owner);
        let _ = fs::chownat(&self.0, name, user, group, AtFlags::SYMLINK_NOFOLLOW);
        Ok(())
    }

    pub fn create_directory(&self, name: &OsStr) -> io::Result<()> {
        Ok(fs::mkdirat(&self.0, name, Mode::RWXU)?)
    }

    pub fn set_directory_mode(&self, name: &OsStr, bits: u32, owner: (u32, u32)) -> io::Result<()> {
        match fs::openat(&self.0, name, EXACTLY | OFlags::DIRECTORY, Mode::empty()) {
            // Its owner may change the mode of a directory that it cannot open.
            Err(Errno::ACCESS) => Ok(fs::chmodat(&self.0, name, mode(bits), AtFlags::empty())?),
            opened => set_mode(&opened?.into(), bits, owner),
        }
    }

    pub fn rename(&self, from: &OsStr, to: &OsStr) -> io::Result<()> {
        Ok(fs::renameat(&self.0, from, &self.0, to)?)
    }

    /// Removes a file or a link, or a directory that is empty.
    pub fn remove(&self, name: &OsStr, is_directory: bool) -> io::Result<()> {
        let flags = if is_directory {
            AtFlags::REMOVEDIR
        } else {
            AtFlags::empty()
        };
        Ok(fs::unlinkat(&self.0, name, flags)?)
    }
}

/// Only root can give a file away, so a refusal of the owner is no failure.
pub fn set_mode(file: &File, bits: u32, owner: (u32, u32)) -> io::Result<()> {
    let (user, group) = ids(owner);
    let _ = fs::fchown(file, user, group);
    Ok(fs::fchmod(file, mode(bits))?)
}

fn ids((user, group): (u32, u32)) -> (Option<Uid>, Option<Gid>) {
    let valid = |id: u32| Some(id).filter(|&id| id != u32::MAX);
    (
        valid(user).map(Uid::from_raw),
        valid(group).map(Gid::from_raw),
    )
}

fn mode(bits: u32) -> Mode {
    Mode::from_raw_mode(bits as fs::RawMode)
}

/// Reverses `as_encoded_bytes` for a name that this system gave.
pub fn name_from_bytes(bytes: Vec<u8>) -> OsString {
    OsString::from_vec(bytes)
}

/// Gives the bytes that are free on the disk that holds `path`, and its size.
pub fn disk_room(path: &Path) -> Option<(u64, u64)> {
    let disk = fs::statvfs(path).ok().filter(|disk| disk.f_blocks > 0)?;
    Some((
        disk.f_bavail.saturating_mul(disk.f_frsize),
        disk.f_blocks.saturating_mul(disk.f_frsize),
    ))
}
