//! Notices output that draws on more than one row, and shows it as its screen.
//!
//! Until the cursor leaves its row, output is only searched for such a move.

use super::signal::{self, Signal};
use super::{Options, Screen, View};

/// This much of the output before a move is played, since the move may lead back into it.
const LOOK_BACK_BYTES: usize = 32 * 1024;
/// No move is longer.
const MOVE_BYTES: usize = 16;
/// A log that has outgrown a view is no longer played after this many lines without a move.
const CALM_LINES: usize = 200;

pub struct Drawing {
    room: usize,
    screen: Option<Box<Screen>>,
    /// This holds the latest output while there is no screen.
    behind: Vec<u8>,
    /// Some output that the view stands for is neither in `behind` nor on the screen.
    is_partial: bool,
    /// The screen had made this many moves when the view's own output began.
    moves_before: u64,
    /// This holds the screen's moves at the end of the last line, and the lines since they changed.
    calm: (u64, usize),
    /// The view stands for this many bytes.
    bytes: usize,
}

impl Drawing {
    /// No more than `room` bytes of scrolled rows are kept.
    pub fn new(room: usize) -> Self {
        Self {
            room,
            screen: None,
            behind: Vec::new(),
            is_partial: false,
            moves_before: 0,
            calm: (0, 0),
            bytes: 0,
        }
    }

    pub fn feed(&mut self, mut bytes: &[u8]) {
        self.bytes = self.bytes.saturating_add(bytes.len());
        while !bytes.is_empty() {
            let taken = match self.screen {
                Some(_) => self.play_line(bytes),
                None => self.look_for_move(&bytes[..bytes.len().min(LOOK_BACK_BYTES)]),
            };
            bytes = &bytes[taken..];
        }
    }

    /// Says that all output so far was shown before, and only sets the scene.
    pub fn start_here(&mut self) {
        (self.is_partial, self.bytes) = (false, 0);
        match &mut self.screen {
            Some(screen) => {
                screen.start_transcript(self.room);
                self.moves_before = screen.moves();
            }
            None => {
                let rows = crate::os::TERMINAL_ROWS.get().into();
                let scrolled = memchr::memrchr_iter(b'\n', &self.behind).nth(rows);
                self.behind.drain(..scrolled.map_or(0, |at| at + 1));
            }
        }
    }

    /// Says that some output is missing here.
    pub fn gap(&mut self) {
        self.is_partial = true;
        if let Some(screen) = &mut self.screen {
            screen.lose_transcript();
        }
    }

    /// Gives the view of the screen, if there is one and it serves better than `lines`, the view of
    /// the output's lines.
    pub fn view(&self, lines: &View, options: Options<'_>, is_on_terminal: bool) -> Option<View> {
        let screen = self.screen.as_ref().filter(|_| self.bytes > 0)?;
        let is_full = screen.is_alternate();
        if !is_full && screen.moves() == self.moves_before {
            return None;
        }
        let mut text = screen.transcript()?;
        let limits = options.limits;
        let most_bytes = match (is_on_terminal, is_full) {
            (true, true) => (limits.data_chars.min(limits.data_bytes)).max(limits.log_bytes),
            (true, false) => limits.log_bytes,
            (false, _) => limits.log_bytes.min(self.bytes),
        };
        // Statuses from 124 on are those of a program that was stopped.
        let has_failed = matches!(options.exit_code, Some(1..124));
        let hides_cause = has_failed && !has_failure(text.as_bytes()) && has_failure(&lines.bytes);
        if text.is_empty() || text.len() > most_bytes || hides_cause {
            return None;
        }
        let mut opening = "[oarlock".to_owned();
        while text.contains(&opening) {
            opening.insert(0, '[');
        }
        let first = options.first_line.max(1);
        let last = first + lines.total_lines.saturating_sub(1);
        let marker = match first == last {
            true => format!("{opening}: the screen after line {first}]\n"),
            false => format!("{opening}: the screen after lines {first}-{last}]\n"),
        };
        if marker.len() + text.len() <= most_bytes {
            text.insert_str(0, &marker);
        }
        Some(View {
            total_lines: lines.total_lines,
            ..View::of_screen(text)
        })
    }

    /// Returns how many bytes it took, which is all of them unless it finds a move.
    fn look_for_move(&mut self, bytes: &[u8]) -> usize {
        let held = self.behind.len();
        self.behind.extend_from_slice(bytes);
        let from = held.saturating_sub(MOVE_BYTES);
        let found = memchr::memchr_iter(0x1b, &self.behind[from..])
            .find_map(|at| Some(from + at + move_length(&self.behind[from + at..])?));
        let Some(end) = found else {
            if self.behind.len() > 8 * LOOK_BACK_BYTES {
                self.behind.drain(..self.behind.len() - LOOK_BACK_BYTES);
                self.is_partial = true;
            }
            return bytes.len();
        };
        let mut screen = Box::new(Screen::of_job());
        screen.start_transcript(self.room);
        if self.is_partial || end > LOOK_BACK_BYTES {
            screen.lose_transcript();
        }
        screen.feed(&self.behind[end.saturating_sub(LOOK_BACK_BYTES)..end]);
        self.behind.clear();
        (self.screen, self.moves_before, self.calm) = (Some(screen), 0, (0, 0));
        end.saturating_sub(held)
    }

    /// Returns how many bytes it took.
    fn play_line(&mut self, bytes: &[u8]) -> usize {
        let newline = memchr::memchr(b'\n', bytes);
        let taken = newline.map_or(bytes.len(), |at| at + 1);
        if let Some(screen) = &mut self.screen {
            screen.feed(&bytes[..taken]);
            if newline.is_some() {
                let (moves, lines) = self.calm;
                let is_calm = moves == screen.moves();
                self.calm = (screen.moves(), if is_calm { lines + 1 } else { 0 });
                if self.calm.1 >= CALM_LINES && !screen.has_transcript() {
                    (self.screen, self.is_partial) = (None, true);
                }
            }
        }
        taken
    }
}

/// Gives the length of the sequence that starts `bytes`, if it leaves the cursor's row or clears
/// the screen.
fn move_length(bytes: &[u8]) -> Option<usize> {
    let bytes = &bytes[..bytes.len().min(MOVE_BYTES)];
    let rest = match bytes {
        [_, b'c' | b'M' | b'8', ..] => return Some(2),
        [_, b'[', rest @ ..] => rest,
        _ => return None,
    };
    let end = rest.iter().position(|byte| !(b'0'..=b'?').contains(byte))?;
    let moves = match (&rest[..end], rest[end]) {
        (b"?1049" | b"?1047" | b"?47", b'h') | (b"2", b'J') | (b"", b'u') => true,
        (_, action) => b"ABEFHfd".contains(&action),
    };
    moves.then_some(end + 3)
}

/// Says whether a line clears the whole screen, as a watcher does before each run.
pub fn clears_screen(line: &[u8]) -> bool {
    let clears: [&[u8]; 5] = [b"c", b"[2J", b"[H\x1b[J", b"[1;1H\x1b[J", b"[1;1H\x1b[0J"];
    memchr::memchr_iter(0x1b, line).any(|at| clears.iter().any(|it| line[at + 1..].starts_with(it)))
}

fn has_failure(text: &[u8]) -> bool {
    (text.split(|byte| b"\r\n".contains(byte)))
        .any(|row| signal::read(row).signal == Signal::Failure)
}
