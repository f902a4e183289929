//! The text of one line: what a terminal would be left showing, after whatever it overwrote that
//! was not progress.

use super::progress::is_replaceable;

/// This parts the rows that one line drew. They stay one line until they are shown.
pub const ROW_BREAK: u8 = b'\r';
const BACKSPACE: u8 = 0x08;
const ESCAPE: u8 = 0x1b;

pub fn has_controls(bytes: &[u8]) -> bool {
    memchr::memchr3(ESCAPE, b'\r', BACKSPACE, bytes).is_some()
}

#[derive(Default)]
pub struct Terminal {
    parser: vte::Parser,
    rows: Rows,
}

/// Text that follows a carriage return starts a new drawing, so that two drawings never mix.
#[derive(Default)]
struct Rows {
    /// These are the earlier drawings that stay.
    kept: Vec<u8>,
    /// This drawing was overwritten, and is judged once the next one is known.
    previous: Vec<u8>,
    text: Vec<u8>,
    is_at_start: bool,
    /// The cursor has moved back over this many characters. They stay until something is written.
    back: usize,
    is_in_sequence: bool,
}

impl Terminal {
    pub fn play<'a>(&'a mut self, line: &'a [u8]) -> &'a [u8] {
        let mut rest = line.strip_suffix(b"\r").unwrap_or(line);
        if !has_controls(rest) {
            return rest;
        }
        let rows = &mut self.rows;
        rows.kept.clear();
        rows.text.clear();
        (rows.back, rows.is_at_start) = (0, false);
        while let Some(at) = memchr::memchr3(ESCAPE, b'\r', BACKSPACE, rest) {
            rows.write(&rest[..at]);
            let mut taken = 1;
            match rest[at] {
                b'\r' => rows.is_at_start = true,
                BACKSPACE => rows.back += 1,
                _ => {
                    rows.is_in_sequence = true;
                    taken = self
                        .parser
                        .advance_until_terminated(rows, &rest[at..])
                        .max(1);
                    // A sequence left open would swallow these words, and the next line's.
                    if rows.is_in_sequence {
                        self.parser = vte::Parser::new();
                        rest[at..]
                            .split(|byte| [ESCAPE, b'\r', BACKSPACE].contains(byte))
                            .for_each(|words| rows.write(words));
                    }
                }
            }
            rest = &rest[at + taken..];
        }
        rows.write(rest);
        rows.judge_previous();
        if rows.kept.is_empty() {
            return &rows.text;
        }
        keep(&mut rows.kept, &rows.text);
        &rows.kept
    }
}

impl Rows {
    fn write(&mut self, text: &[u8]) {
        if !text.is_empty() {
            self.erase_from_cursor();
            self.text.extend_from_slice(text);
        }
    }

    fn erase_from_cursor(&mut self) {
        let mut end = self.text.len();
        for _ in 0..std::mem::take(&mut self.back).min(end) {
            let start = self.text[..end]
                .iter()
                .rposition(|byte| byte & 0xc0 != 0x80);
            end = start.unwrap_or(0);
        }
        if std::mem::take(&mut self.is_at_start) || end == 0 {
            self.end_drawing();
        }
        self.text.truncate(end);
    }

    fn end_drawing(&mut self) {
        if !self.text.trim_ascii().is_empty() {
            self.judge_previous();
            std::mem::swap(&mut self.previous, &mut self.text);
        }
        self.text.clear();
    }

    fn judge_previous(&mut self) {
        if !is_replaceable(&self.previous, &self.text) {
            keep(&mut self.kept, &self.previous);
        }
        self.previous.clear();
    }

    /// The cursor goes to another row, and leaves this one standing.
    fn leave_row(&mut self) {
        self.judge_previous();
        keep(&mut self.kept, &self.text);
        self.text.clear();
    }
}

fn keep(kept: &mut Vec<u8>, row: &[u8]) {
    if row.trim_ascii().is_empty() {
        return;
    }
    if !kept.is_empty() {
        // Only the start of a whole line is checked for looking like a marker.
        let brackets = row.iter().take_while(|&&byte| byte == b'[').count();
        let imitates = brackets > 0 && row[brackets..].starts_with(b"oarlock");
        kept.push(if imitates { b' ' } else { ROW_BREAK });
    }
    kept.extend_from_slice(row);
}

impl vte::Perform for Rows {
    fn print(&mut self, character: char) {
        self.is_in_sequence = false;
        self.write(character.encode_utf8(&mut [0; 4]).as_bytes());
    }

    fn csi_dispatch(&mut self, parameters: &vte::Params, _: &[u8], _: bool, action: char) {
        self.is_in_sequence = false;
        let first = parameters
            .iter()
            .next()
            .and_then(|values| values.first().copied())
            .unwrap_or(0);
        match action {
            'K' | 'J' if first == 0 => self.erase_from_cursor(),
            'K' => self.end_drawing(),
            'A' | 'F' | 'u' => self.is_at_start = true,
            'B' | 'E' | 'H' | 'f' | 'd' => self.leave_row(),
            'G' if first <= 1 => self.is_at_start = true,
            'D' => self.back = self.back.saturating_add(first.max(1).into()),
            'C' | 'G' => self.write(b" "),
            _ => {}
        }
    }

    fn esc_dispatch(&mut self, intermediates: &[u8], _: bool, action: u8) {
        self.is_in_sequence = false;
        self.is_at_start |= intermediates.is_empty() && b"cM8".contains(&action);
    }

    fn osc_dispatch(&mut self, _: &[&[u8]], ends_with_bell: bool) {
        self.is_in_sequence = !ends_with_bell;
    }

    fn terminated(&self) -> bool {
        !self.is_in_sequence
    }
}
