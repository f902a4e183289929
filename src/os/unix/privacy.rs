//! Keeping what this process knows from the commands that run beside it.

use std::ffi::{CStr, c_char};
use std::fs::File;
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::path::{Component, Path};

use rustix::fs::{AtFlags, Dir, FileType, Mode, OFlags, openat, statat};

unsafe extern "C" {
    static mut environ: *mut *mut c_char;
}

/// Removes the variables whose name and value `is_secret` accepts, and overwrites their text, which
/// the kernel would otherwise go on showing to other processes. The calling process must have only
/// one thread.
pub fn erase_variables(is_secret: impl Fn(&str, &str) -> bool) {
    // SAFETY: with one thread nothing else reads the environment. It is a writable list of writable
    // C strings that a null pointer ends, and the list only gets shorter.
    unsafe {
        let (mut next, mut kept) = (environ, environ);
        while !next.is_null() && !(*next).is_null() {
            let entry = CStr::from_ptr(*next);
            let (length, text) = (entry.count_bytes(), entry.to_string_lossy().into_owned());
            if text
                .split_once('=')
                .is_some_and(|(name, value)| is_secret(name, value))
            {
                (*next).write_bytes(0, length);
            } else {
                *kept = *next;
                kept = kept.add(1);
            }
            next = next.add(1);
        }
        if !kept.is_null() {
            *kept = std::ptr::null_mut();
        }
    }
}

/// Stops the user's other processes from reading our memory. Root still can.
pub fn forbid_inspection() {
    // Only a bad argument makes it fail.
    #[cfg(target_os = "linux")]
    let _ = rustix::process::set_dumpable_behavior(rustix::process::DumpableBehavior::NotDumpable);
}

/// Drops what was typed before a question was shown, which therefore does not answer it.
pub fn discard_typed(keyboard: &File) {
    let _ = rustix::termios::tcflush(keyboard, rustix::termios::QueueSelector::IFlush);
}

/// Opens a path below `root` and follows no symlink, so one made since a check leads nowhere.
pub fn open_below(root: &Path, path: &Path) -> io::Result<File> {
    let flags = OFlags::NOFOLLOW | OFlags::NONBLOCK | OFlags::NOCTTY | OFlags::CLOEXEC;
    path.components()
        .try_fold(File::open(root)?, |parent, component| match component {
            Component::Normal(name) => Ok(openat(parent, name, flags, Mode::empty())?.into()),
            _ => Err(io::ErrorKind::InvalidInput.into()),
        })
}

/// Lists the names in an open directory, each with whether it is a directory itself.
pub fn entries(directory: &File) -> io::Result<Vec<(std::ffi::OsString, bool)>> {
    let mut entries = Vec::new();
    for entry in Dir::read_from(directory)? {
        let entry = entry?;
        let name = std::ffi::OsStr::from_bytes(entry.file_name().to_bytes());
        if name != "." && name != ".." {
            let is_directory = statat(directory, name, AtFlags::SYMLINK_NOFOLLOW)
                .is_ok_and(|it| FileType::from_raw_mode(it.st_mode) == FileType::Directory);
            entries.push((name.to_owned(), is_directory));
        }
    }
    Ok(entries)
}
