//! What a command's standard streams are connected to: pipes, a terminal, or nothing.

use std::fs::File;
use std::io::{self, Read, Write};
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};

use rustix::fs::{Mode, OFlags};
use rustix::io::ioctl_fionbio;
use rustix::pty::{self, OpenptFlags};
use rustix::termios::{self, LocalModes, OptionalActions, OutputModes, Winsize};

use crate::os::{ReadySandbox, TerminalModes};

const TERMINAL_SIZE: Winsize = Winsize {
    ws_row: crate::os::TERMINAL_ROWS.get(),
    ws_col: crate::os::TERMINAL_COLUMNS.get(),
    ws_xpixel: 0,
    ws_ypixel: 0,
};

/// Our end of a command's output. Reading it never blocks.
pub struct Source {
    file: File,
    is_widened: bool,
}

impl Source {
    fn new(end: OwnedFd) -> io::Result<Self> {
        ioctl_fionbio(&end, true)?;
        Ok(Self {
            file: end.into(),
            is_widened: false,
        })
    }

    /// Reads what is there, which may be nothing. `None` means that no writer is left.
    pub fn read<'a>(&mut self, buffer: &'a mut [u8]) -> Option<&'a [u8]> {
        use io::ErrorKind::{Interrupted, WouldBlock};
        match self.file.read(buffer) {
            Err(error) if matches!(error.kind(), WouldBlock | Interrupted) => Some(&[]),
            // A terminal reports its end as an error.
            Ok(0) | Err(_) => None,
            Ok(count) => {
                // Only a flood earns a large pipe, since a user's pipes share one quota.
                if count >= 32 * 1024 && !std::mem::replace(&mut self.is_widened, true) {
                    crate::os::widen_pipe(self.file.as_fd());
                }
                Some(&buffer[..count])
            }
        }
    }
}

impl AsFd for Source {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.file.as_fd()
    }
}

/// Makes a pipe, and gives our end and the command's.
pub fn pipe() -> io::Result<(Source, OwnedFd)> {
    let (reader, writer) = io::pipe()?;
    Ok((Source::new(reader.into())?, writer.into()))
}

/// Makes a pipe that is read only at the end, so a write to it fails rather than waits.
pub fn report_pipe() -> io::Result<(Source, OwnedFd)> {
    let (source, writer) = pipe()?;
    ioctl_fionbio(&writer, true)?;
    Ok((source, writer))
}

pub fn null_input() -> io::Result<OwnedFd> {
    File::open("/dev/null").map(OwnedFd::from)
}

pub fn own_input() -> io::Result<OwnedFd> {
    rustix::stdio::stdin().try_clone_to_owned()
}

/// Gives our standard input, and puts nothing in its place, so that no child inherits it.
pub fn take_input() -> io::Result<OwnedFd> {
    let input = own_input()?;
    rustix::stdio::dup2_stdin(null_input()?)?;
    Ok(input)
}

/// Only a copy of this program that runs inside a job writes here without the command line.
pub fn standard_error() -> io::Result<File> {
    rustix::stdio::stderr().try_clone_to_owned().map(File::from)
}

pub fn standard_output() -> io::Result<File> {
    rustix::stdio::stdout().try_clone_to_owned().map(File::from)
}

/// The keyboard's side of a pseudo-terminal.
pub struct Terminal {
    keys: File,
    /// macOS drops unread output when the device is last closed.
    _device: Option<OwnedFd>,
}

impl Terminal {
    /// Also gives the terminal's output, and the device for a command in this sandbox.
    pub fn open(sandbox: Option<&ReadySandbox>) -> io::Result<(Self, Source, OwnedFd)> {
        let flags = OFlags::RDWR | OFlags::NOCTTY | OFlags::CLOEXEC;
        let own_set = sandbox.and_then(ReadySandbox::terminals);
        let ours = match own_set {
            Some(set) => rustix::fs::openat(set, "ptmx", flags, Mode::empty())?,
            None => pty::openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY)?,
        };
        rustix::io::fcntl_setfd(&ours, rustix::io::FdFlags::CLOEXEC)?;
        pty::grantpt(&ours)?;
        pty::unlockpt(&ours)?;
        let path = pty::ptsname(&ours, Vec::new())?;
        let name = path.as_bytes().rsplit(|byte| *byte == b'/').next();
        let device = match own_set.zip(name) {
            Some((set, name)) => rustix::fs::openat(set, name, flags, Mode::empty())?,
            None => rustix::fs::open(&path, flags, Mode::empty())?,
        };
        termios::tcsetwinsize(&device, TERMINAL_SIZE)?;
        // Lines end as they would in a pipe.
        let mut modes = termios::tcgetattr(&device)?;
        modes.output_modes.remove(OutputModes::ONLCR);
        termios::tcsetattr(&device, OptionalActions::Now, &modes)?;
        let output = Source::new(ours.try_clone()?)?;
        let held = cfg!(target_os = "macos").then(|| device.try_clone());
        let terminal = Self {
            keys: ours.into(),
            _device: held.transpose()?,
        };
        Ok((terminal, output, device))
    }

    /// Types what fits, and says how many bytes are done with.
    pub fn type_in(&self, keys: &[u8]) -> usize {
        use io::ErrorKind::{Interrupted, WouldBlock};
        match (&self.keys).write(keys) {
            Ok(count) => count,
            Err(error) if matches!(error.kind(), WouldBlock | Interrupted) => 0,
            Err(_) => keys.len(),
        }
    }

    pub fn modes(&self) -> TerminalModes {
        let modes = termios::tcgetattr(&self.keys).map(|modes| modes.local_modes);
        let has = |mode| modes.is_err() || modes.is_ok_and(|it| it.contains(mode));
        TerminalModes {
            echoes: has(LocalModes::ECHO),
            edits_lines: has(LocalModes::ICANON),
        }
    }
}

impl AsFd for Terminal {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.keys.as_fd()
    }
}

/// Gives our input, output and errors with no buffer, for a copy of this program that stands in for another.
pub fn standard_streams() -> io::Result<[File; 3]> {
    Ok([own_input()?.into(), standard_output()?, standard_error()?])
}

/// Lets our children inherit a descriptor, and gives its number.
pub fn bequeath(file: &impl std::os::fd::AsFd) -> io::Result<i32> {
    rustix::io::fcntl_setfd(file, rustix::io::FdFlags::empty())?;
    Ok(std::os::fd::AsRawFd::as_raw_fd(&file.as_fd()))
}

/// Gives a copy of what an ancestor has [bequeathed](bequeath).
pub fn inherit(number: i32) -> io::Result<OwnedFd> {
    // SAFETY: the call touches no memory, and fails for a number that is not open.
    match unsafe { libc::fcntl(number, libc::F_DUPFD_CLOEXEC, 3) } {
        -1 => Err(io::Error::last_os_error()),
        // SAFETY: the copy is new, so nothing else owns it.
        copy => Ok(unsafe { std::os::fd::FromRawFd::from_raw_fd(copy) }),
    }
}
