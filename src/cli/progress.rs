//! How a command or a graph's steps are getting on, redrawn in place on a terminal and erased at the end.
//!
//! A frame always fits the screen: the cursor cannot return to lines that wrapped or scrolled away.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::io::{self, IsTerminal};
use std::time::Duration;

use terminal_size::{Height, Width};
use unicode_width::UnicodeWidthChar;

use super::print;
use crate::engine::{Job, State, Status, StepStatus};
use crate::store::visible;

/// Columns and rows of a terminal that does not tell its size.
pub(super) const DEFAULT_SIZE: (Width, Height) = (Width(80), Height(24));
/// The width of the longest word for a step's state.
const STATE_COLUMNS: usize = 9;
/// Ids are aligned up to this width.
const ID_COLUMNS: usize = 20;

/// A command gives way to its latest line beyond this width.
const COMMAND_COLUMNS: usize = 20;
const ERASE_LINE: &str = "\r\x1b[K";

#[derive(Default)]
pub(super) struct Progress {
    drawn_lines: Cell<usize>,
    /// A lone command's line is shown, and the cursor rests at its end.
    has_open_line: Cell<bool>,
    /// Each running step printed this last.
    latest: RefCell<BTreeMap<usize, String>>,
}

impl Progress {
    /// The time and the latest lines are looked at this often, so a quick command shows nothing.
    pub const TICK: Duration = Duration::from_millis(500);

    /// A display on standard error, if that is a terminal which can move its cursor.
    pub fn on_terminal() -> Option<Self> {
        let is_dumb = std::env::var_os("TERM").is_some_and(|name| name == "dumb");
        (io::stderr().is_terminal() && !is_dumb).then(Self::default)
    }

    /// Draws the job as it stands, with its latest lines.
    pub fn tick(&self, job: &Job) {
        let status = job.status();
        if status.steps.is_empty() {
            let latest = job.latest_line(0).unwrap_or_default();
            let line = format!("[{}] {}", elapsed(&status.whole), visible(&latest));
            print::to_stderr(&format!("{ERASE_LINE}{}", fit(&line, room().0)));
            self.has_open_line.set(true);
            return;
        }
        let running =
            (0..status.steps.len()).filter(|&it| status.steps[it].state == State::Running);
        let latest = running
            .take(room().1)
            .filter_map(|it| Some((it, visible(&job.latest_line(it)?))));
        self.latest.replace(latest.collect());
        self.draw_steps(status);
    }

    pub fn draw_steps(&self, status: &Status) {
        if !status.steps.is_empty() {
            let (columns, rows) = room();
            let lines = frame(status, &self.latest.borrow(), rows);
            self.replace(&Vec::from_iter(lines.iter().map(|line| fit(line, columns))));
        }
    }

    /// Makes way for other text.
    pub fn erase(&self) {
        if self.has_open_line.take() {
            print::to_stderr(ERASE_LINE);
        }
        self.replace(&[]);
    }

    fn replace(&self, lines: &[String]) {
        let mut text = match self.drawn_lines.replace(lines.len()) {
            0 => String::new(),
            drawn => format!("\r\x1b[{drawn}A\x1b[J"),
        };
        text.extend(lines.iter().flat_map(|line| [line, "\n"]));
        print::to_stderr(&text);
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.erase();
    }
}

/// Gives the columns and rows that a frame may fill.
fn room() -> (usize, usize) {
    let (Width(columns), Height(rows)) =
        terminal_size::terminal_size_of(io::stderr()).unwrap_or(DEFAULT_SIZE);
    // The cursor rests on a row of its own, and some terminals wrap at the last column.
    (
        columns.saturating_sub(1).into(),
        rows.saturating_sub(1).into(),
    )
}

fn elapsed(step: &StepStatus) -> String {
    match step.duration_ms / 1000 {
        seconds @ ..60 => format!("{seconds}s"),
        seconds => format!("{}m{:02}s", seconds / 60, seconds % 60),
    }
}

/// Gives at most `rows` lines: a summary, then the steps that matter most, in list order.
fn frame(status: &Status, latest: &BTreeMap<usize, String>, rows: usize) -> Vec<String> {
    let (job_id, steps) = (&status.whole.id, &status.steps);
    let mut shown: Vec<usize> = (0..steps.len()).collect();
    shown.sort_by_key(|&index| rank(&steps[index]));
    shown.truncate(rows.saturating_sub(1));
    shown.sort_unstable();

    let id_columns = shown.iter().map(|&index| steps[index].id.len()).max();
    let id_columns = id_columns.unwrap_or(0).min(ID_COLUMNS);
    let mut lines = vec![summary(job_id, steps, steps.len() - shown.len())];
    lines.extend(
        shown
            .iter()
            .map(|&index| row(&steps[index], latest.get(&index), id_columns)),
    );
    lines.truncate(rows);
    lines
}

fn rank(step: &StepStatus) -> u8 {
    match step.state {
        State::Running => 0,
        _ if has_failed(step) => 1,
        State::Pending => 2,
        _ => 3,
    }
}

fn has_failed(step: &StepStatus) -> bool {
    match step.state {
        State::Pending | State::Running | State::Skipped => false,
        State::Exited => step.exit_code != Some(0),
        _ => true,
    }
}

fn is_done(step: &StepStatus) -> bool {
    !matches!(step.state, State::Pending | State::Running)
}

fn summary(job_id: &str, steps: &[StepStatus], hidden: usize) -> String {
    let done = steps.iter().filter(|step| is_done(step)).count();
    let failed = steps.iter().filter(|step| has_failed(step)).count();
    let mut line = format!("{job_id}: {done} of {} steps done", steps.len());
    for (count, what) in [(failed, "failed"), (hidden, "not shown")] {
        if count > 0 {
            line += &format!(", {count} {what}");
        }
    }
    line
}

fn row(step: &StepStatus, latest: Option<&String>, id_columns: usize) -> String {
    let state = match (step.state, step.exit_code) {
        (State::Exited, Some(0)) => "ok".to_owned(),
        (State::Exited, Some(code)) => format!("exit {code}"),
        (state, _) => state.to_string(),
    };
    let time = match step.state {
        State::Running => elapsed(step),
        State::Pending | State::Skipped => String::new(),
        _ => format!("{:.1}s", step.duration_ms as f64 / 1000.0),
    };
    let (id, mut command) = (&step.id, step.command.clone());
    if let Some(latest) = latest.filter(|_| step.state == State::Running) {
        let start = fit(&command, COMMAND_COLUMNS);
        let cut = if start.len() < command.len() {
            "…"
        } else {
            ""
        };
        command = format!("{start}{cut} · {latest}");
    }
    format!("  {state:STATE_COLUMNS$} {time:>7}  {id:id_columns$}  {command}")
}

/// A selector can widen the character before it.
pub(super) fn columns_of(character: char) -> usize {
    character.width().unwrap_or(0) + usize::from(character == '\u{fe0f}')
}

/// Gives as much of `line` as `columns` hold, with control characters spelt out.
pub(super) fn fit(line: &str, columns: usize) -> String {
    let mut used = 0;
    let fits = |character: &char| {
        used += columns_of(*character);
        used <= columns
    };
    print::escape(line).chars().take_while(fits).collect()
}

#[cfg(test)]
mod tests {
    use super::fit;

    #[test]
    fn a_line_is_cut_by_its_width_on_the_screen() {
        assert_eq!(fit("abcdef", 4), "abcd");
        assert_eq!(fit("日本語", 5), "日本");
        assert_eq!(fit("a\nb\x1b[2J", 80), r"a\nb\u{1b}[2J");
    }
}
