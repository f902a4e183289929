//! Where jobs lie in the state directory. `docs/formats.md` describes the layout.

use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::append_lines;
use crate::os;

/// The archive of a job's output.
pub const OUTPUT: &str = "output";
/// The archive of standard error, where that is kept apart.
pub const ERRORS: &str = "stderr";
/// The archive of what a command's closing filters read.
pub const UNFILTERED: &str = "unfiltered";

const ID_ALPHABET: &[u8] = b"0123456789abcdefghjkmnpqrstvwxyz";
/// How much of a workspace's index a listing reads.
pub(super) const RECENT_BYTES: u64 = 2048;

/// The archive of a graph's step.
pub fn step_archive(index: usize) -> String {
    format!("step{}", index + 1)
}

/// What a job's id looks like: a prefix, `_`, and random digits.
#[derive(Clone, Copy, Debug)]
pub struct IdStyle {
    prefix: &'static str,
    base: usize,
    digits: usize,
}

impl IdStyle {
    pub const fn hexadecimal(prefix: &'static str, digits: usize) -> Self {
        Self {
            prefix,
            base: 16,
            digits,
        }
    }
}

impl Default for IdStyle {
    fn default() -> Self {
        Self {
            prefix: "cmd",
            base: ID_ALPHABET.len(),
            digits: 6,
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Store {
    pub(super) root: PathBuf,
    /// A store that can no longer be written, whose jobs can still be found.
    #[serde(skip)]
    earlier: Option<Box<Store>>,
}

impl Store {
    pub fn new(root: PathBuf) -> Self {
        Self {
            root,
            earlier: None,
        }
    }

    /// Gives a store at `root` for new jobs, which also finds those in this one.
    pub fn continued_at(self, root: PathBuf) -> Self {
        Self {
            root,
            earlier: Some(Box::new(self)),
        }
    }

    fn holder_of(&self, id: &str) -> &Self {
        let earlier = self.earlier.as_deref();
        (earlier.filter(|earlier| earlier.job_dir(id).exists())).unwrap_or(self)
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn create(&self) -> io::Result<()> {
        [self.jobs_dir(), self.live_dir(), self.indexes_dir()]
            .iter()
            .try_for_each(|dir| os::create_private_dir(dir))
    }

    pub fn unused_id(&self, style: IdStyle) -> String {
        let alphabet = &ID_ALPHABET[..style.base];
        loop {
            let characters = (0..style.digits).filter_map(|_| fastrand::choice(alphabet));
            let suffix: String = characters.map(|&byte| char::from(byte)).collect();
            let id = format!("{}_{suffix}", style.prefix);
            if !self.job_dir(&id).exists() {
                return id;
            }
        }
    }

    /// Says whether `text` has the shape of an id, and so is safe in a path.
    pub fn is_id(text: &str) -> bool {
        let is_allowed = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'_';
        (1..=64).contains(&text.len()) && text.bytes().all(is_allowed)
    }

    pub fn job_dir(&self, id: &str) -> PathBuf {
        self.holder_of(id).jobs_dir().join(id)
    }

    /// Makes a job's directory, and ours too if someone has deleted it.
    pub fn create_job_dir(&self, id: &str) -> io::Result<()> {
        fs::create_dir(self.job_dir(id)).or_else(|_| {
            self.create()
                .and_then(|()| os::create_private_dir(&self.job_dir(id)))
        })
    }

    /// The socket on which a job's supervisor answers.
    pub fn socket(&self, id: &str) -> PathBuf {
        self.holder_of(id).live_dir().join(id)
    }

    /// Lists the jobs of any workspace whose supervisor has not signed off.
    pub fn live_ids(&self) -> Vec<String> {
        let mut ids = names_in(&self.live_dir());
        ids.extend(self.earlier.iter().flat_map(|earlier| earlier.live_ids()));
        ids
    }

    /// Adds a job to its workspace's index.
    pub fn announce(&self, workspace: &Path, id: &str) -> io::Result<()> {
        let mut index = File::options();
        let index = index
            .read(true)
            .append(true)
            .create(true)
            .open(self.index(workspace))?;
        append_lines(&index, format!("{id}\n").as_bytes())
    }

    /// Lists a workspace's latest jobs, newest first. Some may have expired, or be another
    /// workspace's.
    pub fn recent_ids(&self, workspace: &Path) -> io::Result<Vec<String>> {
        let text = match last_lines(&self.index(workspace)) {
            Err(error) if os::lacks_descriptors(&error) => return Err(error),
            text => text.unwrap_or_default(),
        };
        let ids = text.lines().rev().filter(|id| Self::is_id(id));
        let mut ids: Vec<String> = ids.map(str::to_owned).collect();
        if let Some(earlier) = &self.earlier {
            ids.extend(earlier.recent_ids(workspace)?);
        }
        Ok(ids)
    }

    /// Lists the latest jobs of the workspaces that were used last, without reading all jobs.
    pub fn recent_ids_everywhere(&self, most_workspaces: usize, most_each: usize) -> Vec<String> {
        let names = names_in(&self.indexes_dir()).into_iter();
        let mut indexes = Vec::from_iter(names.map(|name| self.indexes_dir().join(name)));
        let used = |index: &PathBuf| fs::metadata(index).and_then(|it| it.modified()).ok();
        indexes.sort_by_cached_key(|index| std::cmp::Reverse(used(index)));
        let mut ids = Vec::new();
        for index in indexes.iter().take(most_workspaces) {
            let text = last_lines(index).unwrap_or_default();
            let latest = text.lines().rev().filter(|id| Self::is_id(id));
            ids.extend(latest.take(most_each).map(str::to_owned));
        }
        ids
    }

    /// One of these directories changes whenever a job starts or ends.
    pub fn telling_dirs(&self) -> [PathBuf; 2] {
        [self.live_dir(), self.indexes_dir()]
    }

    /// A name for the workspace that never changes: the FNV-1a hash of its path.
    pub fn workspace_key(workspace: &Path) -> String {
        let bytes = workspace.as_os_str().as_encoded_bytes().iter();
        let hash = bytes.fold(0xcbf2_9ce4_8422_2325_u64, |hash, &byte| {
            (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3)
        });
        format!("{hash:016x}")
    }

    fn index(&self, workspace: &Path) -> PathBuf {
        self.indexes_dir().join(Self::workspace_key(workspace))
    }

    pub(super) fn jobs_dir(&self) -> PathBuf {
        self.root.join("jobs")
    }

    fn live_dir(&self) -> PathBuf {
        self.root.join("live")
    }

    pub(super) fn indexes_dir(&self) -> PathBuf {
        self.root.join("workspaces")
    }
}

pub(super) fn names_in(dir: &Path) -> Vec<String> {
    let entries = fs::read_dir(dir).into_iter().flatten().flatten();
    let names = entries.filter_map(|entry| entry.file_name().into_string().ok());
    names.filter(|name| Store::is_id(name)).collect()
}

pub(super) fn last_lines(index: &Path) -> io::Result<String> {
    let mut file = File::open(index)?;
    let start = file.metadata()?.len().saturating_sub(RECENT_BYTES);
    file.seek(SeekFrom::Start(start))?;
    let mut bytes = Vec::new();
    file.read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}
