//! Taking the terminal over, reading it, and giving it back however the console ends.

use std::io::{self, BufWriter, Stdout};
use std::mem::ManuallyDrop;
use std::sync::mpsc;
use std::time::Duration;

use ratatui::Frame;
use ratatui::backend::CrosstermBackend;
use ratatui::crossterm::event::{self, DisableBracketedPaste, EnableBracketedPaste, Event};
use ratatui::crossterm::terminal::{
    self, DisableLineWrap, EnableLineWrap, EnterAlternateScreen, LeaveAlternateScreen,
};
use ratatui::crossterm::{cursor, execute};
use ratatui::style::Color;

use super::{Context, Failure, Message};

/// Nobody types two keys within this time, so they were pasted.
const BURST_GAP: Duration = Duration::from_millis(8);
const LONGEST_BURST: usize = 4096;
const PANICKED: i32 = 101;

pub struct Terminal {
    /// Dropping it would panic once the terminal has gone, and `give_back` does that work.
    screen: ManuallyDrop<ratatui::Terminal<CrosstermBackend<BufWriter<Stdout>>>>,
    has_colours: bool,
}

impl Terminal {
    pub fn open() -> io::Result<Self> {
        let report = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |panic| {
            give_back();
            report(panic);
            // The other threads must not draw on.
            std::process::exit(PANICKED);
        }));
        let backend = CrosstermBackend::new(BufWriter::with_capacity(64 << 10, io::stdout()));
        let terminal = Self {
            screen: ManuallyDrop::new(ratatui::Terminal::new(backend)?),
            has_colours: std::env::var_os("NO_COLOR").is_none_or(|it| it.is_empty()),
        };
        take_over().map(|()| terminal)
    }

    pub fn draw(&mut self, draw: impl FnOnce(&mut Frame)) -> io::Result<()> {
        let drawn = self.screen.draw(|frame| {
            draw(frame);
            if !self.has_colours {
                for cell in &mut frame.buffer_mut().content {
                    cell.set_fg(Color::Reset).set_bg(Color::Reset);
                }
            }
        });
        drawn.map(drop)
    }

    /// Lets `borrower` use the terminal as we found it.
    pub fn lend<T>(&mut self, borrower: impl FnOnce() -> T) -> io::Result<T> {
        give_back();
        let result = borrower();
        take_over()?;
        // Unlike `clear`, this does not wait for the terminal to say where its cursor is.
        let size = self.screen.size()?;
        self.screen.resize(size.into()).map(|()| result)
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        give_back();
    }
}

fn take_over() -> io::Result<()> {
    terminal::enable_raw_mode()?;
    // An old Windows console lacks this, and there a paste is known by its speed.
    let _ = execute!(io::stdout(), EnableBracketedPaste);
    // Without wrapping, text that the terminal draws wider than we think stays on its row.
    let clear = terminal::Clear(terminal::ClearType::All);
    execute!(io::stdout(), EnterAlternateScreen, DisableLineWrap, clear)
}

/// The terminal may have gone, and then there is nothing to restore.
fn give_back() {
    let _ = execute!(io::stdout(), DisableBracketedPaste);
    let _ = execute!(
        io::stdout(),
        EnableLineWrap,
        LeaveAlternateScreen,
        cursor::Show
    );
    let _ = terminal::disable_raw_mode();
}

/// Sends what is typed, and reads no more until that is dealt with, since it may lend the terminal.
pub fn read(context: &Context) -> Option<Message> {
    loop {
        let events = match burst() {
            Ok(events) => events,
            Err(error) => return Some(Message::Ended(Err(Failure::Console(error).into()))),
        };
        let (held, released) = mpsc::channel();
        context.messages.send(Message::Input(events, held)).ok()?;
        let _ = released.recv();
    }
}

fn burst() -> io::Result<Vec<Event>> {
    let mut events = vec![event::read()?];
    while events.len() < LONGEST_BURST && event::poll(BURST_GAP)? {
        events.push(event::read()?);
    }
    Ok(events)
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use std::fs::File;
    use std::io::Read;
    use std::process::Command;

    use rustix::fs::{Mode, OFlags};
    use rustix::pty::{self, OpenptFlags};
    use rustix::termios::{LocalModes, tcgetattr};

    const AS_CHILD: &str = "OARLOCK_TEST_PANICS";

    /// Nothing is known to make the console panic, so a copy of this test stands in for it.
    #[test]
    fn a_panic_on_any_thread_restores_the_terminal_first() {
        if std::env::var_os(AS_CHILD).is_some() {
            let _terminal = super::Terminal::open().unwrap();
            return drop(std::thread::spawn(|| panic!("on purpose")).join());
        }
        let mut screen = File::from(pty::openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY).unwrap());
        pty::grantpt(&screen).and(pty::unlockpt(&screen)).unwrap();
        let name = pty::ptsname(&screen, Vec::new()).unwrap();
        let flags = OFlags::RDWR | OFlags::NOCTTY | OFlags::CLOEXEC;
        let device = rustix::fs::open(name, flags, Mode::empty()).unwrap();
        let end = || device.try_clone().unwrap();
        let mut child = Command::new(std::env::current_exe().unwrap())
            .args(["a_panic_on_any_thread", "--nocapture"])
            .envs([(AS_CHILD, "1"), ("RUST_BACKTRACE", "0")])
            .stdin(end())
            .stdout(end())
            .stderr(end())
            .spawn()
            .unwrap();
        drop(device);
        let mut written = Vec::new();
        // Linux ends a terminal with an error.
        let _ = screen.read_to_end(&mut written);
        assert_eq!(child.wait().unwrap().code(), Some(super::PANICKED));
        let written = String::from_utf8_lossy(&written);
        let (before, _) = written.split_once("on purpose").expect(&written);
        assert!(
            before.contains("?1049h") && before.contains("?1049l"),
            "{written:?}"
        );
        let modes = tcgetattr(&screen).unwrap().local_modes;
        assert!(modes.contains(LocalModes::ECHO | LocalModes::ICANON));
    }
}
