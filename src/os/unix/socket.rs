//! Local sockets, at paths of any length.

use std::io;
use std::path::Path;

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

fn by_short_path<T>(path: &Path, open: impl FnOnce(&Path) -> io::Result<T>) -> io::Result<T> {
    match (path.parent(), path.file_name()) {
        (Some(directory), Some(name)) if path.as_os_str().len() > ADDRESS_BYTES => {
            crate::os::with_short_path(directory, |short| open(&short.join(name)))
        }
        _ => open(path),
    }
}
