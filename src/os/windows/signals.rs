//! The console's events, under the numbers that Unix gives their like.

use std::io;
use std::sync::atomic::{AtomicI32, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use windows_sys::Win32::System::Console::{CTRL_BREAK_EVENT, CTRL_C_EVENT, SetConsoleCtrlHandler};

use super::poll::Event;
use super::{Descriptor, Pollable, checked};

pub(super) const SIGINT: i32 = 2;
pub const SIGKILL: i32 = 9;
pub const SIGPIPE: i32 = 13;
pub const SIGTERM: i32 = 15;

/// This stands for the cause of an interrupt that no signal raised.
const BY_HAND: i32 = -1;

static LISTENING: Mutex<Vec<Interrupt>> = Mutex::new(Vec::new());

pub fn signal_name(signal: i32) -> Option<&'static str> {
    match signal {
        SIGINT => Some("SIGINT"),
        SIGKILL => Some("SIGKILL"),
        SIGTERM => Some("SIGTERM"),
        _ => None,
    }
}

/// A flag that wakes whoever polls it, and stays raised.
pub struct Interrupt(Arc<(Event, AtomicI32)>);

impl Interrupt {
    pub fn new() -> io::Result<Self> {
        Ok(Self(Arc::new((Event::new(false)?, AtomicI32::new(0)))))
    }

    /// Makes an interrupt that Ctrl-C and Ctrl-Break raise, instead of ending the process. Closing
    /// the console ends it whatever we do.
    pub fn on_termination() -> io::Result<Self> {
        let interrupt = Self::new()?;
        let mut listening = LISTENING.lock().unwrap_or_else(PoisonError::into_inner);
        if listening.is_empty() {
            // SAFETY: the handler lasts as long as the program, and runs on a thread of its own.
            checked(unsafe { SetConsoleCtrlHandler(Some(on_console_event), 1) })?;
        }
        listening.push(Self(Arc::clone(&interrupt.0)));
        Ok(interrupt)
    }

    pub fn on_stop_request() -> io::Result<Self> {
        Self::on_termination()
    }

    pub fn raise(&self) {
        self.raise_for(BY_HAND);
    }

    fn raise_for(&self, cause: i32) {
        self.0.1.store(cause, Ordering::SeqCst);
        self.0.0.set();
    }

    pub fn is_raised(&self) -> bool {
        self.0.1.load(Ordering::SeqCst) != 0
    }

    pub fn signal(&self) -> Option<i32> {
        Some(self.0.1.load(Ordering::SeqCst)).filter(|&cause| cause > 0)
    }
}

impl Pollable for Interrupt {
    fn as_fd(&self) -> Descriptor<'_> {
        Descriptor::of(&self.0.0)
    }
}

extern "system" fn on_console_event(event: u32) -> i32 {
    let signal = match event {
        CTRL_C_EVENT => SIGINT,
        CTRL_BREAK_EVENT => SIGTERM,
        _ => return 0,
    };
    let listening = LISTENING.lock().unwrap_or_else(PoisonError::into_inner);
    listening.iter().for_each(|it| it.raise_for(signal));
    1
}
