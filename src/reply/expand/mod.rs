//! Reads a chosen part of a job's archive, as its views show it and within a size limit.

mod json;
mod json_path;
mod lines;
mod matches;
mod search;
#[cfg(test)]
mod tests;
mod text;

use std::io;

use super::FrontDoor;
use crate::engine::{Cause, Engine, Error, Job, TimeLimit};
use crate::store::archive::Reader;
use crate::view::OutputKind;

/// The part of an output to read. Lines are counted from 1.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Selector {
    Search {
        pattern: String,
        context: usize,
        from_line: u64,
    },
    Lines {
        start: u64,
        end: Option<u64>,
    },
    /// Lines, of which the first is shown from `byte` on. Bytes are counted from 1.
    FromByte {
        start: u64,
        byte: u64,
        end: Option<u64>,
    },
    Head(u64),
    Tail(u64),
    JsonPath(String),
}

impl Selector {
    /// Selects a run of lines, from a byte of the first if one is given.
    pub fn lines(start: u64, byte: Option<u64>, end: Option<u64>) -> Self {
        byte.map_or(Self::Lines { start, end }, |byte| Self::FromByte {
            start,
            byte,
            end,
        })
    }
}

/// The selected output.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Expansion {
    pub text: String,
    /// A bracketed line that says what `text` lacks and how to go on.
    pub note: Option<String>,
    /// The number of its first line, if it is a run of lines.
    pub first_line: Option<u64>,
    /// A search ran out of time.
    pub is_unfinished: bool,
}

impl Expansion {
    fn new(text: String, remarks: &[String]) -> Self {
        let note = (!remarks.is_empty()).then(|| format!("[{}]", remarks.join(" · ")));
        Self {
            text,
            note,
            first_line: None,
            is_unfinished: false,
        }
    }

    fn of_lines(source: Source<'_>, text: &str, first_line: u64, remarks: &[String]) -> Self {
        if source.plays && text.contains('\r') {
            // A line of several rows ends the run, since rows have no numbers.
            return Self::new(text.replace('\r', "\n"), remarks);
        }
        Self {
            first_line: Some(first_line),
            ..Self::new(text.to_owned(), remarks)
        }
    }
}

/// Why a selection cannot be read. All but `Read` are the caller's to correct.
#[derive(Debug, thiserror::Error)]
pub enum ExpandError {
    #[error("cannot read the archive: {0}")]
    Read(#[from] io::Error),
    #[error("search is not a valid regular expression; put \\ before a literal symbol: {0}")]
    Pattern(#[from] regex::Error),
    #[error("end_line={end} is before start_line={start}; lines are counted from 1")]
    Backwards { start: u64, end: u64 },
    #[error("json_path {0:?} is not a path; write it like data.items.0 or $.a[0][\"b.c\"]")]
    Path(String),
    #[error("json_path takes at most {} steps; shorten it", json_path::MAX_STEPS)]
    PathTooLong,
    #[error("json_path reads outputs of up to {} MiB and this one is larger; use search", json::MAX_BYTES >> 20)]
    TooLargeForJson,
    #[error("json_path needs the whole output, and part of it is no longer archived; use search")]
    Incomplete,
    #[error("the output is not one JSON value ({0}); use search or start_line")]
    NotJson(#[from] serde_json::Error),
    #[error("no {key:?} in {parent}, which is {shape}")]
    NoSuchKey {
        key: String,
        parent: String,
        shape: String,
    },
}

/// Reads a part of the output that `name` stands for. A search ends when `time` is up.
pub fn expand(
    engine: &Engine,
    name: &str,
    selector: &Selector,
    door: &FrontDoor,
    time: TimeLimit<'_>,
) -> Result<Expansion, Error> {
    let id = name.trim();
    let (job, reader) = match engine.job(id) {
        Err(error) if error.is_damaged_record() => (None, Job::salvage(engine, id).ok_or(error)?),
        found => {
            let job = found?;
            let reader = job.reader()?;
            (Some(job), reader)
        }
    };
    let limit_chars = engine.config().view.data_chars.max(1);
    let source = Source {
        reader: &reader,
        id,
        limit_chars,
        plays: (job.as_ref()).is_some_and(|job| is_played(job, &reader, limit_chars)),
        door,
        time,
    };
    let expansion = select(source, selector).map_err(|error| match error {
        ExpandError::Read(source) => Cause::Archive {
            id: id.to_owned(),
            source,
        },
        mistake => Cause::Selection(mistake.into()),
    })?;
    job.inspect(|job| job.note_expansion(expansion.text.len() as u64));
    Ok(expansion)
}

/// Says whether views show this output as a terminal would, or else exactly.
fn is_played(job: &Job<'_>, reader: &Reader, limit_chars: usize) -> bool {
    let status = job.status();
    !status.raw
        && match job.named_part().kind {
            OutputKind::Log => true,
            OutputKind::Mixed => status.has_terminal || reader.end().offset > limit_chars as u64,
            OutputKind::Data => status.has_terminal,
        }
}

fn select(source: Source<'_>, selector: &Selector) -> Result<Expansion, ExpandError> {
    match *selector {
        Selector::Search {
            ref pattern,
            context,
            from_line,
        } => search::search(source, pattern, context, from_line.max(1)),
        Selector::Lines {
            start,
            end: Some(end),
        }
        | Selector::FromByte {
            start,
            end: Some(end),
            ..
        } if end < start.max(1) => Err(ExpandError::Backwards { start, end }),
        Selector::Lines { start, end } => Ok(lines::range(source, start.max(1), 0, end)?),
        Selector::FromByte { start, byte, end } => Ok(lines::range(
            source,
            start.max(1),
            byte.saturating_sub(1),
            end,
        )?),
        Selector::Head(0) | Selector::Tail(0) => Ok(Expansion::default()),
        Selector::Head(count) => Ok(lines::range(source, 1, 0, Some(count))?),
        Selector::Tail(count) => Ok(lines::tail(source, count)?),
        Selector::JsonPath(ref path) => json::select(source, path),
    }
}

/// What every kind of selection works from.
#[derive(Clone, Copy)]
struct Source<'a> {
    reader: &'a Reader,
    id: &'a str,
    limit_chars: usize,
    /// Colour and other controls are played, as in the view of a log.
    plays: bool,
    door: &'a FrontDoor,
    time: TimeLimit<'a>,
}

impl Source<'_> {
    /// Words the call that reads these lines.
    fn call_for(&self, start: u64, end: Option<u64>) -> String {
        let mut words = vec![
            self.door.how_to_expand(self.id),
            self.door.argument("start_line", start),
        ];
        words.extend(end.map(|end| self.door.argument("end_line", end)));
        words.join(" ")
    }

    /// Gives enough bytes to hold more than `limit_chars` whole characters.
    fn limit_bytes(&self) -> usize {
        self.limit_chars.saturating_add(2).saturating_mul(4)
    }

    /// Gives a remark if `start` is beyond the last line.
    fn past_the_end(&self, start: u64) -> Option<String> {
        match self.reader.line_count() {
            0 if self.reader.end().offset > 0 => None,
            0 => Some("no output".to_owned()),
            last if start > last => Some(format!("the output ends at line {last}")),
            _ => None,
        }
    }
}

/// The lines that a gap touches.
#[derive(Clone, Copy)]
struct Lost {
    first: u64,
    last: u64,
}

impl Lost {
    /// Finds the lines for a gap that opens in line `first`, holds `newlines` and ends at
    /// `end_offset`.
    fn new(reader: &Reader, first: u64, newlines: u64, end_offset: u64) -> Self {
        let ends_inside_line = newlines == 0 || reader.resumes_inside_line(end_offset);
        let last = first + newlines - u64::from(!ends_inside_line);
        Self { first, last }
    }

    fn remark(self) -> String {
        match self {
            Self { first, last } if first == last => {
                format!("line {first} is no longer archived in full")
            }
            Self { first, last } => format!("lines {first}-{last} are no longer archived"),
        }
    }
}

fn first_chars(text: &str, count: usize) -> &str {
    text.char_indices()
        .nth(count)
        .map_or(text, |(at, _)| &text[..at])
}
