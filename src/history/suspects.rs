//! What history can tell the guard of protected files about a running job.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::name::Name;
use super::table::{OpenJob, Table};
use super::version::Version;
use crate::sandbox::protected::{content, names};

/// Where a job may have changed a protected file.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Suspects {
    pub directories: BTreeSet<Name>,
    pub git_dirs: BTreeSet<Name>,
    /// History cannot see into these directories of a repository or a host.
    pub closed: Vec<Name>,
    /// Another job ran beside this one.
    pub is_shared: bool,
}

/// What a path held when the job started.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Before {
    Unrecorded,
    Same,
    /// It is untouched, and came here with this directory, which was renamed.
    Moved(Name),
    Other(Option<Version>),
}

pub fn of(job: &OpenJob, table: &Table, workspace: &Path) -> Suspects {
    let mut suspects = Suspects {
        is_shared: job.facts.is_shared,
        ..Suspects::default()
    };
    let mut visited = HashSet::new();
    for (path, before) in &job.before {
        let Some(now) = table
            .get(path)
            .filter(|now| !Version::same(before.as_ref(), Some(now)))
        else {
            continue;
        };
        let mut projects = names::projects_of(path).peekable();
        if projects.peek().is_some() && now.is_directory() && content::is_closed(now.mode) {
            suspects.closed.push(path.clone());
        }
        // A repository's settings can make any of its files a hook.
        let above = path
            .ancestors()
            .skip(1)
            .take_while(|it| visited.insert(*it));
        let tops = above.filter(|it| table.get(&it.join(".git")).is_some());
        let nested = projects.chain(tops).filter(|it| *it != workspace);
        suspects.directories.extend(nested.map(Name::of));
        suspects
            .git_dirs
            .extend(names::git_dirs_of(path).map(Name::of));
    }
    suspects
}

pub fn before(job: &OpenJob, table: &Table, paths: &[Name]) -> Vec<Before> {
    let gone = job
        .before
        .iter()
        .filter(|(path, it)| table.get(path).map(|it| it.stamp) != it.as_ref().map(|it| it.stamp));
    let old_places: HashMap<u64, &Name> = gone
        .filter_map(|(path, it)| Some((it.as_ref()?.stamp, path)))
        .collect();
    let old_place = |path: &Path| old_places.get(&table.get(path)?.stamp);
    let moved_with = |path: &Name| {
        let old = old_place(path)?;
        let is_origin = |above: &&Path| {
            let rest = path.strip_prefix(above).unwrap_or(path);
            old_place(above).is_some_and(|it| it.join(rest) == ***old)
        };
        path.ancestors()
            .skip(1)
            .filter(is_origin)
            .last()
            .map(Name::of)
    };
    let find = |path: &Name| match (job.before.get(path), table.get(path)) {
        (None, None) => Before::Unrecorded,
        (None, Some(_)) => Before::Same,
        (Some(before), now) if Version::same(before.as_ref(), now) => Before::Same,
        (Some(before), _) => {
            moved_with(path).map_or_else(|| Before::Other(before.clone()), Before::Moved)
        }
    };
    paths.iter().map(find).collect()
}
