//! What is shown of one job: its output, its changes or its details.

use std::time::{Duration, Instant};

use ratatui::style::Style;

use super::text::Row;
use super::{Context, Failure, explain};
use crate::engine::{Cause, Error, Status};
use crate::reply::{console, diff, history};
use crate::store::archive::Reader;
use crate::store::{ERRORS, OUTPUT, Record};

const MOST_ROWS: usize = 2000;
const MOST_PATHS: usize = 200;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Tab {
    #[default]
    Output,
    Changes,
    Details,
}

impl Tab {
    pub const ALL: [Self; 3] = [Self::Output, Self::Changes, Self::Details];

    /// A running job is read again after this long.
    fn interval(self) -> Duration {
        Duration::from_millis(match self {
            Self::Output => 150,
            Self::Changes | Self::Details => 2000,
        })
    }
}

#[derive(Default)]
pub struct Content {
    pub rows: Vec<Row>,
    /// These are the rows of a picture, which wrapping would ruin.
    pub is_picture: bool,
    /// The output had this many bytes.
    bytes: Option<u64>,
}

#[derive(Default)]
pub struct Pane {
    pub tab: Tab,
    id: String,
    pub content: Content,
    /// The view is this many rows from its home, which is the end of output and the start of all else.
    pub scrolled: usize,
    /// The last drawing had this many rows.
    pub height: usize,
    /// This is absent once nothing will change.
    due: Option<Instant>,
    /// One load runs at a time, however fast the cursor moves.
    is_loading: bool,
}

pub struct Order {
    job: Status,
    tab: Tab,
    known_bytes: Option<u64>,
}

pub struct Loaded {
    order: Order,
    /// This is absent if nothing has changed.
    content: Option<Content>,
}

impl Pane {
    pub fn show(&mut self, tab: Tab) {
        (self.tab, self.content, self.scrolled) = (tab, Content::default(), 0);
        self.due = Some(Instant::now());
    }

    pub fn turn(&mut self, by: isize) {
        let count = Tab::ALL.len() as isize;
        self.show(Tab::ALL[(self.tab as isize + by).rem_euclid(count) as usize]);
    }

    pub fn scroll(&mut self, pages_down: isize) {
        let rows = pages_down * self.height.saturating_sub(1).max(1) as isize;
        let rows = if self.tab == Tab::Output { -rows } else { rows };
        self.scrolled = self.scrolled.saturating_add_signed(rows);
    }

    /// Output stands still while the person has scrolled back in it.
    pub fn next_load(&self) -> Option<Instant> {
        let is_held = self.tab == Tab::Output && self.scrolled > 0;
        self.due.filter(|_| !self.is_loading && !is_held)
    }

    /// Turns to `job`, and says what to load if that is due.
    pub fn order(&mut self, job: Status, now: Instant) -> Option<Order> {
        if self.id != job.whole.id {
            self.id.clone_from(&job.whole.id);
            self.show(self.tab);
            self.due = Some(now);
        }
        self.next_load().filter(|&at| at <= now)?;
        self.is_loading = true;
        Some(Order {
            job,
            tab: self.tab,
            known_bytes: self.content.bytes,
        })
    }

    pub fn fill(&mut self, Loaded { order, content }: Loaded) {
        self.is_loading = false;
        let is_wanted = order.job.whole.id == self.id && order.tab == self.tab;
        if is_wanted && order.known_bytes == self.content.bytes {
            self.due = (!order.job.is_over).then(|| Instant::now() + self.tab.interval());
            if let Some(content) = content {
                self.content = content;
            }
        }
    }
}

impl Order {
    pub fn load(self, context: &Context) -> Loaded {
        let plain = |rows| Content {
            rows,
            ..Content::default()
        };
        let content = match self.tab {
            Tab::Output => self.output(context),
            Tab::Changes => self.changes(context).map(plain).map(Some),
            Tab::Details => Ok(Some(plain(self.details(context)))),
        };
        Loaded {
            content: content.unwrap_or_else(|it| Some(plain(vec![Row::note(&explain(&it))]))),
            order: self,
        }
    }

    fn output(&self, context: &Context) -> Result<Option<Content>, Failure> {
        let id = &self.job.whole.id;
        let unreadable = |source| {
            let id = id.clone();
            Error::from(Cause::Archive { id, source })
        };
        let directory = context.engine.store().job_dir(id);
        let open = |name| Reader::open(&directory, name, None).map_err(unreadable);
        let errors = self.job.errors.as_ref().map(|_| open(ERRORS));
        let readers = Vec::from_iter([open(OUTPUT)?].into_iter().chain(errors.transpose()?));
        let bytes = Some(readers.iter().map(|it| it.end().offset).sum());
        if bytes == self.known_bytes {
            return Ok(None);
        }
        let mut content = Content {
            bytes,
            ..Content::default()
        };
        for reader in &readers {
            let latest = console::latest(reader, self.job.has_terminal).map_err(unreadable)?;
            let cut = || Row::note(&format!("`oarlock logs {id}` prints what came before."));
            content.rows.extend(latest.is_cut.then(cut));
            (content.rows).extend(latest.lines.iter().map(|it| Row::plain(it)));
            content.is_picture |= latest.is_picture;
        }
        if bytes == Some(0) {
            content
                .rows
                .push(Row::note(match self.job.whole.output.bytes {
                    0 => "No output.",
                    _ => "Its output is no longer kept.",
                }));
        }
        Ok(Some(content))
    }

    fn changes(&self, context: &Context) -> Result<Vec<Row>, Failure> {
        let (id, workspace) = (&self.job.whole.id, &self.job.workspace);
        let engine = context.global.engine_in(workspace.clone())?;
        let Some(set) = engine.changes(id)? else {
            return Ok(vec![Row::note("No changes.")]);
        };
        let paths = history::path_lines(&set, workspace);
        let mut rows = Vec::from_iter(paths.iter().take(MOST_PATHS).map(|it| Row::plain(it)));
        let more = || Row::note(&format!("`oarlock changes {id}` lists the other paths."));
        rows.extend((paths.len() > MOST_PATHS).then(more));
        rows.extend((set.job.is_shared).then(|| Row::note(&history::may_be_others(id))));
        for file in diff::of(&engine, &set)? {
            rows.push(Row::plain(""));
            for (number, line) in file.lines().enumerate() {
                if rows.len() >= MOST_ROWS {
                    let rest = format!("`oarlock changes {id} --diff` prints the rest.");
                    rows.push(Row::note(&rest));
                    return Ok(rows);
                }
                let style = match line.chars().next() {
                    _ if number < 2 => Style::new().bold(),
                    Some('+') => Style::new().green(),
                    Some('-') => Style::new().red(),
                    Some('@') => Style::new().cyan(),
                    _ => Style::new(),
                };
                rows.push(Row::clipped(line, style));
            }
        }
        Ok(rows)
    }

    fn details(&self, context: &Context) -> Vec<Row> {
        let mut job = self.job.clone();
        if let Ok(recorded) = Record::read(&context.engine.store().job_dir(&job.whole.id)) {
            job.commands = recorded.commands;
        }
        let lines = console::details(&job);
        lines.iter().map(|it| Row::plain(it)).collect()
    }
}
