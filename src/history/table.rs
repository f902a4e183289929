//! What each path holds now, and what it held when each running job started.
//!
//! Every update is also a line of `table.jsonl`, so another process can go on where this one died.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, BufWriter, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::changes::JobFacts;
use super::name::Name;
use super::version::Version;
use crate::os;

pub const FILE: &str = "table.jsonl";
/// The file is written anew once it has twice the lines that it needs, and this many more.
const SPARE_LINES: usize = 2000;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Line {
    Set(Name, Option<Version>),
    Begin(JobFacts),
    /// A running job found this at its start. Only a file that was written anew has these.
    Before(String, Name, Option<Version>),
    End(String),
}

pub struct OpenJob {
    pub facts: JobFacts,
    /// This has every path that was updated since the job started.
    pub before: BTreeMap<Name, Option<Version>>,
    /// Another process saw the job start, so its supervisor may have died unnoticed.
    pub is_inherited: bool,
}

#[derive(Default)]
pub struct Table {
    pub paths: BTreeMap<Name, Version>,
    pub jobs: BTreeMap<String, OpenJob>,
    /// This sums the sizes of the kept files.
    pub kept_bytes: u64,
    /// This counts the bytes that were written to the file since it was opened.
    pub added: u64,
    path: PathBuf,
    log: Option<BufWriter<File>>,
    lines: usize,
}

impl Table {
    pub fn open(store: &Path) -> io::Result<Self> {
        let mut table = Self {
            path: store.join(FILE),
            ..Self::default()
        };
        let file = os::private_file()
            .read(true)
            .append(true)
            .open(&table.path)?;
        let (mut reader, mut text, mut is_whole) = (BufReader::new(&file), Vec::new(), true);
        while reader.read_until(b'\n', &mut text)? > 0 {
            match serde_json::from_slice(&text) {
                Ok(line) if text.ends_with(b"\n") => table.apply(line),
                _ => is_whole = false,
            }
            text.clear();
        }
        table
            .jobs
            .values_mut()
            .for_each(|job| job.is_inherited = true);
        table.log = Some(BufWriter::new(file));
        if !is_whole {
            table.rewrite()?;
        }
        Ok(table)
    }

    pub fn get(&self, path: &Path) -> Option<&Version> {
        self.paths.get(path.as_os_str())
    }

    pub fn below(&self, directory: &Path) -> impl Iterator<Item = (&Name, &Version)> {
        self.paths.range::<Name, _>(Name::below(directory))
    }

    pub fn set(&mut self, name: Name, version: Option<Version>) -> io::Result<()> {
        match self.get(&name) == version.as_ref() {
            true => Ok(()),
            false => self.record(Line::Set(name, version)),
        }
    }

    /// Keeps what has just come into view below these roots from counting as running jobs' work.
    pub fn take_as_found(&mut self, roots: &[PathBuf]) -> io::Result<()> {
        if roots.is_empty() || self.jobs.is_empty() {
            return Ok(());
        }
        for job in self.jobs.values_mut() {
            job.before
                .retain(|name, was| was.is_some() || !roots.iter().any(|it| name.starts_with(it)));
        }
        self.rewrite()
    }

    pub fn begin(&mut self, facts: JobFacts) -> io::Result<()> {
        self.record(Line::Begin(facts))?;
        self.flush()
    }

    pub fn end(&mut self, id: &str) -> io::Result<()> {
        self.record(Line::End(id.to_owned()))?;
        let needed = self.paths.len()
            + self
                .jobs
                .values()
                .map(|job| job.before.len())
                .sum::<usize>();
        match self.lines > 2 * needed + SPARE_LINES {
            true => self.rewrite(),
            false => self.flush(),
        }
    }

    pub fn flush(&mut self) -> io::Result<()> {
        self.log.as_mut().map_or(Ok(()), Write::flush)
    }

    fn record(&mut self, line: Line) -> io::Result<()> {
        if let Some(log) = &mut self.log {
            self.added += write(log, &line)?;
        }
        self.apply(line);
        Ok(())
    }

    fn apply(&mut self, line: Line) {
        self.lines += 1;
        match line {
            Line::Set(name, version) => {
                let kept = |it: &Option<Version>| {
                    it.as_ref()
                        .filter(|it| it.is_kept())
                        .map_or(0, |it| it.bytes)
                };
                let old = self.paths.remove(&name);
                self.kept_bytes = (self.kept_bytes + kept(&version)).saturating_sub(kept(&old));
                for job in self.jobs.values_mut() {
                    job.before
                        .entry(name.clone())
                        .or_insert_with(|| old.clone());
                }
                self.paths.extend(version.map(|version| (name, version)));
            }
            Line::Begin(facts) => {
                let job = OpenJob {
                    facts,
                    before: BTreeMap::new(),
                    is_inherited: false,
                };
                self.jobs.entry(job.facts.id.clone()).or_insert(job);
                if self.jobs.len() > 1 {
                    self.jobs
                        .values_mut()
                        .for_each(|job| job.facts.is_shared = true);
                }
            }
            Line::Before(id, name, version) => {
                self.jobs
                    .entry(id)
                    .and_modify(|job| _ = job.before.insert(name, version));
            }
            Line::End(id) => drop(self.jobs.remove(&id)),
        }
    }

    pub fn rewrite(&mut self) -> io::Result<()> {
        let draft = self.path.with_extension("draft");
        let mut log = BufWriter::new(os::private_file().write(true).truncate(true).open(&draft)?);
        let paths = self
            .paths
            .iter()
            .map(|(name, it)| Line::Set(name.clone(), Some(it.clone())));
        let jobs = self.jobs.iter().flat_map(|(id, job)| {
            let before = job
                .before
                .iter()
                .map(|(name, it)| Line::Before(id.clone(), name.clone(), it.clone()));
            std::iter::once(Line::Begin(job.facts.clone())).chain(before)
        });
        self.lines = 0;
        for line in paths.chain(jobs) {
            write(&mut log, &line)?;
            self.lines += 1;
        }
        log.flush()?;
        fs::rename(draft, &self.path)?;
        self.log = Some(log);
        Ok(())
    }
}

fn write(log: &mut impl Write, line: &Line) -> io::Result<u64> {
    let mut text = serde_json::to_vec(line)?;
    text.push(b'\n');
    log.write_all(&text).map(|()| text.len() as u64)
}
