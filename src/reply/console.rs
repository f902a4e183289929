//! The words and the output that the console shows of a job. Looking counts as no expansion.

use std::io;
use std::ops::ControlFlow;

use super::{notices, phrases, reach, screen};
use crate::store::archive::{Chunk, Reader};
use crate::store::{Notice, Status};
use crate::view::{PlainText, Screen};

pub use phrases::{duration, plural};

const TAIL_BYTES: u64 = 64 << 10;
const TAIL_LINES: usize = 1000;

/// The end of a job's output. Its lines may still hold control characters.
pub struct Latest {
    pub lines: Vec<String>,
    pub is_cut: bool,
    /// A full-screen program drew these lines.
    pub is_picture: bool,
}

/// Reads a terminal's screen or a log's last lines, in bounded time and memory.
pub fn latest(reader: &Reader, has_terminal: bool) -> io::Result<Latest> {
    if has_terminal {
        let mut screen = Screen::of_job();
        screen::replay(reader, reader.end(), &mut |bytes| screen.feed(bytes))?;
        return Ok(Latest {
            lines: screen.text().lines().map(String::from).collect(),
            is_cut: false,
            is_picture: screen.is_alternate(),
        });
    }
    let from = match reader.end().offset > TAIL_BYTES {
        true => reader.seek_back(TAIL_BYTES)?,
        false => Default::default(),
    };
    let (mut plain, mut text) = (PlainText::default(), Vec::new());
    reader.scan(from, &mut |chunk| {
        if let Chunk::Bytes(bytes) = chunk {
            text.extend_from_slice(plain.feed(bytes));
        }
        ControlFlow::Continue(())
    })?;
    text.extend_from_slice(plain.flush());
    let text = String::from_utf8_lossy(&text);
    let mut rows = text.split_terminator(['\n', '\r']).rev();
    let mut lines = Vec::from_iter(rows.by_ref().take(TAIL_LINES).map(String::from));
    lines.reverse();
    Ok(Latest {
        lines,
        is_cut: from.offset > 0 || rows.next().is_some(),
        is_picture: false,
    })
}

/// Says in a word or two where a job stands.
pub fn state(job: &Status) -> String {
    match job.whole.exit_code {
        _ if !job.questions.is_empty() => "asking".into(),
        _ if job.awaits_input => "input?".into(),
        Some(code) => format!("exit {code}"),
        None => job.whole.state.to_string(),
    }
}

/// Gives clauses on what a job waits for, its ports and its hosts.
pub fn facts(job: &Status) -> Vec<String> {
    let mut facts = Vec::from_iter(phrases::cause(&job.whole).map(String::from));
    if job.notices.contains(&Notice::SupervisorSilent) {
        facts.push("its supervisor is suspended or stuck".into());
    }
    facts.extend(job.awaits_input.then(|| "waiting for input".into()));
    let waits = job.questions.iter();
    facts.extend(waits.map(|it| format!("waiting for approval of {}", it.what.join(", "))));
    facts.extend(phrases::ports(job));
    facts.extend(reach::hosts(job));
    if !job.left_running.is_empty() {
        facts.push(format!("{} left running", job.left_running.len()));
    }
    facts
}

/// Gives lines on all else that a job's record holds.
pub fn details(job: &Status) -> Vec<String> {
    let mut lines = Vec::new();
    for (index, command) in job.commands.iter().enumerate() {
        let step = job.part(index);
        let (state, directory) = (phrases::state(step), command.directory.display());
        lines.push(format!("{}: {state}, in {directory}", step.id));
        lines.extend(command.text.lines().map(|line| format!("    {line}")));
    }
    lines.extend(facts(job));
    lines.extend(job.hosts.iter().map(|it| {
        let verb = match it.outcome {
            crate::store::Reach::Reached => "reached",
            crate::store::Reach::Refused => "refused",
        };
        format!("    {verb} {}, port {}", it.host, it.port)
    }));
    lines.extend(job.notices.iter().flat_map(notices::clauses));
    lines
}
