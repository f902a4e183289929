//! A terminal window with one program in it. The benchmark uses this too.

#![allow(unsafe_code, reason = "a child takes a terminal between fork and exec")]

use std::fs::File;
use std::io::{self, Read};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command};
use std::sync::{Arc, Condvar, Mutex};
use std::time::Duration;

use rustix::fs::{Mode, OFlags};
use rustix::pty::{self, OpenptFlags};
use rustix::termios::{Winsize, tcsetwinsize};

pub struct Display {
    pub terminal: avt::Terminal,
    /// The program has written all of this.
    pub bytes: Vec<u8>,
}

impl Display {
    pub fn text(&self) -> String {
        let rows = self.terminal.screen().visible_rows();
        String::from_iter(rows.map(|row| format!("{}\n", row.text().trim_end())))
    }
}

pub struct Window {
    pub child: Child,
    pub keyboard: File,
    /// Holding the program's end lets its modes be read after it has gone.
    pub device: File,
    display: Arc<(Mutex<Display>, Condvar)>,
}

impl Window {
    pub fn open(mut command: Command, columns: u16, rows: u16) -> io::Result<Self> {
        let keyboard = File::from(pty::openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY)?);
        rustix::io::fcntl_setfd(&keyboard, rustix::io::FdFlags::CLOEXEC)?;
        pty::grantpt(&keyboard)?;
        pty::unlockpt(&keyboard)?;
        let flags = OFlags::RDWR | OFlags::NOCTTY | OFlags::CLOEXEC;
        let name = pty::ptsname(&keyboard, Vec::new())?;
        let device = File::from(rustix::fs::open(name, flags, Mode::empty())?);
        set_size(&device, columns, rows)?;
        command.stdin(device.try_clone()?);
        command.stdout(device.try_clone()?);
        command.stderr(device.try_clone()?);
        // SAFETY: the closure makes two system calls, and allocates nothing.
        unsafe {
            command.pre_exec(|| {
                rustix::process::setsid()?;
                Ok(rustix::process::ioctl_tiocsctty(rustix::stdio::stdin())?)
            });
        }
        let display = Display {
            terminal: avt::Terminal::new(columns.into(), rows.into()).expect("a size"),
            bytes: Vec::new(),
        };
        let display = Arc::new((Mutex::new(display), Condvar::new()));
        let (screen, shared) = (keyboard.try_clone()?, Arc::clone(&display));
        std::thread::spawn(move || play(screen, &shared));
        Ok(Self {
            child: command.spawn()?,
            keyboard,
            device,
            display,
        })
    }

    /// Waits until `holds` is true, and gives the screen's text either way.
    pub fn wait(
        &self,
        limit: Duration,
        holds: impl Fn(&Display) -> bool,
    ) -> Result<String, String> {
        let (display, news) = &*self.display;
        let waited = news.wait_timeout_while(display.lock().unwrap(), limit, |it| !holds(it));
        match waited.unwrap() {
            (display, wait) if wait.timed_out() => Err(display.text()),
            (display, _) => Ok(display.text()),
        }
    }

    pub fn look<T>(&self, at: impl FnOnce(&Display) -> T) -> T {
        at(&self.display.0.lock().unwrap())
    }

    pub fn resize(&self, columns: u16, rows: u16) -> io::Result<()> {
        let mut display = self.display.0.lock().unwrap();
        display.terminal.resize(columns.into(), rows.into());
        set_size(&self.device, columns, rows)
    }
}

impl Drop for Window {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

fn set_size(device: &File, ws_col: u16, ws_row: u16) -> io::Result<()> {
    let size = Winsize {
        ws_row,
        ws_col,
        ws_xpixel: 0,
        ws_ypixel: 0,
    };
    Ok(tcsetwinsize(device, size)?)
}

fn play(mut screen: File, (display, news): &(Mutex<Display>, Condvar)) {
    let (mut buffer, mut played, mut parser) = ([0; 1 << 16], 0, avt::Parser::new());
    while let Ok(count @ 1..) = screen.read(&mut buffer) {
        let Display { terminal, bytes } = &mut *display.lock().unwrap();
        bytes.extend(&buffer[..count]);
        // A read may end inside a character.
        let text = bytes[played..]
            .utf8_chunks()
            .next()
            .map_or("", |it| it.valid());
        parser.feed(text).for_each(|it| terminal.execute(it));
        played += text.len();
        news.notify_all();
    }
}
