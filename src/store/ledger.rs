//! What views saved of a job's output, and what was read back later. `docs/formats.md` has the format.
//!
//! The file lies beside the archives, so it expires with them. A job that was shown whole has none.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, ErrorKind};

use serde::{Deserialize, Serialize};

use super::{Store, VersionedLines, append_lines};

const VERSION: u32 = 1;
pub(super) const NAME: &str = "views.jsonl";

/// Sizes are in bytes.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Tally {
    pub views: u64,
    pub output: u64,
    pub shown: u64,
    pub expanded: u64,
}

impl Tally {
    pub fn add(&mut self, other: Self) {
        self.views = self.views.saturating_add(other.views);
        self.output = self.output.saturating_add(other.output);
        self.shown = self.shown.saturating_add(other.shown);
        self.expanded = self.expanded.saturating_add(other.expanded);
    }

    /// The saving is negative if more was read back than the views had left out.
    pub fn saved(&self) -> i128 {
        i128::from(self.output) - i128::from(self.shown) - i128::from(self.expanded)
    }
}

#[derive(Serialize, Deserialize)]
struct Entry {
    version: u32,
    command: String,
    #[serde(flatten)]
    tally: Tally,
}

impl Store {
    /// Notes a view that was shorter than its output.
    pub fn note_view(&self, id: &str, command: &str, output: u64, shown: u64) {
        if shown < output {
            let tally = Tally {
                views: 1,
                output,
                shown,
                expanded: 0,
            };
            // A full disk must not cost the caller its reply.
            let _ = self.append(id, command, tally);
        }
    }

    /// Notes output that was read again, if a view of this job had left something out.
    pub fn note_expansion(&self, id: &str, command: &str, expanded: u64) {
        if expanded > 0 {
            let tally = Tally {
                expanded,
                ..Tally::default()
            };
            let _ = self.append(id, command, tally);
        }
    }

    /// Gives the sums for each command, over all stored jobs, and whether newer lines were left
    /// out.
    pub fn tallies(&self) -> io::Result<(BTreeMap<String, Tally>, bool)> {
        let is_absent = |error: &io::Error| {
            matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory)
        };
        let mut tallies = BTreeMap::<String, Tally>::new();
        let jobs = match fs::read_dir(self.jobs_dir()) {
            Err(error) if is_absent(&error) => return Ok((tallies, false)),
            jobs => jobs?,
        };
        let mut log = VersionedLines::new(VERSION);
        for job in jobs {
            let text = match fs::read(job?.path().join(NAME)) {
                Err(error) if is_absent(&error) => continue,
                text => text?,
            };
            let lines = text.split(|&byte| byte == b'\n');
            for entry in lines.filter_map(|line| log.read::<Entry>(line)) {
                tallies.entry(entry.command).or_default().add(entry.tally);
            }
        }
        Ok((tallies, log.has_newer))
    }

    fn append(&self, id: &str, command: &str, tally: Tally) -> io::Result<()> {
        let file = File::options()
            .read(true)
            .append(true)
            .create(tally.views > 0)
            .open(self.job_dir(id).join(NAME))?;
        let mut line = serde_json::to_vec(&Entry {
            version: VERSION,
            command: command.to_owned(),
            tally,
        })?;
        line.push(b'\n');
        append_lines(&file, &line)
    }
}
