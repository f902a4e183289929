//! What a terminal would be left showing of one line.

const BACKSPACE: u8 = 0x08;
const ESCAPE: u8 = 0x1b;

pub fn has_controls(bytes: &[u8]) -> bool {
    memchr::memchr3(ESCAPE, b'\r', BACKSPACE, bytes).is_some()
}

#[derive(Default)]
pub struct Terminal {
    parser: vte::Parser,
    screen: Screen,
}

/// Text that follows a carriage return replaces the line whole, so that two drawings never mix.
#[derive(Default)]
struct Screen {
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
        let screen = &mut self.screen;
        screen.text.clear();
        screen.back = 0;
        while let Some(at) = memchr::memchr3(ESCAPE, b'\r', BACKSPACE, rest) {
            screen.write(&rest[..at]);
            let mut taken = 1;
            match rest[at] {
                b'\r' => screen.is_at_start = true,
                BACKSPACE => screen.back += 1,
                _ => {
                    screen.is_in_sequence = true;
                    taken = self
                        .parser
                        .advance_until_terminated(screen, &rest[at..])
                        .max(1);
                    // A sequence left open would swallow these words, and the next line's.
                    if screen.is_in_sequence {
                        self.parser = vte::Parser::new();
                        rest[at..]
                            .split(|byte| [ESCAPE, b'\r', BACKSPACE].contains(byte))
                            .for_each(|words| screen.write(words));
                    }
                }
            }
            rest = &rest[at + taken..];
        }
        screen.write(rest);
        &screen.text
    }
}

impl Screen {
    fn write(&mut self, text: &[u8]) {
        if !text.is_empty() {
            self.erase_from_cursor();
            self.text.extend_from_slice(text);
        }
    }

    fn erase_from_cursor(&mut self) {
        if std::mem::take(&mut self.is_at_start) {
            self.text.clear();
        }
        for _ in 0..std::mem::take(&mut self.back).min(self.text.len()) {
            while self.text.pop().is_some_and(|byte| byte & 0xc0 == 0x80) {}
        }
    }
}

impl vte::Perform for Screen {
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
            'K' => self.text.clear(),
            'G' if first <= 1 => self.is_at_start = true,
            'D' => self.back = self.back.saturating_add(first.max(1).into()),
            'C' | 'G' => self.write(b" "),
            _ => {}
        }
    }

    fn esc_dispatch(&mut self, _: &[u8], _: bool, _: u8) {
        self.is_in_sequence = false;
    }

    fn osc_dispatch(&mut self, _: &[&[u8]], ends_with_bell: bool) {
        self.is_in_sequence = !ends_with_bell;
    }

    fn terminated(&self) -> bool {
        !self.is_in_sequence
    }
}
