//! Tells which of a person's keys are a secret.
//!
//! An entry that is typed with echo off is a secret, unless the program draws it key by key, as
//! shells and editors do. To see that, the first keys of an entry are passed on singly, even from a
//! paste. Whatever is in doubt counts as a secret.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use crate::os::TerminalModes;
use crate::store::mask::SHORTEST_SECRET;
use crate::view::Screen;

/// An entry is in plain sight once it was drawn at this many lengths. Once is not enough, since a
/// program may print a password as soon as it has all of it.
const DRAWINGS: usize = 2;
/// An entry counts as drawn if this many of its last characters stand before the cursor.
const COMPARED_CHARACTERS: usize = 3;
/// The next key waits this long for a program that prints nothing.
const SILENT_WAIT: Duration = Duration::from_secs(1);
/// It waits this long for a program that has printed something else.
const DRAWING_WAIT: Duration = Duration::from_millis(50);
/// An entry is parted at the length of a terminal's longest line.
const LONGEST_ENTRY: usize = 4096;
/// Only so much of a flood is played while an entry is open.
const MOST_PLAYED_BYTES: usize = 16 * 1024;

const INTERRUPT: u8 = 0x03;
const BACKSPACE: u8 = 0x08;
const ERASE_LINE: u8 = 0x15;
const ERASE_WORD: u8 = 0x17;
const ESCAPE: u8 = 0x1b;
const DELETE: u8 = 0x7f;

#[derive(Default)]
pub struct Typist {
    waiting: VecDeque<u8>,
    held_until: Option<Instant>,
    entry: Option<Entry>,
    secrets: Vec<String>,
}

/// What was typed with echo off since the last Enter.
struct Entry {
    text: Vec<u8>,
    modes: TerminalModes,
    /// This shows what the program has printed since the entry began.
    screen: Screen,
    drawn_lengths: Vec<usize>,
}

impl Typist {
    pub fn take(&mut self, keys: &[u8]) {
        self.waiting.extend(keys);
    }

    pub fn has_keys(&self) -> bool {
        !self.waiting.is_empty()
    }

    pub fn next_look(&self) -> Option<Instant> {
        self.has_keys()
            .then(|| self.held_until.unwrap_or_else(Instant::now))
    }

    /// Gives the keys to pass on now to a terminal that has these modes.
    pub fn due_keys(&mut self, modes: TerminalModes) -> Vec<u8> {
        self.held_until.take_if(|until| *until <= Instant::now());
        if self.entry.as_ref().is_some_and(|it| it.modes != modes) {
            self.end_entry();
        }
        let mut due = Vec::new();
        while self.held_until.is_none()
            && let Some(key) = self.waiting.pop_front()
        {
            due.push(key);
            match key {
                _ if modes.echoes => {}
                ESCAPE if !modes.edits_lines => {
                    let length = self.sequence_length();
                    due.extend(self.waiting.drain(..length));
                    // Escape ends the entry, and so do the arrows that go to a form's next field.
                    if length == 0 || matches!(due.last(), Some(b'A' | b'B')) {
                        self.end_entry();
                    }
                }
                b'\t' if modes.edits_lines => self.add(key, modes),
                BACKSPACE | DELETE | ERASE_WORD | ERASE_LINE => {
                    self.entry.iter_mut().for_each(|it| it.erase(key));
                }
                b'\r' | b'\n' | b'\t' | INTERRUPT | 0x04 => self.end_entry(),
                ..b' ' => {}
                _ => self.add(key, modes),
            }
        }
        due
    }

    /// Takes note of the program's output, before that is masked.
    pub fn see(&mut self, output: &[u8]) {
        let is_open = |it: &&mut Entry| !it.modes.edits_lines && !it.is_in_sight();
        let Some(entry) = self.entry.as_mut().filter(is_open) else {
            return;
        };
        (entry.screen).feed(&output[output.len().saturating_sub(MOST_PLAYED_BYTES)..]);
        if entry.is_drawn() && !entry.drawn_lengths.contains(&entry.text.len()) {
            entry.drawn_lengths.push(entry.text.len());
            self.held_until = None;
        }
        self.held_until = (self.held_until).map(|it| it.min(Instant::now() + DRAWING_WAIT));
        // The program took it without an Enter.
        if (entry.secret()).is_some_and(|secret| entry.screen.text().contains(&secret)) {
            self.end_entry();
        }
    }

    /// Lists the secrets, with the entry that is still being typed.
    pub fn secrets(&self) -> Vec<String> {
        let open = self.entry.as_ref().and_then(Entry::secret);
        self.secrets.iter().cloned().chain(open).collect()
    }

    fn add(&mut self, key: u8, modes: TerminalModes) {
        let entry = self.entry.get_or_insert_with(|| Entry {
            text: Vec::new(),
            modes,
            screen: Screen::of_job(),
            drawn_lengths: Vec::new(),
        });
        entry.text.push(key);
        if entry.text.len() >= LONGEST_ENTRY {
            self.end_entry();
        } else if !modes.edits_lines && entry.awaits_drawing() {
            self.held_until = Some(Instant::now() + SILENT_WAIT);
        }
    }

    fn end_entry(&mut self) {
        let secret = self.entry.take().and_then(|it| it.secret());
        self.secrets
            .extend(secret.filter(|it| !self.secrets.contains(it)));
    }

    /// Measures what follows an escape as part of one key. A terminal sends all of it at once.
    fn sequence_length(&self) -> usize {
        let mut rest = self.waiting.iter();
        match rest.next() {
            Some(b'[' | b'O') => rest.position(|it| *it >= b'@').map_or(0, |last| last + 2),
            _ => 0,
        }
    }
}

impl Entry {
    fn is_in_sight(&self) -> bool {
        self.drawn_lengths.len() >= DRAWINGS
    }

    fn secret(&self) -> Option<String> {
        let text = String::from_utf8_lossy(&self.text);
        // Most programs trim what they read.
        let text = text.trim();
        (!self.is_in_sight() && text.len() >= SHORTEST_SECRET).then(|| text.to_owned())
    }

    /// Says whether every character but the newest was drawn, and more proof is needed.
    fn awaits_drawing(&self) -> bool {
        let is_next = |text: &str| text.chars().count() == self.drawn_lengths.len() + 1;
        !self.is_in_sight() && str::from_utf8(&self.text).is_ok_and(is_next)
    }

    fn is_drawn(&self) -> bool {
        let text = String::from_utf8_lossy(&self.text);
        let last = text.char_indices().rev().take(COMPARED_CHARACTERS).last();
        // A prompt that draws stars does not show a password that has some.
        !text.ends_with('*')
            && last.is_some_and(|(at, _)| self.screen.before_cursor().ends_with(&text[at..]))
    }

    fn erase(&mut self, key: u8) {
        let kept = match key {
            ERASE_LINE => None,
            ERASE_WORD => (self.text.trim_ascii_end().iter())
                .rposition(|it| *it == b' ')
                .map(|at| at + 1),
            // Every byte of a character but its first is of the form 10xxxxxx.
            _ => self.text.iter().rposition(|byte| byte & 0xc0 != 0x80),
        };
        self.text.truncate(kept.unwrap_or(0));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const fn modes(echoes: bool, edits_lines: bool) -> TerminalModes {
        TerminalModes {
            echoes,
            edits_lines,
        }
    }

    /// Gives the keys in these pieces to a program that answers each batch at once.
    fn secrets(
        modes: TerminalModes,
        pieces: &[&str],
        answer: impl Fn(&str) -> String,
    ) -> Vec<String> {
        let (mut typist, mut passed) = (Typist::default(), Vec::new());
        for piece in pieces {
            typist.take(piece.as_bytes());
            while typist.has_keys() {
                let keys = typist.due_keys(modes);
                typist.see(answer(&String::from_utf8_lossy(&keys)).as_bytes());
                typist.held_until = None;
                passed.extend(keys);
            }
        }
        assert_eq!(passed, pieces.concat().as_bytes());
        typist.secrets()
    }

    #[test]
    fn what_nothing_draws_is_a_secret_as_it_was_corrected() {
        let keys = ["oops\x15pässé\x7f", "word\r", "y\r"];
        for edits_lines in [true, false] {
            assert_eq!(
                secrets(modes(false, edits_lines), &keys, |_| String::new()),
                ["pässword"]
            );
        }
        assert!(secrets(modes(true, true), &keys, str::to_owned).is_empty());
    }

    #[test]
    fn stars_and_a_redrawn_prompt_do_not_show_it() {
        let stars = |keys: &str| "*".repeat(keys.len());
        assert_eq!(secrets(modes(false, false), &["**ab\r"], stars), ["**ab"]);
        let redrawn = |_: &str| "\r\x1b[KPassword: ".to_owned();
        assert_eq!(
            secrets(modes(false, false), &["sword\r"], redrawn),
            ["sword"]
        );
    }

    #[test]
    fn what_a_shell_or_an_editor_draws_is_none() {
        let raw = modes(false, false);
        assert!(secrets(raw, &["echo één\r", "ls -l\x1b[D\x1b[Da\r"], str::to_owned).is_empty());
        let editor = |keys: &str| keys.replace(['i', '\x1b'], "");
        assert!(
            secrets(
                raw,
                &["i", "h", "e", "l", "l", "o", "\x1b", ":wq\r"],
                editor
            )
            .is_empty()
        );
    }
}
