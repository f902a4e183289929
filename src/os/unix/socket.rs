//! Local sockets, at paths of any length.

use std::io::{self, IoSlice, IoSliceMut};
use std::mem::MaybeUninit;
use std::os::fd::{BorrowedFd, OwnedFd};
use std::path::Path;

use rustix::net::{
    self, RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, SendAncillaryBuffer,
    SendAncillaryMessage, SendFlags,
};

pub use std::os::unix::net::{UnixListener as Listener, UnixStream as Stream};

/// Every system takes a socket address of this length.
const ADDRESS_BYTES: usize = 100;

pub fn listen(path: &Path) -> io::Result<Listener> {
    let listener = by_short_path(path, |path| Listener::bind(path))?;
    listener.set_nonblocking(true)?;
    Ok(listener)
}

pub fn connect(path: &Path) -> io::Result<Stream> {
    by_short_path(path, |path| Stream::connect(path))
}

/// Writes with the call for files, since other sandboxes forbid `send` to cut off the network.
pub fn send(stream: &Stream, bytes: &[u8]) -> io::Result<usize> {
    Ok(rustix::io::write(stream, bytes)?)
}

/// Sends up to three descriptors, with one byte.
pub fn send_files(stream: &Stream, files: &[BorrowedFd<'_>]) -> io::Result<()> {
    let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(3))];
    let mut control = SendAncillaryBuffer::new(&mut space);
    control.push(SendAncillaryMessage::ScmRights(files));
    net::sendmsg(
        stream,
        &[IoSlice::new(&[0])],
        &mut control,
        SendFlags::empty(),
    )?;
    Ok(())
}

/// Takes what [`send_files`] sent. No child inherits them.
pub fn receive_files<const COUNT: usize>(stream: &Stream) -> io::Result<[OwnedFd; COUNT]> {
    let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(3))];
    let mut control = RecvAncillaryBuffer::new(&mut space);
    net::recvmsg(
        stream,
        &mut [IoSliceMut::new(&mut [0])],
        &mut control,
        RecvFlags::empty(),
    )?;
    let mut files = Vec::new();
    for message in control.drain() {
        if let RecvAncillaryMessage::ScmRights(received) = message {
            files.extend(received);
        }
    }
    for file in &files {
        rustix::io::fcntl_setfd(file, rustix::io::FdFlags::CLOEXEC)?;
    }
    files
        .try_into()
        .map_err(|_| io::ErrorKind::UnexpectedEof.into())
}

fn by_short_path<T>(path: &Path, open: impl FnOnce(&Path) -> io::Result<T>) -> io::Result<T> {
    match (path.parent(), path.file_name()) {
        (Some(directory), Some(name)) if path.as_os_str().len() > ADDRESS_BYTES => {
            crate::os::with_short_path(directory, |short| open(&short.join(name)))
        }
        _ => open(path),
    }
}
