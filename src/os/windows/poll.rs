//! Waiting on several things at once. Each has an event that stays set while it may be ready.

use std::io;
use std::os::windows::io::{AsHandle, AsRawHandle, BorrowedHandle, OwnedHandle};
use std::ptr::null;
use std::time::{Duration, Instant};

use windows_sys::Win32::Foundation::{WAIT_FAILED, WAIT_OBJECT_0};
use windows_sys::Win32::System::Threading::{
    CreateEventW, INFINITE, ResetEvent, SetEvent, WaitForMultipleObjects, WaitForSingleObject,
};

use super::owned;

/// One wait takes at most this many handles.
const MOST_HANDLES: usize = 64;

/// The events to wait on or, for a command's end of a stream, the handle that it inherits.
#[derive(Clone, Copy)]
pub struct Descriptor<'a> {
    pub(super) to_read: BorrowedHandle<'a>,
    pub(super) to_write: BorrowedHandle<'a>,
}

impl<'a> Descriptor<'a> {
    pub(super) fn of(handle: &'a impl AsHandle) -> Self {
        Self {
            to_read: handle.as_handle(),
            to_write: handle.as_handle(),
        }
    }
}

pub trait Pollable {
    fn as_fd(&self) -> Descriptor<'_>;
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Ready {
    ToRead,
    ToWrite,
}

/// Stays set until it is reset.
pub(super) struct Event(OwnedHandle);

impl Event {
    pub fn new(is_set: bool) -> io::Result<Self> {
        // SAFETY: both pointers are optional, and the new handle is ours.
        unsafe { owned(CreateEventW(null(), 1, is_set.into(), null())) }.map(Self)
    }

    pub fn set(&self) {
        // SAFETY: the handle is open.
        unsafe { SetEvent(self.0.as_raw_handle()) };
    }

    pub fn reset(&self) {
        // SAFETY: the handle is open.
        unsafe { ResetEvent(self.0.as_raw_handle()) };
    }
}

impl AsHandle for Event {
    fn as_handle(&self) -> BorrowedHandle<'_> {
        self.0.as_handle()
    }
}

/// Says which of `wanted` may be ready or closed. The deadline may end it with none.
pub fn wait_for_any(wanted: &[(Descriptor<'_>, Ready)], deadline: Option<Instant>) -> Vec<bool> {
    let events = wanted.iter().map(|&(descriptor, ready)| match ready {
        Ready::ToRead => descriptor.to_read,
        Ready::ToWrite => descriptor.to_write,
    });
    let events: Vec<_> = events.collect();
    let waited = match events.len() {
        ..=MOST_HANDLES => wait(&events, deadline),
        _ => wait_in_groups(&events, deadline),
    };
    if waited.is_err() {
        // The system is short of something, and every caller would try again at once.
        std::thread::sleep(Duration::from_millis(10));
    }
    events.into_iter().map(is_set).collect()
}

/// Returns whether an event is set, or a process has ended.
pub(super) fn is_set(handle: BorrowedHandle<'_>) -> bool {
    // SAFETY: the handle is open.
    unsafe { WaitForSingleObject(handle.as_raw_handle(), 0) == WAIT_OBJECT_0 }
}

pub(super) fn wait(handles: &[BorrowedHandle<'_>], deadline: Option<Instant>) -> io::Result<()> {
    let milliseconds = deadline.map_or(INFINITE, |deadline| {
        let left = deadline.saturating_duration_since(Instant::now());
        left.as_micros().div_ceil(1000).min((INFINITE - 1).into()) as u32
    });
    let (count, first) = (handles.len() as u32, handles.as_ptr().cast());
    // SAFETY: a `BorrowedHandle` is laid out as an open handle, and there are `count` of them.
    match unsafe { WaitForMultipleObjects(count, first, 0, milliseconds) } {
        WAIT_FAILED => Err(io::Error::last_os_error()),
        _ => Ok(()),
    }
}

/// A thread waits for each group, and the first to wake wakes the others.
fn wait_in_groups(events: &[BorrowedHandle<'_>], deadline: Option<Instant>) -> io::Result<()> {
    let woken = &Event::new(false)?;
    std::thread::scope(|scope| {
        let started = events.chunks(MOST_HANDLES - 1).try_for_each(|group| {
            let watch = move || {
                let _ = wait(&[group, &[woken.as_handle()]].concat(), None);
                woken.set();
            };
            let thread = std::thread::Builder::new();
            thread.spawn_scoped(scope, watch).map(drop)
        });
        let waited = started.and_then(|()| wait(&[woken.as_handle()], deadline));
        woken.set();
        waited
    })
}
