//! Draws a job's screen on the person's terminal, below a heading.
//!
//! Only characters and their styles are taken from the job. Every sequence is written here, so a job
//! cannot set the title or the clipboard, or make the terminal answer.

use avt::{Cell, Color, Pen};
use terminal_size::{Height, Width};

use super::progress::{DEFAULT_SIZE, fit};
use super::{Failure, print};
use crate::store::visible;
use crate::view::Screen;

/// This takes the alternate screen and turns wrapping off.
const ENTER: &str = "\x1b[?1049h\x1b[?7l";
const LEAVE: &str = "\x1b[0m\x1b[?1l\x1b[?7h\x1b[?25h\x1b[?1049l";

/// Dropping this gives the terminal its own screen back.
pub(super) struct Mirror {
    has_colours: bool,
    /// The last frame, with the size that it was drawn for.
    drawn: (String, usize, usize),
}

impl Mirror {
    pub fn open() -> Result<Self, Failure> {
        print::output(ENTER)?;
        Ok(Self {
            has_colours: std::env::var_os("NO_COLOR").is_none_or(|it| it.is_empty()),
            drawn: Default::default(),
        })
    }

    pub fn draw(&mut self, heading: &str, screen: &Screen) -> Result<(), Failure> {
        let (Width(columns), Height(rows)) = terminal_size::terminal_size().unwrap_or(DEFAULT_SIZE);
        let (columns, rows) = (usize::from(columns).max(1), usize::from(rows).max(2) - 1);
        let (lines, (row, column)) = lay_out(screen, columns);
        let top = (lines.len().saturating_sub(rows)).min(row);

        let heading = fit(&visible(heading), columns);
        let mut frame = format!("\x1b[?25l\x1b[H\x1b[0m\x1b[2K\x1b[7m{heading}\x1b[0m");
        for index in 0..rows {
            frame += &format!("\x1b[{}H\x1b[2K", index + 2);
            self.paint(
                lines.get(top + index).copied().unwrap_or_default(),
                &mut frame,
            );
        }
        let switch = |is_on| if is_on { 'h' } else { 'l' };
        frame += &format!(
            "\x1b[{};{}H\x1b[?1{}\x1b[?25{}",
            row - top + 2,
            column + 1,
            switch(screen.has_application_keys()),
            switch(screen.cursor().visible),
        );
        let drawn = (frame, columns, rows);
        if drawn != self.drawn {
            print::output(&drawn.0)?;
            self.drawn = drawn;
        }
        Ok(())
    }

    fn paint(&self, cells: &[Cell], frame: &mut String) {
        let mut pen = Pen::default();
        for cell in cells.iter().filter(|cell| cell.width() > 0) {
            if *cell.pen() != pen {
                pen = *cell.pen();
                *frame += &self.style(&pen);
            }
            frame.push(
                Some(cell.char())
                    .filter(|it| !it.is_control())
                    .unwrap_or(' '),
            );
        }
        if !pen.is_default() {
            *frame += "\x1b[0m";
        }
    }

    fn style(&self, pen: &Pen) -> String {
        let marks = [
            (pen.is_bold(), ";1"),
            (pen.is_faint(), ";2"),
            (pen.is_italic(), ";3"),
            (pen.is_underline(), ";4"),
            (pen.is_inverse(), ";7"),
        ];
        let mut codes = String::from_iter(marks.iter().filter(|it| it.0).map(|it| it.1));
        for (layer, colour) in [(38, pen.foreground()), (48, pen.background())] {
            codes += &match colour.filter(|_| self.has_colours) {
                Some(Color::Indexed(index)) => format!(";{layer};5;{index}"),
                Some(Color::RGB(it)) => format!(";{layer};2;{};{};{}", it.r, it.g, it.b),
                None => continue,
            };
        }
        format!("\x1b[0{codes}m")
    }
}

impl Drop for Mirror {
    fn drop(&mut self) {
        let _ = print::output(LEAVE);
    }
}

/// Fits a screen to a narrower window, and gives its lines with the cursor's line and column. Rows
/// wrap, but a full-screen program keeps its shape and is cut to the part that has the cursor.
fn lay_out(screen: &Screen, columns: usize) -> (Vec<&[Cell]>, (usize, usize)) {
    let cursor = screen.cursor();
    let (mut lines, mut place) = (Vec::new(), (0, 0));
    for (index, cells) in screen.cells().enumerate() {
        let is_used = |cell: &Cell| cell.char() != ' ' || !cell.pen().is_default();
        let used = cells.iter().rposition(is_used).map_or(0, |last| last + 1);
        let mut parts = Vec::from_iter(cells[..used].chunks(columns));
        let part = cursor.col.min(cells.len() - 1) / columns;
        if screen.is_alternate() {
            parts = Vec::from_iter(parts.get(part).copied());
        }
        let mut least = 1;
        if index == cursor.row {
            least += if screen.is_alternate() { 0 } else { part };
            place = (lines.len() + least - 1, cursor.col - part * columns);
        }
        parts.resize(parts.len().max(least), &[]);
        lines.extend(parts);
    }
    let last = lines.iter().rposition(|it| !it.is_empty()).unwrap_or(0);
    lines.truncate(last.max(place.0) + 1);
    (lines, place)
}
