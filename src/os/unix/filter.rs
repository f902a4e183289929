//! Standing between a pipeline and one of its stages, without either noticing.

use std::ffi::OsString;
use std::io::{self, Write};
use std::os::fd::{AsFd, FromRawFd, OwnedFd};
use std::os::unix::process::ExitStatusExt;
use std::process::Command;

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::retry_on_intr;

/// The shell hands the filter's standard error over under this number.
const ERRORS: i32 = 9;
/// A writer that has said all is given this long to end. More output cuts the wait short.
const LAST_LOOK: Timespec = Timespec {
    tv_sec: 0,
    tv_nsec: 5_000_000,
};
const WIDE: usize = 64 << 10;
/// What we take ahead of `head` could spare a writer its SIGPIPE, so that is one page at first.
const NARROW: usize = 4 << 10;
const NARROW_UNTIL: usize = 256 << 10;

/// Runs a filter on our standard input, shows `watch` what it is given, and gives its status as a
/// shell would, and whether `watch` saw all of the input. It fails only before anything was read.
pub fn feed_filter(words: &[OsString], watch: &mut dyn FnMut(&[u8])) -> io::Result<(i32, bool)> {
    let (name, arguments) = words.split_first().ok_or(io::ErrorKind::InvalidInput)?;
    // SAFETY: the call takes no pointer.
    if unsafe { libc::fcntl(ERRORS, libc::F_SETFD, libc::FD_CLOEXEC) } != 0 {
        return Err(io::Error::last_os_error());
    }
    // SAFETY: it was open when this process started, so no value owns it.
    let errors = unsafe { OwnedFd::from_raw_fd(ERRORS) };
    let (reader, mut writer) = io::pipe()?;
    let mut width = if name == "head" { NARROW } else { WIDE };
    resize(&writer, width);
    let mut filter = (Command::new(name).args(arguments))
        .stdin(reader)
        .stderr(errors)
        .spawn()?;
    let (input, mut buffer, mut fed) = (rustix::stdio::stdin(), vec![0; WIDE], 0);
    loop {
        // The second entry tells that the filter has closed its input, however silent the writer is.
        let mut events = [
            PollFd::new(&input, PollFlags::IN),
            PollFd::new(&writer, CLOSED),
        ];
        if retry_on_intr(|| poll(&mut events, None)).is_err() || !events[1].revents().is_empty() {
            break;
        }
        let Ok(count @ 1..) = retry_on_intr(|| rustix::io::read(input, &mut buffer[..width]))
        else {
            break;
        };
        let is_taken = writer.write_all(&buffer[..count]).is_ok();
        watch(&buffer[..count]);
        fed += count;
        if !is_taken {
            break;
        } else if fed > NARROW_UNTIL && width < WIDE {
            width = WIDE;
            resize(&writer, width);
        }
    }
    drop(writer);
    // What a writer that has ended left in the pipe can be taken with no effect on it.
    let mut events = [PollFd::new(&input, PollFlags::IN)];
    let has_ended =
        poll(&mut events, Some(&LAST_LOOK)).is_ok() && events[0].revents().contains(PollFlags::HUP);
    while has_ended && let Ok(count @ 1..) = rustix::io::read(input, &mut buffer[..]) {
        watch(&buffer[..count]);
    }
    let status = filter.wait().ok();
    let code = status.and_then(|it| it.code().or(it.signal().map(|signal| 128 + signal)));
    Ok((code.unwrap_or(1), has_ended))
}

/// Linux always reports a closed pipe, and macOS only when it is asked about reading.
const CLOSED: PollFlags = match cfg!(target_os = "linux") {
    true => PollFlags::empty(),
    false => PollFlags::IN,
};

fn resize(pipe: &impl AsFd, bytes: usize) {
    #[cfg(target_os = "linux")]
    let _ = rustix::pipe::fcntl_setpipe_size(pipe, bytes);
    #[cfg(not(target_os = "linux"))]
    let _ = (pipe, bytes);
}
