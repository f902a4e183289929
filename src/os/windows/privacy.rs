//! Keeping what this process knows from the commands that run beside it.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io;
use std::os::windows::ffi::OsStringExt;
use std::os::windows::io::AsRawHandle;
use std::path::{Component, Path, PathBuf};

use windows_sys::Win32::Storage::FileSystem::GetFinalPathNameByHandleW;

use super::files::open_unfollowed;

/// Removes the variables whose name and value `is_secret` accepts.
pub fn erase_variables(is_secret: impl Fn(&str, &str) -> bool) {
    for (name, value) in std::env::vars_os() {
        if is_secret(&name.to_string_lossy(), &value.to_string_lossy()) {
            // SAFETY: on Windows the environment has a lock of its own.
            unsafe { std::env::remove_var(name) };
        }
    }
}

/// Windows lets a process's owner grant itself any access, so there is nothing to forbid.
pub fn forbid_inspection() {}

/// Opens a path below `root`, unless a link made since a check has led it elsewhere.
pub fn open_below(root: &Path, path: &Path) -> io::Result<File> {
    let mut expected = location(&open_unfollowed(root)?)?;
    for component in path.components() {
        match component {
            Component::Normal(name) => expected.push(name),
            _ => return Err(io::ErrorKind::InvalidInput.into()),
        }
    }
    let file = open_unfollowed(&expected)?;
    match location(&file)? == expected && !file.metadata()?.is_symlink() {
        true => Ok(file),
        false => Err(io::ErrorKind::InvalidInput.into()),
    }
}

/// Lists the names in an open directory, each with whether it is a directory itself.
pub fn entries(directory: &File) -> io::Result<Vec<(OsString, bool)>> {
    let describe = |entry: fs::DirEntry| Ok((entry.file_name(), entry.file_type()?.is_dir()));
    let entries = fs::read_dir(location(directory)?)?;
    entries.map(|entry| describe(entry?)).collect()
}

/// Finds the real path of an open file.
fn location(file: &File) -> io::Result<PathBuf> {
    let mut path = vec![0; 32_768];
    let (handle, room) = (file.as_raw_handle(), path.len() as u32);
    // SAFETY: the buffer has that room.
    let length = unsafe { GetFinalPathNameByHandleW(handle, path.as_mut_ptr(), room, 0) };
    match path.get(..length as usize) {
        None | Some([]) => Err(io::Error::last_os_error()),
        Some(path) => Ok(OsString::from_wide(path).into()),
    }
}
