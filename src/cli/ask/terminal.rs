//! The person at the terminal: what they see of a conversation, and what they type into it.

use std::io::{self, Write};
use std::time::Instant;

use crate::assistant::Person;
use crate::cli::{print, prompt};
use crate::engine::{Answer, Engine, Error, Question};
use crate::os::{self, Interrupt, Keyboard, Pollable, Ready};

pub(super) struct Terminal<'a> {
    engine: &'a Engine,
    interrupt: &'a Interrupt,
    is_within_line: bool,
}

impl<'a> Terminal<'a> {
    pub fn new(engine: &'a Engine, interrupt: &'a Interrupt) -> Self {
        Self {
            engine,
            interrupt,
            is_within_line: false,
        }
    }

    /// Gives nothing when the person leaves. Lines that were pasted together are one message.
    pub fn next_message(&self, keyboard: &Keyboard) -> Option<String> {
        let has_more = || {
            os::wait_for_any(&[(keyboard.as_fd(), Ready::ToRead)], Some(Instant::now())) == [true]
        };
        loop {
            print::to_stderr("> ");
            let mut text = String::new();
            while text.is_empty() || has_more() {
                let Ok(line) = prompt::read_line(keyboard, self.interrupt, None) else {
                    print::to_stderr("\n");
                    return None;
                };
                text += &(line + "\n");
            }
            match text.trim() {
                "" => {}
                "exit" | "quit" => return None,
                text => return Some(text.to_owned()),
            }
        }
    }
}

impl Person for Terminal<'_> {
    fn show_text(&mut self, text: &str) -> io::Result<()> {
        let mut shown = String::with_capacity(text.len());
        for character in text.chars().filter(|&character| character != '\r') {
            match character {
                '\n' | '\t' => shown.push(character),
                _ => shown += &print::escape(character.encode_utf8(&mut [0; 4])),
            }
            self.is_within_line = character != '\n';
        }
        let mut stdout = io::stdout().lock();
        stdout.write_all(shown.as_bytes())?;
        stdout.flush()
    }

    fn end_reply(&mut self) {
        if self.is_within_line {
            // The next text meets the same failure.
            let _ = self.show_text("\n");
        }
    }

    fn note(&mut self, text: &str) {
        print::note(&format!("oarlock: {text}"));
    }

    fn approve(&mut self, question: &Question) -> Result<Answer, Error> {
        // An Enter pressed while the model thought would approve a command that nobody has seen.
        if let Some(keyboard) = prompt::keyboard() {
            os::discard_typed(&keyboard);
        }
        prompt::ask(self.engine, question, self.interrupt)
    }
}
