//! Local connections, as named pipes that only this user can open.
//!
//! A pipe has no place among files, so a listener's path is a file that holds the pipe's name.

use std::cell::RefCell;
use std::fs::{self, File};
use std::io::{self, Read};
use std::os::windows::fs::OpenOptionsExt;
use std::os::windows::io::{AsHandle, OwnedHandle};
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use windows_sys::Win32::Foundation::{ERROR_BROKEN_PIPE, ERROR_PIPE_BUSY};
use windows_sys::Win32::Storage::FileSystem::{
    FILE_FLAG_FIRST_PIPE_INSTANCE, FILE_FLAG_OVERLAPPED, PIPE_ACCESS_DUPLEX,
    SECURITY_IDENTIFICATION,
};
use windows_sys::Win32::System::Pipes::{
    CreateNamedPipeW, PIPE_REJECT_REMOTE_CLIENTS, PIPE_UNLIMITED_INSTANCES, WaitNamedPipeW,
};

use super::overlapped::{BUFFER_BYTES, Operation};
use super::security::{self, Private};
use super::{Descriptor, Pollable, has_code, owned, wide};

/// A listener may take this long to get round to us.
const BUSY_LIMIT: Duration = Duration::from_secs(10);

/// Neither reading nor writing ever blocks.
pub struct Stream {
    reading: Operation,
    writing: Operation,
    pipe: Arc<OwnedHandle>,
}

impl Stream {
    /// `pipe` was opened for overlapped use.
    pub(super) fn new(pipe: impl Into<Arc<OwnedHandle>>) -> io::Result<Self> {
        Ok(Self {
            reading: Operation::new()?,
            writing: Operation::new()?,
            pipe: pipe.into(),
        })
    }

    /// Makes our end, and the end for another process, which is opened with `flags`.
    pub(super) fn pair(flags: u32) -> io::Result<(Self, OwnedHandle)> {
        let key = new_key()?;
        let ours = create(&key, FILE_FLAG_FIRST_PIPE_INSTANCE)?;
        Ok((Self::new(ours)?, open(&key, flags)?))
    }

    pub fn set_nonblocking(&self, is_nonblocking: bool) -> io::Result<()> {
        match is_nonblocking {
            true => Ok(()),
            false => Err(io::ErrorKind::Unsupported.into()),
        }
    }
}

impl Read for Stream {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match self.reading.read(&self.pipe, buffer) {
            Err(error) if has_code(&error, ERROR_BROKEN_PIPE) => Ok(0),
            result => result,
        }
    }
}

impl Pollable for Stream {
    fn as_fd(&self) -> Descriptor<'_> {
        Descriptor {
            to_read: self.reading.event.as_handle(),
            to_write: self.writing.event.as_handle(),
        }
    }
}

/// After `WouldBlock`, the next call must start with the same bytes.
pub fn send(stream: &Stream, bytes: &[u8]) -> io::Result<usize> {
    stream.writing.write(&stream.pipe, bytes)
}

pub struct Listener {
    key: String,
    accepting: Operation,
    /// The next client gets this instance of the pipe.
    next: RefCell<Arc<OwnedHandle>>,
}

impl Listener {
    pub fn accept(&self) -> io::Result<(Stream, ())> {
        match self.accepting.accept(&self.next.borrow()) {
            Err(error) if error.kind() == io::ErrorKind::WouldBlock => return Err(error),
            // A client that has left already may have sent an order. Reading tells.
            _ => {}
        }
        let taken = self.next.replace(create(&self.key, 0)?.into());
        Ok((Stream::new(taken)?, ()))
    }
}

impl Pollable for Listener {
    fn as_fd(&self) -> Descriptor<'_> {
        Descriptor::of(&self.accepting.event)
    }
}

pub fn listen(path: &Path) -> io::Result<Listener> {
    let key = new_key()?;
    let first = create(&key, FILE_FLAG_FIRST_PIPE_INSTANCE)?;
    fs::write(path, &key)?;
    Ok(Listener {
        key,
        accepting: Operation::new()?,
        next: RefCell::new(first.into()),
    })
}

pub fn connect(path: &Path) -> io::Result<Stream> {
    let key = fs::read_to_string(path)?;
    if !key.bytes().all(|byte| byte.is_ascii_hexdigit()) {
        return Err(io::ErrorKind::ConnectionRefused.into());
    }
    let deadline = Instant::now() + BUSY_LIMIT;
    let pipe = loop {
        match open(&key, FILE_FLAG_OVERLAPPED) {
            Err(error) if has_code(&error, ERROR_PIPE_BUSY) && Instant::now() < deadline => {
                let name = wide(name(&key))?;
                // SAFETY: the name ends with a NUL.
                unsafe { WaitNamedPipeW(name.as_ptr(), 250) };
            }
            opened => break opened?,
        }
    };
    // Anyone can take the name of a pipe whose listener has died.
    match security::is_ours(pipe.as_handle()) {
        Ok(true) => Stream::new(pipe),
        _ => Err(io::ErrorKind::ConnectionRefused.into()),
    }
}

fn new_key() -> io::Result<String> {
    let random = getrandom::u64().map_err(io::Error::other)?;
    Ok(format!("{random:016x}"))
}

fn name(key: &str) -> String {
    format!(r"\\.\pipe\oarlock-{key}")
}

fn create(key: &str, flags: u32) -> io::Result<OwnedHandle> {
    let (name, private) = (wide(name(key))?, Private::new()?);
    // SAFETY: the name ends with a NUL, both outlive the call, and the new handle is ours.
    unsafe {
        owned(CreateNamedPipeW(
            name.as_ptr(),
            PIPE_ACCESS_DUPLEX | FILE_FLAG_OVERLAPPED | flags,
            PIPE_REJECT_REMOTE_CLIENTS,
            PIPE_UNLIMITED_INSTANCES,
            BUFFER_BYTES as u32,
            BUFFER_BYTES as u32,
            0,
            &private.0,
        ))
    }
}

fn open(key: &str, flags: u32) -> io::Result<OwnedHandle> {
    let mut options = File::options();
    options.read(true).write(true).custom_flags(flags);
    // The listener may learn who we are, but not act as us.
    options.security_qos_flags(SECURITY_IDENTIFICATION);
    options.open(name(key)).map(OwnedHandle::from)
}
