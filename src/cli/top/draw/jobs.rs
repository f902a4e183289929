//! The list of jobs, and the pane below it.

use std::time::SystemTime;

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::style::{Style, Stylize};
use ratatui::text::{Line, Span};
use unicode_width::UnicodeWidthStr;

use super::{CURSOR, first_row, put, take_top};
use crate::cli::top::board::Board;
use crate::cli::top::pane::{Pane, Tab};
use crate::cli::top::text::{Row, cell};
use crate::engine::Status;
use crate::reply::console;
use crate::store::ChangeCounts;

const GUTTER: &str = " │ ";
/// This marks the job in the pane while the cursor is on a question.
const SHOWN: &str = "· ";
const LEAST_PANE_ROWS: usize = 4;
const WIDEST_NAME: usize = 16;
const EMPTY: &str = " No jobs yet. They appear here as your agents run commands. To try it, run `oarlock -c 'echo hello'` in another terminal.";

pub fn draw(frame: &mut Frame, mut area: Rect, board: &mut Board) {
    let (width, height) = (usize::from(area.width), usize::from(area.height));
    let Some(job) = board.shown_job().cloned() else {
        take_top(&mut area, 1);
        let text = if board.is_listed { EMPTY } else { "" };
        return put(frame, area, Row::plain(text).wrapped(width));
    };
    let count = board.jobs.len();
    let listed = count.min((height / 3).max(1));
    let has_pane = height > listed + LEAST_PANE_ROWS;
    let listed = if has_pane {
        listed
    } else {
        height.saturating_sub(1)
    };
    let names = board.jobs.iter().map(|it| name(it).width());
    let name_width = names.max().unwrap_or(0).clamp(9, WIDEST_NAME);
    let at = board.jobs.iter().position(|it| board.is_at(&it.whole.id));
    let first = first_row(at, count, listed);
    let place = match count > listed {
        true => format!("{}-{} of {count} ", first + 1, first + listed),
        false => String::new(),
    };
    let headings = format!("  STATE       TIME  {:name_width$}  COMMAND", "WORKSPACE");
    let headings = cell(&headings, width.saturating_sub(place.len())) + &place;
    put(frame, take_top(&mut area, 1), [Line::from(headings).dim()]);
    let rows = board.jobs.iter().skip(first).take(listed);
    let rows = rows.map(|it| {
        let marker = match &it.whole.id {
            id if board.is_at(id) => CURSOR,
            id if has_pane && *id == job.whole.id => SHOWN,
            _ => "  ",
        };
        row(it, marker, name_width, width)
    });
    put(frame, take_top(&mut area, listed), rows);
    if has_pane {
        pane(frame, area, &job, &mut board.pane);
    }
}

fn name(job: &Status) -> String {
    let name = job.workspace.file_name();
    (name.unwrap_or(job.workspace.as_os_str()).to_string_lossy()).into_owned()
}

fn row(job: &Status, marker: &'static str, name_width: usize, width: usize) -> Line<'static> {
    let (whole, has_cursor) = (&job.whole, marker == CURSOR);
    let style = match whole.state.is_live() {
        true if job.awaits_input || !job.questions.is_empty() => Style::new().yellow().bold(),
        true => Style::new().green().bold(),
        false if whole.has_succeeded() => Style::new(),
        false => Style::new().red(),
    };
    let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
    let time = console::duration(match whole.state.is_live() {
        true => (now.as_millis() as u64).saturating_sub(job.started_ms),
        false => whole.duration_ms,
    });
    let mut marks = String::from_iter(job.ports.iter().take(2).map(|it| format!(" :{it}")));
    if let Some(files) = changed_files(job) {
        marks += &format!(" {}", console::plural(files, "change"));
    }
    let mut line = Line::from(marker);
    let style = if has_cursor { Style::new() } else { style };
    line.push_span(Span::styled(cell(&console::state(job), 9), style));
    line.push_span(format!("{time:>7}  {}  ", cell(&name(job), name_width)));
    let room = width.saturating_sub(line.width() + marks.len() + 1);
    line.push_span(cell(&whole.command, room));
    line.push_span(marks.dim());
    if has_cursor { line.reversed() } else { line }
}

fn changed_files(job: &Status) -> Option<u64> {
    let sum =
        |it: ChangeCounts| (it.created.saturating_add(it.modified)).saturating_add(it.deleted);
    job.changes.map(sum).filter(|&files| files > 0)
}

fn pane(frame: &mut Frame, mut area: Rect, job: &Status, pane: &mut Pane) {
    let width = usize::from(area.width);
    let title_place = take_top(&mut area, 1);
    let facts = console::facts(job).join(" · ");
    if !facts.is_empty() {
        let line = Line::from(vec![GUTTER.dim(), cell(&facts, width - 3).cyan()]);
        put(frame, take_top(&mut area, 1), [line]);
    }
    let rows = pane.content.rows.iter();
    let lines: Vec<_> = match pane.content.is_picture {
        true => rows.map(Row::unwrapped).collect(),
        false => rows.flat_map(|it| it.wrapped(width - 3)).collect(),
    };
    pane.height = area.height.into();
    let hidden = lines.len().saturating_sub(pane.height);
    pane.scrolled = pane.scrolled.min(hidden);
    let first = match pane.tab {
        Tab::Output => hidden - pane.scrolled,
        _ => pane.scrolled,
    };
    put(
        frame,
        title_place,
        [title(job, pane.tab, hidden - first, width)],
    );
    put(frame, area, std::iter::repeat(GUTTER.dim().into()));
    (area.x, area.width) = (area.x + 3, area.width - 3);
    put(frame, area, lines.into_iter().skip(first));
}

fn title(job: &Status, shown: Tab, rows_below: usize, width: usize) -> Line<'static> {
    let mut line = Line::from(" ╭─".dim());
    for tab in Tab::ALL {
        let name = match tab {
            Tab::Output if job.has_terminal => "Screen",
            Tab::Output => "Output",
            Tab::Changes => "Changes",
            Tab::Details => "Details",
        };
        line.push_span(match tab == shown {
            true => format!("[{name}]").bold(),
            false => format!(" {name} ").dim(),
        });
    }
    let mut end = format!(" {} ", job.whole.id);
    if rows_below > 0 {
        end = format!(" {rows_below} more below ─{end}");
    }
    let rule = "─".repeat(width.saturating_sub(line.width() + end.width()));
    line.push_span((rule + &end).dim());
    line
}
