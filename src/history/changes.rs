//! What one job changed. Each job's set is a file, `changes/STARTED-ID.json`.

use std::collections::{BTreeSet, HashSet};
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::contents::Hash;
use super::git;
use super::name::Name;
use super::table::{OpenJob, Table};
use super::version::{Shape, Version};
use crate::os;
use crate::store::ChangeCounts;

pub const DIRECTORY: &str = "changes";

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct JobFacts {
    pub id: String,
    /// This is the start of the command, masked.
    pub command: String,
    /// Microseconds count from the Unix epoch.
    pub started_us: u64,
    /// The job ran in the background or beside another, so some changes may not be its own.
    pub is_shared: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Change {
    pub path: Name,
    pub before: Option<Version>,
    pub after: Option<Version>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ChangeSet {
    pub job: JobFacts,
    /// A directory comes before all that it holds.
    pub changes: Vec<Change>,
    /// Each repository that gained objects comes with its state at the job's end. In any other state,
    /// something newer may rest on those objects.
    pub repositories: Vec<(Name, u64)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Effect {
    Created,
    Modified,
    Deleted,
}

/// One path as people count them.
pub struct Listed<'a> {
    pub path: &'a Path,
    pub effect: Effect,
    /// This is absent for a git directory, which stands for all the changes in it.
    pub change: Option<&'a Change>,
}

impl Listed<'_> {
    /// Tells whether an undo can bring back what the path held.
    pub fn is_kept(&self) -> bool {
        self.change
            .and_then(|it| it.before.as_ref())
            .is_none_or(Version::is_kept)
    }
}

impl Change {
    pub fn effect(&self) -> Effect {
        match (&self.before, &self.after) {
            (None, _) => Effect::Created,
            (_, None) => Effect::Deleted,
            _ => Effect::Modified,
        }
    }

    pub fn is_directory(&self) -> bool {
        self.before
            .iter()
            .chain(&self.after)
            .all(Version::is_directory)
    }
}

impl ChangeSet {
    pub fn of(job: &OpenJob, table: &Table) -> Self {
        let shape = |version: Option<&Version>| version.map(|it| it.shape);
        let (mut changes, mut uncovered) = (Vec::new(), Vec::new());
        for (path, before) in &job.before {
            let after = table.get(path);
            match (shape(before.as_ref()), shape(after)) {
                // What a tool makes in a directory of its own is no change to the work.
                (None | Some(Shape::Directory), Some(Shape::Skipped)) => {}
                // Nor is what was there all along, unseen.
                (Some(Shape::Skipped), Some(Shape::Directory)) => uncovered.push(path),
                _ if Version::same(before.as_ref(), after)
                    || uncovered.iter().any(|it| path.starts_with(&***it)) => {}
                _ => changes.push(Change {
                    path: path.clone(),
                    before: before.clone(),
                    after: after.cloned(),
                }),
            }
        }
        let created = changes.iter().filter(|change| change.before.is_none());
        let owners: BTreeSet<&Path> = created
            .filter_map(|it| git::owner_of_object(&it.path))
            .collect();
        let owners = owners
            .into_iter()
            .filter(|it| table.get(&it.join("HEAD")).is_some());
        let repositories: Vec<_> = owners
            .map(|it| (Name::of(it), repository_state(table, it)))
            .collect();
        // A commit leaves the same files staged, but the index's cache then names the new trees.
        let recached = job.before.iter().filter_map(|(path, before)| {
            let (old, new) = (
                before.as_ref().filter(|it| it.staged.is_some())?,
                table.get(path)?,
            );
            let has_new_objects = repositories.iter().any(|(it, _)| path.starts_with(&**it));
            (has_new_objects && old.staged == new.staged && old.content != new.content).then(|| {
                Change {
                    path: path.clone(),
                    before: before.clone(),
                    after: Some(new.clone()),
                }
            })
        });
        changes.extend(recached);
        changes.sort_by(|one, other| one.path.cmp(&other.path));
        Self {
            job: job.facts.clone(),
            changes,
            repositories,
        }
    }

    /// Lists files, links and git directories, and each other directory in which nothing changed.
    pub fn listed(&self) -> Vec<Listed<'_>> {
        let parents: HashSet<&Path> = self
            .changes
            .iter()
            .filter_map(|it| it.path.parent())
            .collect();
        let (mut listed, mut repositories) = (Vec::new(), HashSet::new());
        for change in &self.changes {
            let (path, effect) = (&*change.path, change.effect());
            let own = (path.ends_with(".git") && change.is_directory()).then_some((path, effect));
            match git::directory_of(path)
                .map(|it| (it, Effect::Modified))
                .or(own)
            {
                Some((path, effect)) => {
                    listed.extend(repositories.insert(path).then_some(Listed {
                        path,
                        effect,
                        change: None,
                    }))
                }
                None if change.is_directory()
                    && effect != Effect::Modified
                    && parents.contains(path) => {}
                None => listed.push(Listed {
                    path,
                    effect,
                    change: Some(change),
                }),
            }
        }
        listed
    }

    pub fn counts(&self) -> ChangeCounts {
        let listed = self.listed();
        let count = |effect| listed.iter().filter(|it| it.effect == effect).count() as u64;
        ChangeCounts {
            created: count(Effect::Created),
            modified: count(Effect::Modified),
            deleted: count(Effect::Deleted),
        }
    }

    /// Returns how many bytes it took.
    pub(super) fn save(&self, store: &Path) -> io::Result<u64> {
        let text = serde_json::to_vec(self)?;
        let path = store
            .join(DIRECTORY)
            .join(format!("{}-{}.json", self.job.started_us, self.job.id));
        os::private_file()
            .write(true)
            .truncate(true)
            .open(path)?
            .write_all(&text)?;
        Ok(text.len() as u64)
    }
}

/// Sums up the refs, indexes and all else in a git directory that can name an object.
pub fn repository_state(table: &Table, directory: &Path) -> u64 {
    let objects = Name::below(&directory.join("objects"));
    let files = table
        .below(directory)
        .filter(|(name, it)| !it.is_directory() && !objects.contains(name));
    files.fold(0, |state, (name, version)| {
        let content = version
            .content
            .as_ref()
            .filter(|_| version.staged.is_none());
        let parts = [
            name.as_os_str().as_encoded_bytes(),
            content.map_or(&[], Hash::as_bytes),
        ];
        state ^ Hash::short(parts.into_iter()) ^ version.staged.unwrap_or_default()
    })
}

/// The file of one job's set.
pub struct Saved {
    pub started_us: u64,
    pub id: String,
    pub path: PathBuf,
}

impl Saved {
    /// Lists the oldest first.
    pub fn all(store: &Path) -> Vec<Self> {
        let entries = fs::read_dir(store.join(DIRECTORY))
            .into_iter()
            .flatten()
            .flatten();
        let mut all = Vec::from_iter(entries.filter_map(|entry| {
            let name = entry.file_name().into_string().ok()?;
            let (started, id) = name.strip_suffix(".json")?.split_once('-')?;
            Some(Self {
                started_us: started.parse().ok()?,
                id: id.to_owned(),
                path: entry.path(),
            })
        }));
        all.sort_by_key(|it| it.started_us);
        all
    }

    /// A file that a crash cut short gives `None`. Its job is still open in the table.
    pub fn read(&self) -> Option<ChangeSet> {
        serde_json::from_slice(&fs::read(&self.path).ok()?).ok()
    }
}
