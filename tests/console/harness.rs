//! A person at the console.

use std::io::Write;
use std::process::Command;

use crate::support::{PATIENCE, Process, Scratch, eventually_some};
use crate::window::{Display, Window};

pub const UP: &str = "\x1b[A";
pub const DOWN: &str = "\x1b[B";
pub const PAGE_UP: &str = "\x1b[5~";
pub const PAGE_DOWN: &str = "\x1b[6~";
pub const TOO_SOON: &str = "came too soon";

pub struct Console(pub Window);

impl Console {
    pub fn open(scratch: &Scratch) -> Self {
        Self::of(top(scratch), 80, 24)
    }

    pub fn of(command: Command, columns: u16, rows: u16) -> Self {
        let console = Self(Window::open(command, columns, rows).unwrap());
        console.until("it starts", |it| it.terminal.bracketed_paste_mode());
        console
    }

    #[track_caller]
    pub fn until(&self, what: &str, holds: impl Fn(&Display) -> bool) -> String {
        match self.0.wait(PATIENCE, holds) {
            Ok(text) => text,
            Err(text) => panic!("gave up waiting until {what}:\n{text}"),
        }
    }

    #[track_caller]
    pub fn shows(&self, part: &str) -> String {
        self.until(&format!("{part:?} shows"), |it| it.text().contains(part))
    }

    #[track_caller]
    pub fn lacks(&self, part: &str) -> String {
        self.until(&format!("{part:?} goes"), |it| !it.text().contains(part))
    }

    /// Waits until the cursor is on a row that holds `part`.
    #[track_caller]
    pub fn is_on(&self, part: &str) -> String {
        self.until(&format!("the cursor is on {part:?}"), |it| {
            (it.text().lines()).any(|row| row.contains('›') && row.contains(part))
        })
    }

    pub fn send(&self, keys: &str) {
        (&self.0.keyboard).write_all(keys.as_bytes()).unwrap();
    }

    /// Waits until the bar offers `label` and is no longer faint, and gives its key.
    #[track_caller]
    pub fn offers(&self, label: &str) -> String {
        let key = |display: &Display| {
            let bar = display.terminal.screen().visible_rows().last()?;
            let text = bar.text();
            let column = text[..text.find(&format!("  {label}"))?].chars().count() - 1;
            let cell = &bar.cells()[column];
            cell.pen().is_inverse().then(|| cell.char().to_string())
        };
        self.until(&format!("{label:?} is offered"), |it| key(it).is_some());
        self.0.look(key).unwrap()
    }

    /// Presses the key that the bar gives for `label`.
    #[track_caller]
    pub fn press(&self, label: &str) {
        self.send(&self.offers(label));
    }

    pub fn process(&self) -> Process {
        Process::with_id(self.0.child.id())
    }

    #[track_caller]
    pub fn exit_code(&mut self) -> Option<i32> {
        eventually_some("the console ends", || self.0.child.try_wait().unwrap()).code()
    }
}

/// The console runs outside every workspace.
pub fn top(scratch: &Scratch) -> Command {
    let mut command = scratch.oarlock(&["top"]);
    command.current_dir(scratch.home());
    command
}

/// Makes a machine on which `deploy` asks. It appends its arguments to `deployed`.
pub fn asking() -> Scratch {
    let scratch = Scratch::new();
    scratch.stand_in("deploy", r#"echo "$@" >>deployed"#);
    let policies = scratch.config_file().with_file_name("policies");
    std::fs::create_dir_all(&policies).unwrap();
    std::fs::write(policies.join("default"), "ask deploy **\n").unwrap();
    scratch
}

pub fn run(scratch: &Scratch, command: &str) -> Option<i32> {
    let output = scratch.oarlock(&["-c", command]).output();
    output.unwrap().status.code()
}

/// Runs a command that is refused until someone answers its question.
#[track_caller]
pub fn ask(scratch: &Scratch, command: &str) {
    assert_eq!(run(scratch, command), Some(126));
}

pub fn pending(scratch: &Scratch) -> String {
    String::from_utf8(scratch.oarlock(&["approve"]).output().unwrap().stdout).unwrap()
}
