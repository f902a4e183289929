//! Making anyone's text into rows that hold no control character and fit their place.

use ratatui::style::Style;
use ratatui::text::Line;
use unicode_width::UnicodeWidthStr;

use crate::store::visible;

const TAB_STOP: usize = 8;
const CLIPPED_CHARS: usize = 1000;

/// A row is one line of text that is safe to draw.
pub struct Row {
    text: String,
    style: Style,
}

impl Row {
    pub fn new(line: &str, style: Style) -> Self {
        let (mut text, mut column) = (String::new(), 0);
        for (index, piece) in line.split('\t').map(visible).enumerate() {
            let gap = if index == 0 {
                0
            } else {
                TAB_STOP - column % TAB_STOP
            };
            text.extend(std::iter::repeat_n(' ', gap));
            text += &piece;
            column += gap + piece.width();
        }
        Self { text, style }
    }

    pub fn plain(line: &str) -> Self {
        Self::new(line, Style::new())
    }

    /// A note is our own remark among a job's lines.
    pub fn note(line: &str) -> Self {
        Self::new(line, Style::new().dim().italic())
    }

    /// Keeps the start of a line that may be a whole minified file.
    pub fn clipped(line: &str, style: Style) -> Self {
        match line.char_indices().nth(CLIPPED_CHARS) {
            Some((end, _)) => Self::new(&format!("{}…", &line[..end]), style),
            None => Self::new(line, style),
        }
    }

    pub fn unwrapped(&self) -> Line<'static> {
        Line::styled(self.text.clone(), self.style)
    }

    /// Breaks after a space where it can, and drops nothing. What continues an indented row is
    /// indented too, so that a long command cannot start a row where our own words do.
    pub fn wrapped(&self, width: usize) -> Vec<Line<'static>> {
        let indent = self.text.len() - self.text.trim_start_matches([' ', '-']).len();
        let (mut lines, mut rest, mut margin) = (Vec::new(), self.text.as_str(), 0);
        loop {
            let mut end = fitting(rest, width.saturating_sub(margin));
            if end < rest.len() {
                let space = rest[..end].rfind(' ').filter(|&at| at > end / 2);
                end = space.map_or(end, |at| at + 1);
            }
            let text = format!("{:margin$}{}", "", &rest[..end]);
            lines.push(Line::styled(text, self.style));
            (rest, margin) = (&rest[end..], indent.min(width / 4));
            if rest.is_empty() {
                return lines;
            }
        }
    }
}

/// Says how many bytes fit. That is at least one character, so that wrapping always ends.
fn fitting(text: &str, width: usize) -> usize {
    let mut used = 0;
    let overflows = |&(at, character): &(usize, char)| {
        used += crate::cli::progress::columns_of(character);
        used > width && at > 0
    };
    text.char_indices()
        .find(overflows)
        .map_or(text.len(), |it| it.0)
}

/// Gives text that is safe to draw and `width` wide, and marks a cut.
pub fn cell(text: &str, width: usize) -> String {
    let mut text = visible(text);
    if fitting(&text, width) < text.len() {
        text.truncate(fitting(&text, width.saturating_sub(1)));
        text.push('…');
    }
    let padding = width.saturating_sub(text.width());
    text + &" ".repeat(padding)
}
