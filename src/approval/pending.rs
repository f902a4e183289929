//! Pending questions and unused approvals, as files that all of a user's processes share.
//!
//! A file is named `KIND.ID.DIGEST.EXPIRY`. Whoever deletes it has it, so nothing needs a lock.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use super::Question;
use crate::os;

const DIRECTORY: &str = "approvals/v1";
const PENDING: &str = "pending";
const APPROVED: &str = "approved";
/// These tell a prompt that is still open how its question was answered elsewhere.
const YES: &str = "yes";
const NO: &str = "no";
const UNFINISHED: &str = "unfinished";
const MOST_PENDING: usize = 100;

pub struct Pending {
    pub id: String,
    pub question: Question,
}

pub struct ApprovalStore {
    pub(super) dir: PathBuf,
    lifetime: Duration,
}

struct Name {
    kind: String,
    id: String,
    digest: String,
    expiry_ms: u128,
}

impl ApprovalStore {
    pub fn new(state_dir: &Path, lifetime: Duration) -> Self {
        let dir = state_dir.join(DIRECTORY);
        Self { dir, lifetime }
    }

    /// `announce` gets the id, unless the same question waited already.
    pub fn add_pending(
        &self,
        question: &Question,
        announce: impl FnOnce(&str),
    ) -> io::Result<String> {
        let waiting = self.list(PENDING);
        let same = waiting.iter().find(|name| name.digest == question.digest);
        if let Some(same) = same.and_then(|name| self.pending(&name.id)) {
            return Ok(same.id);
        }
        for oldest in waiting.iter().rev().skip(MOST_PENDING - 1) {
            self.delete(oldest);
        }
        let id = new_id();
        self.create(
            PENDING,
            &id,
            &question.digest,
            &serde_json::to_vec(question)?,
        )?;
        announce(&id);
        Ok(id)
    }

    pub fn all_pending(&self) -> Vec<Pending> {
        let names = self.list(PENDING).into_iter();
        names.filter_map(|name| self.read(name)).collect()
    }

    /// Says whether the directory of another version, beside ours, holds anything.
    pub fn has_newer(&self) -> bool {
        let entries = |dir: &Path| fs::read_dir(dir).into_iter().flatten().flatten();
        let versions = self.dir.parent().into_iter().flat_map(entries);
        (versions.map(|version| version.path()))
            .any(|dir| dir != self.dir && entries(&dir).next().is_some())
    }

    pub fn pending(&self, id: &str) -> Option<Pending> {
        let mut names = self.list(PENDING).into_iter();
        self.read(names.find(|name| name.id.eq_ignore_ascii_case(id))?)
    }

    /// Says whether a question about this call was pending. None is afterwards.
    pub fn withdraw(&self, digest: &str) -> bool {
        let names = self.list(PENDING).into_iter();
        let deleted = names.filter(|name| name.digest == digest && self.delete(name));
        deleted.count() > 0
    }

    pub fn give(&self, digest: &str) -> io::Result<()> {
        self.create(APPROVED, &new_id(), digest, b"")
    }

    pub fn note_answer(&self, Pending { id, question }: &Pending, is_yes: bool) {
        // Without the note, the prompt only stays open.
        let _ = self.create(if is_yes { YES } else { NO }, id, &question.digest, b"");
    }

    /// Says whether the answer was a yes, if there was one.
    pub fn answer_to(&self, id: &str) -> Option<bool> {
        let has = |kind| self.list(kind).iter().any(|name| name.id == id);
        [(NO, false), (YES, true)]
            .into_iter()
            .find(|it| has(it.0))
            .map(|it| it.1)
    }

    /// Uses up one approval of this call, if there is one.
    pub fn take(&self, digest: &str) -> bool {
        let mut names = self.list(APPROVED).into_iter();
        names.any(|name| name.digest == digest && self.delete(&name))
    }

    fn create(&self, kind: &str, id: &str, digest: &str, content: &[u8]) -> io::Result<()> {
        os::create_private_dir(&self.dir)?;
        let mut name = Name {
            kind: UNFINISHED.to_owned(),
            id: id.to_owned(),
            digest: digest.to_owned(),
            expiry_ms: now_ms() + self.lifetime.as_millis(),
        };
        let unfinished = self.path(&name);
        let file = os::private_file().write(true).open(&unfinished)?;
        os::append_within_limit(&file, content)?;
        kind.clone_into(&mut name.kind);
        fs::rename(unfinished, self.path(&name))
    }

    /// Lists the files of one kind, oldest first, and sweeps away the expired of every kind.
    fn list(&self, kind: &str) -> Vec<Name> {
        let entries = fs::read_dir(&self.dir).into_iter().flatten().flatten();
        let names = entries.filter_map(|entry| Name::parse(entry.file_name().to_str()?));
        let now = now_ms();
        let (mut live, expired): (Vec<_>, Vec<_>) = names.partition(|name| name.expiry_ms > now);
        for name in &expired {
            self.delete(name);
        }
        live.retain(|name| name.kind == kind);
        live.sort_by_key(|name| name.expiry_ms);
        live
    }

    fn read(&self, name: Name) -> Option<Pending> {
        let content = fs::read(self.path(&name)).ok();
        let Some(question) = content.and_then(|text| serde_json::from_slice(&text).ok()) else {
            // A damaged file would keep its call from getting an id that works.
            self.delete(&name);
            return None;
        };
        let id = name.id;
        Some(Pending { id, question })
    }

    fn delete(&self, name: &Name) -> bool {
        fs::remove_file(self.path(name)).is_ok()
    }

    fn path(&self, name: &Name) -> PathBuf {
        let (kind, id, digest) = (&name.kind, &name.id, &name.digest);
        self.dir
            .join(format!("{kind}.{id}.{digest}.{}", name.expiry_ms))
    }
}

impl Name {
    fn parse(file_name: &str) -> Option<Self> {
        let mut fields = file_name.splitn(4, '.');
        Some(Self {
            kind: fields.next()?.to_owned(),
            id: fields.next()?.to_owned(),
            digest: fields.next()?.to_owned(),
            expiry_ms: fields.next()?.parse().ok()?,
        })
    }
}

fn new_id() -> String {
    format!("ask_{:08x}", fastrand::u32(..))
}

fn now_ms() -> u128 {
    SystemTime::UNIX_EPOCH
        .elapsed()
        .unwrap_or_default()
        .as_millis()
}
