//! Where everything goes on the screen.
//!
//! Questions stand at the top, in the only box. A job's text stands below the list of jobs, and
//! always behind a gutter. That tells the two apart without colour.

mod jobs;
mod questions;

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::style::{Style, Stylize};
use ratatui::text::{Line, Span};

use super::board::Board;
use super::keys;
use super::text::Row;
use crate::reply::console::plural;

const LEAST_COLUMNS: u16 = 40;
const LEAST_ROWS: u16 = 14;
const MOST_REMARK_ROWS: usize = 4;
const CURSOR: &str = "› ";

pub fn all(frame: &mut Frame, board: &mut Board) {
    let mut area = frame.area();
    board.set_legible(area.width >= LEAST_COLUMNS && area.height >= LEAST_ROWS);
    if !board.is_legible {
        let text = format!("Enlarge the window to {LEAST_COLUMNS}x{LEAST_ROWS}, or press q.");
        return put(frame, area, Row::plain(&text).wrapped(area.width.into()));
    }
    heading(frame, take_top(&mut area, 1), board);
    put(frame, take_bottom(&mut area, 1), [key_bar(board)]);
    let remark = remark(board, area.width.into());
    put(frame, take_bottom(&mut area, remark.len()), remark);
    questions::draw(frame, &mut area, board);
    jobs::draw(frame, area, board);
}

fn heading(frame: &mut Frame, area: Rect, board: &Board) {
    let running = board.jobs.iter().filter(|it| !it.is_over).count();
    let mut counts = format!("  {running} running");
    if !board.questions.is_empty() {
        counts += &format!(", {}", plural(board.questions.len() as u64, "question"));
    }
    let title = Line::from(vec![" oarlock ".bold().reversed(), counts.into()]);
    let mut hints = Vec::from_iter(hint("↑↓", "choose"));
    hints.extend(
        board
            .is_pinned
            .then(|| hint("Esc", "follow"))
            .into_iter()
            .flatten(),
    );
    hints.extend(hint("q", "quit"));
    let hints = Line::from(hints).right_aligned();
    if title.width() + hints.width() < area.width.into() {
        frame.render_widget(hints, area);
    }
    frame.render_widget(title, area);
}

fn hint(key: &str, label: &str) -> [Span<'static>; 2] {
    [format!(" {key} ").bold(), format!("{label} ").into()]
}

/// The keys that act are faint while they are disarmed.
fn key_bar(board: &Board) -> Line<'static> {
    let mut spans = Vec::new();
    for offer in keys::offers(board) {
        let (key, label) = match board.is_armed() {
            true => (Style::new().bold().reversed(), Style::new()),
            false => (Style::new().dim(), Style::new().dim()),
        };
        spans.push(Span::styled(format!(" {} ", offer.key), key));
        spans.push(Span::styled(format!(" {}  ", offer.label), label));
    }
    if board.job().is_some() {
        if !board.questions.is_empty() {
            spans.extend(hint("y", "question"));
        }
        spans.extend(hint("Tab", "view"));
        spans.extend(hint("PgUp PgDn", "scroll"));
    }
    Line::from(spans)
}

/// It has one row even when empty, so that a short remark moves nothing.
fn remark(board: &Board, width: usize) -> Vec<Line<'static>> {
    let rows = (board.remark.lines()).map(|it| Row::new(&format!(" {it}"), Style::new().cyan()));
    let mut lines = Vec::from_iter(rows.flat_map(|it| it.wrapped(width)));
    if lines.len() > MOST_REMARK_ROWS {
        let more = lines.split_off(MOST_REMARK_ROWS - 1).len();
        lines.push(format!(" and {more} more lines").cyan().into());
    }
    lines.resize(lines.len().max(1), Line::default());
    lines
}

fn put<'a>(frame: &mut Frame, area: Rect, lines: impl IntoIterator<Item = Line<'a>>) {
    for (row, line) in area.rows().zip(lines) {
        frame.render_widget(line, row);
    }
}

fn take_top(area: &mut Rect, rows: usize) -> Rect {
    let height = rows.min(area.height.into()) as u16;
    let taken = Rect { height, ..*area };
    (area.y, area.height) = (area.y + height, area.height - height);
    taken
}

fn take_bottom(area: &mut Rect, rows: usize) -> Rect {
    let height = rows.min(area.height.into()) as u16;
    area.height -= height;
    Rect::new(area.x, area.bottom(), area.width, height)
}

/// Says which of a list's rows comes first, so that the one at `cursor` is in sight.
fn first_row(cursor: Option<usize>, count: usize, height: usize) -> usize {
    let centred = cursor.unwrap_or(0).saturating_sub(height / 2);
    centred.min(count.saturating_sub(height))
}
