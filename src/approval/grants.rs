//! Remembered grants. They are kept in the state directory, which no job can reach.

use std::fmt;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::{Approvals, Refusal};
use crate::os;
use crate::policy::Remembered;
use crate::sandbox::Grant;

const FILE: &str = "grants.json";
/// This version added `opened`. A file without any keeps version 1, which every release reads.
const VERSION: u64 = 2;

/// The grants that outlast the call that asked for them.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Remembrance {
    pub remembered: Vec<Remembered>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub opened: Vec<Opened>,
}

/// A grant that all of one workspace's jobs have.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Opened {
    pub workspace: PathBuf,
    pub grant: Grant,
}

#[derive(Serialize)]
struct Stored {
    version: u64,
    #[serde(flatten)]
    grants: Remembrance,
}

impl fmt::Display for Opened {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (grant, workspace) = (&self.grant, self.workspace.display());
        write!(out, "grant {grant} to every job of {workspace}")
    }
}

impl Remembrance {
    pub fn open_to(&self, workspace: &Path) -> Vec<Grant> {
        let here = self.opened.iter().filter(|it| it.workspace == workspace);
        here.map(|it| it.grant.clone()).collect()
    }

    /// Reads the grants that are saved in a state directory.
    pub(super) fn saved_in(state_dir: &Path) -> Result<Self, Refusal> {
        let path = state_dir.join(FILE);
        // A file that cannot be read, as inside another sandbox, grants nothing.
        let bytes = fs::read(&path).unwrap_or_default();
        parse(&bytes).map_err(|source| refusal(path, source))
    }

    pub(super) fn add(&mut self, remembered: &[Remembered], opened: &[Opened]) {
        add_new(&mut self.remembered, remembered);
        add_new(&mut self.opened, opened);
    }

    /// Takes a grant from a workspace and from every command, and gives what went.
    fn remove(&mut self, workspace: &Path, grant: &Grant) -> Vec<String> {
        let is_meant = |it: &mut Opened| it.workspace == workspace && it.grant == *grant;
        let gone = self.opened.extract_if(.., is_meant);
        let mut gone = Vec::from_iter(gone.map(|it| it.to_string()));
        for Remembered { rule, grants } in &mut self.remembered {
            let taken = Remembered {
                rule: rule.clone(),
                grants: grants.extract_if(.., |it| it == grant).collect(),
            };
            gone.extend((!taken.grants.is_empty()).then(|| taken.to_string()));
        }
        self.remembered.retain(|it| !it.grants.is_empty());
        gone
    }
}

fn add_new<T: Clone + PartialEq>(list: &mut Vec<T>, items: &[T]) {
    for item in items {
        if !list.contains(item) {
            list.push(item.clone());
        }
    }
}

impl Approvals<'_> {
    pub fn grants_file(&self) -> PathBuf {
        self.config.state_dir.join(FILE)
    }

    /// Gives the grants that are saved, then those that last as long as the session.
    pub fn remembrance(&self) -> Result<Remembrance, Refusal> {
        let mut all = Remembrance::saved_in(&self.config.state_dir)?;
        let kept = self.memory.kept_grants();
        all.add(&kept.remembered, &kept.opened);
        Ok(all)
    }

    /// Saves grants for all of this workspace's jobs. `by` names the command that the person ran.
    pub fn open_grants(&self, grants: &[Grant], by: &str) -> Result<(), Refusal> {
        let opened = Vec::from_iter(grants.iter().map(|grant| Opened {
            workspace: self.config.workspace.clone(),
            grant: grant.clone(),
        }));
        self.change_grants(|all| all.add(&[], &opened))?;
        for entry in &opened {
            let detail = format!("always: {entry}");
            self.audit.approval(None, by, "approved", Some(&detail));
        }
        Ok(())
    }

    /// Takes a saved grant back, and describes each entry that had it.
    pub fn remove_grant(&self, grant: &Grant) -> Result<Vec<String>, Refusal> {
        let gone = self.change_grants(|all| all.remove(&self.config.workspace, grant))?;
        for entry in &gone {
            self.audit
                .approval(None, "oarlock access --remove", "removed", Some(entry));
        }
        Ok(gone)
    }

    pub(super) fn change_grants<T>(
        &self,
        change: impl FnOnce(&mut Remembrance) -> T,
    ) -> Result<T, Refusal> {
        let path = self.grants_file();
        rewrite(&self.config.state_dir, &path, change).map_err(|source| refusal(path, source))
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

fn parse(bytes: &[u8]) -> io::Result<Remembrance> {
    let text = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
    if text.trim_ascii().is_empty() {
        return Ok(Remembrance::default());
    }
    let stored: serde_json::Value = serde_json::from_slice(text)?;
    match stored["version"].as_u64() {
        Some(1..=VERSION) => Ok(serde_json::from_value(stored)?),
        Some(newer @ 1..) => Err(io::Error::other(Newer(newer))),
        _ => Err(io::Error::other(format!(
            "its version is not 1 to {VERSION}"
        ))),
    }
}

fn rewrite<T>(
    directory: &Path,
    path: &Path,
    change: impl FnOnce(&mut Remembrance) -> T,
) -> io::Result<T> {
    os::create_private_dir(directory)?;
    let lock = os::directory_lock(directory)?;
    // Some network file systems have no locks. The file is still replaced whole there.
    let _ = os::lock(&lock);
    // Replacing a file that cannot be read would erase the grants in it.
    let mut grants = match fs::read(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound && !path.is_symlink() => {
            Remembrance::default()
        }
        bytes => parse(&bytes?)?,
    };
    let result = change(&mut grants);
    let version = if grants.opened.is_empty() { 1 } else { VERSION };
    let text = serde_json::to_vec_pretty(&Stored { version, grants })?;
    os::replace_private_file(path, &text).map(|()| result)
}
