//! What the person at the console types.
//!
//! A console counts as ready after any key or click, while a read waits for a whole line. So a
//! thread reads each line, and only once someone waits for one.

use std::collections::VecDeque;
use std::fs::File;
use std::io::{self, Read};
use std::os::windows::io::AsRawHandle;
use std::ptr::null;
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use windows_sys::Win32::System::Console::ReadConsoleW;

use super::poll::Event;
use super::{Descriptor, Pollable};

const LINE_UNITS: usize = 4096;

pub struct Keyboard(&'static Console);

/// There is only one console, so that a read which outlasts its question serves the next.
struct Console {
    input: File,
    has_news: Event,
    typed: Mutex<Typed>,
}

#[derive(Default)]
struct Typed {
    /// `None` stands for the end of input, or Ctrl-C.
    bytes: VecDeque<Option<u8>>,
    is_awaited: bool,
}

/// Opens the input side of the console that standard error writes to.
pub fn keyboard() -> io::Result<Keyboard> {
    static CONSOLE: OnceLock<Console> = OnceLock::new();
    let console = Console {
        input: File::options().read(true).write(true).open("CONIN$")?,
        has_news: Event::new(false)?,
        typed: Mutex::default(),
    };
    Ok(Keyboard(CONSOLE.get_or_init(|| console)))
}

/// Drops what was typed before a question was shown, which therefore does not answer it.
#[cfg(feature = "ask")]
pub fn discard_typed(keyboard: &Keyboard) {
    use windows_sys::Win32::System::Console::FlushConsoleInputBuffer;
    // SAFETY: the handle is open.
    unsafe { FlushConsoleInputBuffer(keyboard.0.input.as_raw_handle()) };
    keyboard.0.typed().bytes.clear();
}

impl Console {
    fn typed(&self) -> MutexGuard<'_, Typed> {
        self.typed.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn read_line(&self) {
        let (mut units, mut count) = ([0_u16; LINE_UNITS], 0);
        let (input, start) = (self.input.as_raw_handle(), units.as_mut_ptr().cast());
        // SAFETY: the buffer has that room. A failure leaves the count at 0.
        unsafe { ReadConsoleW(input, start, LINE_UNITS as u32, &mut count, null()) };
        let line = String::from_utf16_lossy(&units[..count as usize]).replace('\r', "");
        let mut typed = self.typed();
        // Ctrl-Z ends the input.
        match line.is_empty() || line.starts_with('\x1a') {
            true => typed.bytes.push_back(None),
            false => typed.bytes.extend(line.bytes().map(Some)),
        }
        typed.is_awaited = false;
        self.has_news.set();
    }
}

impl Pollable for Keyboard {
    fn as_fd(&self) -> Descriptor<'_> {
        let console = self.0;
        let mut typed = console.typed();
        if typed.bytes.is_empty() && !typed.is_awaited {
            let reader = std::thread::Builder::new().spawn(|| console.read_line());
            typed.is_awaited = reader.is_ok();
            match reader {
                Ok(_) => console.has_news.reset(),
                Err(_) => console.has_news.set(),
            }
        }
        Descriptor::of(&console.has_news)
    }
}

/// No job has a terminal here, so there is none to type into.
pub enum RawKeys {}

impl RawKeys {
    pub fn open() -> io::Result<Self> {
        Err(io::ErrorKind::Unsupported.into())
    }

    pub fn read<'a>(&self, _buffer: &'a mut [u8]) -> Option<&'a [u8]> {
        match *self {}
    }
}

impl Pollable for RawKeys {
    fn as_fd(&self) -> Descriptor<'_> {
        match *self {}
    }
}

/// Gives one byte, once a poll has said that there is one.
impl Read for &Keyboard {
    fn read(&mut self, mut buffer: &mut [u8]) -> io::Result<usize> {
        let next = self.0.typed().bytes.pop_front().flatten();
        io::Write::write(&mut buffer, next.as_slice())
    }
}
