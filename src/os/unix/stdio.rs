//! Standard input and output for an async server.
//!
//! Pipes and sockets, which are what agent hosts supply, are watched by the runtime itself. Files
//! cannot be watched, and a terminal's mode belongs to the user's shell too, so those two go through
//! the runtime's blocking threads.

use std::io;
use std::os::fd::{AsFd, BorrowedFd};

use rustix::fs::{FileType, OFlags};
use rustix::stdio::{stdin, stdout};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::UnixStream;
use tokio::net::unix::pipe;

pub(crate) type Reader = Box<dyn AsyncRead + Send + Unpin>;
pub(crate) type Writer = Box<dyn AsyncWrite + Send + Unpin>;

/// Puts both streams back in their first mode when dropped, since other processes may share them.
pub(crate) struct RestoreModes([(BorrowedFd<'static>, OFlags); 2]);

impl Drop for RestoreModes {
    fn drop(&mut self) {
        for (stream, flags) in self.0 {
            let _ = rustix::fs::fcntl_setfl(stream, flags);
        }
    }
}

/// This must be called inside the runtime.
pub(crate) fn open() -> io::Result<(Reader, Writer, RestoreModes)> {
    // Both modes are read before either changes, because the two may be one socket.
    let modes = RestoreModes([
        (stdin(), rustix::fs::fcntl_getfl(stdin())?),
        (stdout(), rustix::fs::fcntl_getfl(stdout())?),
    ]);
    let reader: Reader = match file_type(stdin())? {
        FileType::Fifo => Box::new(pipe::Receiver::from_owned_fd(
            stdin().try_clone_to_owned()?,
        )?),
        FileType::Socket => Box::new(socket(stdin())?),
        _ => Box::new(tokio::io::stdin()),
    };
    let writer: Writer = match file_type(stdout())? {
        FileType::Fifo => Box::new(pipe::Sender::from_owned_fd(stdout().try_clone_to_owned()?)?),
        FileType::Socket => Box::new(socket(stdout())?),
        _ => Box::new(tokio::io::stdout()),
    };
    Ok((reader, writer, modes))
}

fn file_type(stream: impl AsFd) -> io::Result<FileType> {
    Ok(FileType::from_raw_mode(rustix::fs::fstat(stream)?.st_mode))
}

/// Reading and writing are the same for every family of stream socket.
fn socket(stream: BorrowedFd<'_>) -> io::Result<UnixStream> {
    let socket = std::os::unix::net::UnixStream::from(stream.try_clone_to_owned()?);
    socket.set_nonblocking(true)?;
    UnixStream::from_std(socket)
}
