//! The audit log: JSON lines that any number of processes append. `docs/formats.md` has the format.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use crate::policy::{Decision, Finding};
use crate::store::mask::Secrets;
use crate::store::{VersionedLines, append_rotating};
use crate::supervisor::wire::Plan;

const VERSION: u32 = 1;
const CURRENT: &str = "audit.jsonl";
const PREVIOUS: &str = "audit.1.jsonl";

const TEXT_BYTES: usize = 1000;

#[derive(Debug, Serialize, Deserialize)]
pub struct Entry {
    pub version: u32,
    pub time_ms: u64,
    pub workspace: String,
    pub event: Event,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub job: Option<String>,
    pub command: String,
    /// The outcome is a verdict's decision, an approval's answer or an anomaly's kind.
    pub outcome: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub detail: Option<String>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Event {
    Verdict,
    Approval,
    Anomaly,
    Access,
}

/// The log, as written from one workspace. It needs no engine, so a supervisor can have one.
pub struct AuditLog<'a> {
    pub state_dir: &'a Path,
    pub workspace: &'a Path,
    pub secrets: &'a Secrets,
}

impl<'a> AuditLog<'a> {
    pub fn of(plan: &'a Plan) -> Self {
        Self {
            state_dir: plan.store.root(),
            workspace: &plan.workspace,
            secrets: &plan.secrets,
        }
    }

    /// Writes one line for each command and its strictest finding, all in one write.
    pub fn verdicts<'v>(
        &self,
        job: Option<&str>,
        verdicts: impl Iterator<Item = (&'v str, Option<&'v Finding>)>,
    ) {
        self.append(verdicts.map(|(command, finding)| {
            let decision = finding.map_or(Decision::Allow, |finding| finding.decision);
            let detail = finding
                .filter(|_| decision != Decision::Allow)
                .map(|it| format!("`{}`: {} ({})", it.part, it.reason, it.source));
            let outcome = decision.to_string();
            self.entry(Event::Verdict, job, command, &outcome, detail.as_deref())
        }));
    }

    pub fn approval(&self, job: Option<&str>, command: &str, outcome: &str, detail: Option<&str>) {
        self.append([self.entry(Event::Approval, job, command, outcome, detail)]);
    }

    /// Logs something unexpected that a running job did.
    pub fn anomaly(&self, job: &str, command: &str, kind: &str, detail: &str) {
        self.append([self.entry(Event::Anomaly, Some(job), command, kind, Some(detail))]);
    }

    /// Logs what the gateway gave a job, or refused it.
    pub fn access(&self, job: &str, command: &str, outcome: &str, detail: &str) {
        self.append([self.entry(Event::Access, Some(job), command, outcome, Some(detail))]);
    }

    /// Gives the last `count` entries of all workspaces, oldest first, and whether newer ones were
    /// left out.
    pub fn latest(&self, count: usize) -> io::Result<(Vec<Entry>, bool)> {
        let mut log = VersionedLines::new(VERSION);
        let mut entries = Vec::new();
        for name in [CURRENT, PREVIOUS] {
            let text = match fs::read(self.state_dir.join(name)) {
                Err(error) if error.kind() == io::ErrorKind::NotFound => continue,
                text => text?,
            };
            let lines = text.rsplit(|&byte| byte == b'\n');
            let known = lines.filter_map(|line| log.read::<Entry>(line));
            entries.extend(known.take(count - entries.len()));
        }
        entries.reverse();
        Ok((entries, log.has_newer))
    }

    pub fn path(&self) -> PathBuf {
        self.state_dir.join(CURRENT)
    }

    fn entry(
        &self,
        event: Event,
        job: Option<&str>,
        command: &str,
        outcome: &str,
        detail: Option<&str>,
    ) -> Entry {
        let loggable = |text: &str| loggable(text, self.secrets);
        Entry {
            version: VERSION,
            time_ms: SystemTime::UNIX_EPOCH
                .elapsed()
                .unwrap_or_default()
                .as_millis() as u64,
            workspace: loggable(&self.workspace.to_string_lossy()),
            event,
            job: job.map(loggable),
            command: loggable(command),
            outcome: loggable(outcome),
            detail: detail.map(loggable),
        }
    }

    fn append(&self, entries: impl IntoIterator<Item = Entry>) {
        let mut text = Vec::new();
        for entry in entries {
            if serde_json::to_writer(&mut text, &entry).is_ok() {
                text.push(b'\n');
            }
        }
        // A full disk must not stop the command that would free it.
        let _ = append_rotating(&self.path(), &self.state_dir.join(PREVIOUS), &text);
    }
}

/// All text enters the log through here.
fn loggable(text: &str, secrets: &Secrets) -> String {
    let text = secrets.mask(text);
    match text.split_at(text.floor_char_boundary(TEXT_BYTES)) {
        (whole, "") => whole.to_owned(),
        (start, rest) => format!("{start}… ({} more bytes)", rest.len()),
    }
}
