//! What a command's standard streams are connected to: pipes, a file, or nothing.

use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::os::windows::fs::OpenOptionsExt;
use std::os::windows::io::{AsHandle, AsRawHandle, OwnedHandle};

use windows_sys::Win32::Storage::FileSystem::{
    FILE_ATTRIBUTE_TEMPORARY, FILE_FLAG_DELETE_ON_CLOSE, FILE_TYPE_DISK, FILE_TYPE_PIPE,
    GetFileType,
};

use super::{Descriptor, Pollable, Stream};

/// A command's end of a stream.
pub struct End(OwnedHandle);

impl End {
    pub fn try_clone(&self) -> io::Result<Self> {
        self.0.try_clone().map(Self)
    }
}

impl From<End> for File {
    fn from(end: End) -> Self {
        end.0.into()
    }
}

impl Pollable for End {
    fn as_fd(&self) -> Descriptor<'_> {
        Descriptor::of(&self.0)
    }
}

/// Our end of a command's output. Reading it never blocks.
pub struct Source(Stream);

impl Source {
    /// Reads what is there, which may be nothing. `None` means that no writer is left.
    pub fn read<'a>(&mut self, buffer: &'a mut [u8]) -> Option<&'a [u8]> {
        match self.0.read(buffer) {
            Err(error) if error.kind() == io::ErrorKind::WouldBlock => Some(&[]),
            Ok(0) | Err(_) => None,
            Ok(count) => Some(&buffer[..count]),
        }
    }
}

impl Pollable for Source {
    fn as_fd(&self) -> Descriptor<'_> {
        self.0.as_fd()
    }
}

/// Makes a pipe, and gives our end and the command's.
pub fn pipe() -> io::Result<(Source, End)> {
    let (ours, theirs) = Stream::pair(0)?;
    Ok((Source(ours), End(theirs)))
}

pub use pipe as report_pipe;

pub fn null_input() -> io::Result<End> {
    let null = File::options().read(true).write(true).open(r"\\.\NUL")?;
    Ok(End(null.into()))
}

pub fn own_input() -> io::Result<End> {
    io::stdin().as_handle().try_clone_to_owned().map(End)
}

/// Returns whether standard input has nothing to pass on. A console is of no use to a job, which
/// has its supervisor's.
pub fn has_null_input() -> bool {
    // SAFETY: any value is safe to ask about.
    let kind = unsafe { GetFileType(io::stdin().as_raw_handle()) };
    !matches!(kind, FILE_TYPE_DISK | FILE_TYPE_PIPE)
}

/// Makes a file that holds `text`, to be read from its start. Nobody else can open it, and it goes
/// with its last handle.
pub fn text_file(text: &[u8]) -> io::Result<End> {
    let path = std::env::temp_dir().join(format!("oarlock-{:016x}", fastrand::u64(..)));
    let mut options = File::options();
    options.read(true).write(true).create_new(true);
    options.share_mode(0).attributes(FILE_ATTRIBUTE_TEMPORARY);
    let mut file = options.custom_flags(FILE_FLAG_DELETE_ON_CLOSE).open(path)?;
    file.write_all(text)?;
    file.rewind()?;
    Ok(End(file.into()))
}

/// Windows gives a job no terminal. A pseudo-console gives a redrawn screen rather than what the
/// command wrote, of which no faithful view can be made.
pub enum Terminal {}

impl Terminal {
    pub fn open(_: Option<&super::ReadySandbox>) -> io::Result<(Self, Source, End)> {
        Err(io::Error::new(
            io::ErrorKind::Unsupported,
            "`pty` is not available on Windows. Leave it out, and give any input as `stdin`",
        ))
    }

    pub fn type_in(&self, _keys: &[u8]) -> usize {
        match *self {}
    }

    pub fn modes(&self) -> crate::os::TerminalModes {
        match *self {}
    }
}

impl Pollable for Terminal {
    fn as_fd(&self) -> Descriptor<'_> {
        match *self {}
    }
}
