//! Remembered grants. They are kept in the state directory, which no job can reach.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::{Approvals, Refusal};
use crate::os;
use crate::policy::Remembered;

const FILE: &str = "grants.json";
const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Stored {
    version: u32,
    remembered: Vec<Remembered>,
}

impl Approvals<'_> {
    pub fn grants_file(&self) -> PathBuf {
        self.config.state_dir.join(FILE)
    }

    /// Gives the grants that are saved, then those that last as long as the session.
    pub fn remembered_grants(&self) -> Result<Vec<Remembered>, Refusal> {
        let path = self.grants_file();
        // A file that cannot be read, as inside another sandbox, grants nothing.
        let bytes = fs::read(&path).unwrap_or_default();
        let mut all = parse(&bytes).map_err(|source| refusal(path, source))?;
        all.extend(self.memory.kept_grants());
        Ok(all)
    }

    pub(super) fn save_grants(&self, new: &Remembered) -> Result<(), Refusal> {
        let path = self.grants_file();
        add(&self.config.state_dir, &path, new).map_err(|source| refusal(path, source))
    }
}

#[derive(Debug, thiserror::Error)]
#[error("its version is {0}")]
struct Newer(u64);

fn refusal(path: PathBuf, source: io::Error) -> Refusal {
    match source.downcast() {
        Ok(Newer(version)) => Refusal::NewerGrants { path, version },
        Err(source) => Refusal::GrantsFile { path, source },
    }
}

fn parse(bytes: &[u8]) -> io::Result<Vec<Remembered>> {
    let text = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
    if text.trim_ascii().is_empty() {
        return Ok(Vec::new());
    }
    let stored: serde_json::Value = serde_json::from_slice(text)?;
    if let Some(newer) = stored["version"].as_u64().filter(|&it| it > VERSION.into()) {
        return Err(io::Error::other(Newer(newer)));
    }
    if stored["version"] != VERSION {
        return Err(io::Error::other(format!("its version is not {VERSION}")));
    }
    Ok(serde_json::from_value::<Stored>(stored)?.remembered)
}

fn add(directory: &Path, path: &Path, new: &Remembered) -> io::Result<()> {
    os::create_private_dir(directory)?;
    let lock = os::directory_lock(directory)?;
    // Some network file systems have no locks. The file is still replaced whole there.
    let _ = os::lock(&lock);
    // Replacing a file that cannot be read would erase the grants in it.
    let mut remembered = match fs::read(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound && !path.is_symlink() => Vec::new(),
        bytes => parse(&bytes?)?,
    };
    if !remembered.contains(new) {
        remembered.push(new.clone());
    }
    let stored = Stored {
        version: VERSION,
        remembered,
    };
    os::replace_private_file(path, &serde_json::to_vec_pretty(&stored)?)
}
