//! One read, write or accept on a pipe, which goes on in the background and sets an event.

use std::cell::Cell;
use std::io;
use std::os::windows::io::{AsHandle, AsRawHandle, OwnedHandle};
use std::ptr::null_mut;
use std::sync::Arc;

use windows_sys::Win32::Foundation::{
    ERROR_IO_INCOMPLETE, ERROR_IO_PENDING, ERROR_OPERATION_ABORTED, ERROR_PIPE_CONNECTED, HANDLE,
};
use windows_sys::Win32::Storage::FileSystem::{ReadFile, WriteFile};
use windows_sys::Win32::System::IO::{CancelIoEx, GetOverlappedResult, OVERLAPPED};
use windows_sys::Win32::System::Pipes::ConnectNamedPipe;

use super::poll::Event;
use super::{checked, has_code};

pub(super) const BUFFER_BYTES: usize = 64 * 1024;

/// What the system writes to for as long as an operation is pending.
struct PendingMemory {
    overlapped: OVERLAPPED,
    buffer: [u8; BUFFER_BYTES],
}

/// An operation's event is set except while it is pending, so a caller that polls is sent to start
/// the next.
pub(super) struct Operation {
    pub event: Event,
    shared: *mut PendingMemory,
    /// The operation is pending on this pipe.
    pending: Cell<Option<Arc<OwnedHandle>>>,
}

// SAFETY: it owns what `shared` points to, and any thread may collect or cancel an operation.
unsafe impl Send for Operation {}

impl Operation {
    pub fn new() -> io::Result<Self> {
        Ok(Self {
            event: Event::new(true)?,
            shared: Box::into_raw(Box::new(PendingMemory {
                overlapped: OVERLAPPED::default(),
                buffer: [0; BUFFER_BYTES],
            })),
            pending: Cell::new(None),
        })
    }

    /// Fails with `WouldBlock` until the operation is done. Every call must offer as much room as
    /// the first.
    pub fn read(&self, pipe: &Arc<OwnedHandle>, into: &mut [u8]) -> io::Result<usize> {
        let room = into.len().min(BUFFER_BYTES) as u32;
        let start = |pipe, buffer, overlapped| {
            // SAFETY: the buffer has that room, and `advance` keeps both pointers valid.
            checked(unsafe { ReadFile(pipe, buffer, room, null_mut(), overlapped) })
        };
        loop {
            match self.advance(pipe, start) {
                // Someone wrote nothing, or the thread that began the read has ended.
                Ok(0) if room > 0 => {}
                Err(error) if has_code(&error, ERROR_OPERATION_ABORTED) => {}
                Err(error) => return Err(error),
                Ok(count) => {
                    let into = into.get_mut(..count).ok_or(io::ErrorKind::InvalidInput)?;
                    // SAFETY: nothing is pending, so the buffer is ours.
                    let buffer = unsafe { &(*self.shared).buffer };
                    into.copy_from_slice(&buffer[..count]);
                    return Ok(count);
                }
            }
        }
    }

    /// Fails with `WouldBlock` until the operation is done. Until then, every call's bytes must
    /// start as the first's.
    pub fn write(&self, pipe: &Arc<OwnedHandle>, bytes: &[u8]) -> io::Result<usize> {
        let count = bytes.len().min(BUFFER_BYTES);
        self.advance(pipe, |pipe, buffer, overlapped| {
            // SAFETY: the buffer holds `count` bytes, and `advance` keeps both pointers valid.
            checked(unsafe {
                buffer.copy_from_nonoverlapping(bytes.as_ptr(), count);
                WriteFile(pipe, buffer, count as u32, null_mut(), overlapped)
            })
        })
    }

    /// Fails with `WouldBlock` until a client has come.
    pub fn accept(&self, pipe: &Arc<OwnedHandle>) -> io::Result<()> {
        // SAFETY: `advance` keeps the pointer valid.
        let start = |pipe, _, overlapped| checked(unsafe { ConnectNamedPipe(pipe, overlapped) });
        match self.advance(pipe, start) {
            Err(error) if has_code(&error, ERROR_PIPE_CONNECTED) => Ok(()),
            result => result.map(drop),
        }
    }

    /// Starts the operation unless it is pending, and collects it if it is done.
    fn advance(
        &self,
        pipe: &Arc<OwnedHandle>,
        start: impl FnOnce(HANDLE, *mut u8, *mut OVERLAPPED) -> io::Result<()>,
    ) -> io::Result<usize> {
        // SAFETY: `shared` lives until we are dropped, which waits for what is pending.
        let (overlapped, buffer) = unsafe {
            let shared = self.shared;
            (&raw mut (*shared).overlapped, &raw mut (*shared).buffer)
        };
        let handle = pipe.as_raw_handle();
        if self.pending.take().is_none() {
            let fresh = OVERLAPPED {
                hEvent: self.event.as_handle().as_raw_handle(),
                ..OVERLAPPED::default()
            };
            // SAFETY: nothing is pending, so it is ours.
            unsafe { overlapped.write(fresh) };
            self.event.reset();
            if let Err(error) = start(handle, buffer.cast(), overlapped)
                && !has_code(&error, ERROR_IO_PENDING)
            {
                self.event.set();
                return Err(error);
            }
        }
        let mut count = 0;
        // SAFETY: `overlapped` belongs to an operation that was started on this pipe.
        match checked(unsafe { GetOverlappedResult(handle, overlapped, &mut count, 0) }) {
            Err(error) if has_code(&error, ERROR_IO_INCOMPLETE) => {
                self.pending.set(Some(Arc::clone(pipe)));
                Err(io::ErrorKind::WouldBlock.into())
            }
            result => {
                self.event.set();
                result.map(|()| count as usize)
            }
        }
    }
}

impl Drop for Operation {
    fn drop(&mut self) {
        // SAFETY: the memory came from a box, and is freed only once the system is done with it.
        unsafe {
            if let Some(pipe) = self.pending.take() {
                let overlapped = &raw const (*self.shared).overlapped;
                CancelIoEx(pipe.as_raw_handle(), overlapped);
                GetOverlappedResult(pipe.as_raw_handle(), overlapped, &mut 0, 1);
            }
            drop(Box::from_raw(self.shared));
        }
    }
}
