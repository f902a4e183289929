//! The keys of the terminal on standard input, one by one and unchanged.

use std::io;
use std::os::fd::{AsFd, BorrowedFd};

use rustix::stdio::stdin;
use rustix::termios::{self, OptionalActions, Termios};

/// Dropping this gives the terminal its modes back.
pub struct RawKeys(Termios);

impl RawKeys {
    pub fn open() -> io::Result<Self> {
        let before = termios::tcgetattr(stdin())?;
        let mut raw = before.clone();
        raw.make_raw();
        termios::tcsetattr(stdin(), OptionalActions::Now, &raw)?;
        Ok(Self(before))
    }

    /// Reads what was typed, once a poll has said so. `None` means that the terminal has gone.
    pub fn read<'a>(&self, buffer: &'a mut [u8]) -> Option<&'a [u8]> {
        use rustix::io::Errno;
        match rustix::io::read(stdin(), &mut *buffer) {
            Err(Errno::INTR | Errno::AGAIN) => Some(&[]),
            Ok(0) | Err(_) => None,
            Ok(count) => Some(&buffer[..count]),
        }
    }
}

impl AsFd for RawKeys {
    fn as_fd(&self) -> BorrowedFd<'_> {
        stdin()
    }
}

impl Drop for RawKeys {
    fn drop(&mut self) {
        // Unread keys are dropped, since they may be a password that a shell would get next.
        let _ = termios::tcsetattr(stdin(), OptionalActions::Flush, &self.0);
    }
}
