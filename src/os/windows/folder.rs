//! A directory that was reached without following a link. Windows has no sandbox to get round, so
//! that is checked once, by path.

use std::ffi::{OsStr, OsString};
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

pub struct Folder(PathBuf);

impl Folder {
    /// Opens a real, absolute path. With `creates`, it makes the directories that are missing.
    pub fn open(path: &Path, creates: bool) -> io::Result<Self> {
        if path.ancestors().any(Path::is_symlink) {
            return Err(io::ErrorKind::NotADirectory.into());
        }
        if creates {
            fs::create_dir_all(path)?;
        }
        match path.metadata()?.is_dir() {
            true => Ok(Self(path.to_owned())),
            false => Err(io::ErrorKind::NotADirectory.into()),
        }
    }

    pub fn open_file(&self, name: &OsStr) -> io::Result<File> {
        super::files::open_unfollowed(&self.0.join(name))
    }

    pub fn read_link(&self, name: &OsStr) -> io::Result<Vec<u8>> {
        Ok(self
            .0
            .join(name)
            .read_link()?
            .into_os_string()
            .into_encoded_bytes())
    }

    pub fn create_file(&self, name: &OsStr) -> io::Result<File> {
        File::create_new(self.0.join(name))
    }

    pub fn create_link(&self, name: &OsStr, target: &[u8], _owner: (u32, u32)) -> io::Result<()> {
        let (target, link) = (name_from_bytes(target.to_vec()), self.0.join(name));
        match self.0.join(&target).is_dir() {
            true => std::os::windows::fs::symlink_dir(target, link),
            false => std::os::windows::fs::symlink_file(target, link),
        }
    }

    pub fn create_directory(&self, name: &OsStr) -> io::Result<()> {
        fs::create_dir(self.0.join(name))
    }

    /// A directory has no mode here.
    pub fn set_directory_mode(
        &self,
        _name: &OsStr,
        _bits: u32,
        _owner: (u32, u32),
    ) -> io::Result<()> {
        Ok(())
    }

    pub fn rename(&self, from: &OsStr, to: &OsStr) -> io::Result<()> {
        fs::rename(self.0.join(from), self.0.join(to))
    }

    /// Removes a file or a link, or a directory that is empty.
    pub fn remove(&self, name: &OsStr, is_directory: bool) -> io::Result<()> {
        match is_directory {
            true => fs::remove_dir(self.0.join(name)),
            false => fs::remove_file(self.0.join(name)),
        }
    }
}

pub fn set_mode(file: &File, bits: u32, _owner: (u32, u32)) -> io::Result<()> {
    let mut permissions = file.metadata()?.permissions();
    permissions.set_readonly(bits & 0o200 == 0);
    file.set_permissions(permissions)
}

/// A name that is not Unicode cannot be given back exactly.
pub fn name_from_bytes(bytes: Vec<u8>) -> OsString {
    String::from_utf8_lossy(&bytes).into_owned().into()
}

/// A full disk shows here only when a write fails.
pub fn disk_room(_path: &Path) -> Option<(u64, u64)> {
    None
}
