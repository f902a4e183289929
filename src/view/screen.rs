//! A terminal's screen: bytes go in, and rows of text come out.

use std::num::NonZeroU16;

use avt::ansi::{EdScope, Function};
use avt::{Observation, Observer, Row, ScreenKind};

use super::encoding::Decoder;

/// A sequence that stays open for a whole stretch of output is given up, so that it is not held.
const STRETCH_BYTES: usize = 16 * 1024;

pub struct Screen {
    decoder: Decoder,
    parser: avt::Parser,
    /// This much of the current stretch is played.
    stretch_bytes: usize,
    has_stretch_acted: bool,
    terminal: avt::Terminal,
    /// A job's terminal adds no carriage return to a newline, so the screen does. But programs such
    /// as curses, which set margins on the alternate screen, mean a newline only to move down.
    is_newline_bare: bool,
    past: Past,
    /// This counts the times that the cursor was sent to another row, or the screen was replaced.
    moves: u64,
}

/// `Past` holds what has left the screen since it was last cleared.
#[derive(Default)]
struct Past {
    scrolled: String,
    room: usize,
    has_overflowed: bool,
    /// The alternate screen showed this when it was left.
    last_frame: String,
}

impl Screen {
    pub fn new(columns: NonZeroU16, rows: NonZeroU16) -> Self {
        Self {
            decoder: Decoder::default(),
            parser: avt::Parser::new(),
            stretch_bytes: 0,
            has_stretch_acted: false,
            terminal: avt::Terminal::new(columns.get().into(), rows.get().into())
                .expect("neither size is zero"),
            is_newline_bare: false,
            past: Past::default(),
            moves: 0,
        }
    }

    /// Makes a screen of the size that a job's terminal has.
    pub fn of_job() -> Self {
        Self::new(crate::os::TERMINAL_COLUMNS, crate::os::TERMINAL_ROWS)
    }

    /// Plays more output. It may end anywhere, even inside a character or a sequence.
    pub fn feed(&mut self, bytes: &[u8]) {
        let mut decoder = std::mem::take(&mut self.decoder);
        decoder.feed(bytes, &mut |text| self.play(text.unwrap_or("\u{fffd}")));
        self.decoder = decoder;
    }

    /// Gives every row, from the top, without the blanks at its end.
    pub fn rows(&self) -> impl Iterator<Item = String> {
        let rows = self.terminal.screen().visible_rows();
        rows.map(|row| row.text().trim_end().to_owned())
    }

    /// Gives the rows as lines, down to the last that is not blank.
    pub fn text(&self) -> String {
        as_lines(&self.rows().collect::<Vec<_>>().join("\n"))
    }

    /// Gives every row as cells, from the top.
    pub fn cells(&self) -> impl Iterator<Item = &[avt::Cell]> {
        self.terminal.screen().visible_rows().map(Row::cells)
    }

    pub fn cursor(&self) -> avt::Cursor {
        self.terminal.cursor()
    }

    /// Gives the text of the cursor's row, up to the cursor.
    pub fn before_cursor(&self) -> String {
        let cursor = self.cursor();
        let cells = self.cells().nth(cursor.row).into_iter().flatten();
        let cells = cells.take(cursor.col).filter(|cell| cell.width() > 0);
        cells.map(avt::Cell::char).collect()
    }

    /// Says whether the program expects the arrow keys in their application form.
    pub fn has_application_keys(&self) -> bool {
        self.terminal.cursor_key_app_mode()
    }

    /// Says whether a full-screen program has the terminal.
    pub fn is_alternate(&self) -> bool {
        self.terminal.active_screen_kind() == ScreenKind::Alternate
    }

    /// Keeps up to `bytes` of the rows that scroll away from now on, and forgets earlier ones.
    pub(super) fn start_transcript(&mut self, bytes: usize) {
        self.past = Past {
            room: bytes,
            ..Past::default()
        };
    }

    /// Says that output from before this screen was made belongs to its transcript.
    pub(super) fn lose_transcript(&mut self) {
        self.past.has_overflowed = true;
    }

    pub(super) fn has_transcript(&self) -> bool {
        self.is_alternate() || !self.past.has_overflowed
    }

    /// Gives what a person could see or scroll back to, with wrapped lines whole. The last screen of
    /// a full-screen program that has ended comes first.
    pub(super) fn transcript(&self) -> Option<String> {
        if self.is_alternate() {
            return Some(self.text());
        }
        let mut text = self.past.scrolled.clone();
        let rows = self.terminal.screen().visible_rows();
        rows.for_each(|row| append(&mut text, row));
        (self.has_transcript()).then(|| self.past.last_frame.clone() + &as_lines(&text))
    }

    pub(super) fn moves(&self) -> u64 {
        self.moves
    }

    fn play(&mut self, mut text: &str) {
        let mut parser = std::mem::take(&mut self.parser);
        while !text.is_empty() {
            let now;
            (now, text) =
                text.split_at(text.ceil_char_boundary(STRETCH_BYTES - self.stretch_bytes));
            for function in parser.feed(now) {
                self.has_stretch_acted = true;
                self.execute(function);
            }
            self.stretch_bytes += now.len();
            if self.stretch_bytes >= STRETCH_BYTES {
                if !self.has_stretch_acted {
                    parser = avt::Parser::new();
                }
                (self.stretch_bytes, self.has_stretch_acted) = (0, false);
            }
        }
        self.parser = parser;
    }

    fn execute(&mut self, function: Function<'_>) {
        use Function::*;
        let (was_alternate, cursor) = (self.is_alternate(), self.terminal.cursor());
        let clears = match &function {
            Ris | Ed(EdScope::All | EdScope::ScrollAll) => true,
            Ed(EdScope::Below) => (cursor.row, cursor.col) == (0, 0),
            _ => false,
        };
        let moves = matches!(
            function,
            Cuu(_) | Cud(_) | Cnl(_) | Cpl(_) | Cup(..) | Vpa(_) | Ri | Decrc | Scorc
        );
        self.is_newline_bare |= was_alternate && matches!(function, Decstbm(..));
        let frame = (was_alternate && leaves_alternate(&function)).then(|| self.text());
        let function = match function {
            Lf if !self.is_newline_bare => Nel,
            // A few bytes must not cost the time of hundreds of rows.
            Rep(times) => Rep(times.min(self.terminal.size().0 as u16)),
            other => other,
        };
        self.terminal.execute_with(function, &mut self.past);
        if clears && !was_alternate {
            self.start_transcript(self.past.room);
        }
        if let Some(frame) = frame {
            (self.past.last_frame, self.is_newline_bare) = (frame, false);
        }
        self.moves += u64::from(moves || clears || was_alternate != self.is_alternate());
    }
}

fn leaves_alternate(function: &Function<'_>) -> bool {
    use avt::ansi::DecMode::{AltScreenBuffer, SaveCursorAltScreenBuffer};
    match function {
        Function::Decrst(modes) => (modes.as_slice().iter())
            .any(|mode| matches!(mode, AltScreenBuffer | SaveCursorAltScreenBuffer)),
        other => matches!(other, Function::Ris),
    }
}

impl Observer for &mut Past {
    type Output = ();

    fn evicted(&mut self, _: &mut Observation<'_>, row: &Row) {
        self.has_overflowed |= self.scrolled.len() >= self.room;
        if !self.has_overflowed {
            append(&mut self.scrolled, row);
        }
    }

    fn end(&mut self, _: &mut Observation<'_>) {}
}

fn append(text: &mut String, row: &Row) {
    text.push_str(&row.text());
    if !row.wraps_to_next() {
        text.truncate(text.trim_end_matches(' ').len());
        text.push('\n');
    }
}

fn as_lines(text: &str) -> String {
    match text.trim_end() {
        "" => String::new(),
        text => format!("{text}\n"),
    }
}
