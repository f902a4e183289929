//! Narrows a confinement to a declared tool's roots. A path that passed its check and then became a
//! symlink leads only to what the tool could read anyway.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::trail::{Trail, real};
use super::{Layout, tables};
use crate::os::{self, Access, Confinement};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Fence {
    /// The program is spelled as the declaration names it.
    pub program: String,
    /// The roots are real paths, as they were at start-up.
    #[serde(serialize_with = "only_text")]
    pub roots: Vec<PathBuf>,
    /// The denied paths are as written, and are followed anew for each run.
    pub denied: Vec<PathBuf>,
}

/// A plan travels as JSON. A root that a symlink gave a name that is not UTF-8 stays closed.
fn only_text<S: serde::Serializer>(paths: &[PathBuf], out: S) -> Result<S::Ok, S::Error> {
    out.collect_seq(paths.iter().filter_map(|path| path.to_str()))
}

impl Layout {
    /// A fence only ever takes access away.
    pub(super) fn apply_fence(&self, fence: &Fence, confinement: &mut Confinement) {
        let is_in_place = |root: &&PathBuf| real(root) == **root;
        let roots: Vec<&PathBuf> = fence.roots.iter().filter(is_in_place).collect();
        for &root in &roots {
            let access = confinement.access(root);
            confinement.paths.insert(root.clone(), access);
        }
        let devices: Vec<PathBuf> = self.places.spelled(tables::DEVICES).collect();
        let mut open: BTreeSet<PathBuf> = roots.into_iter().cloned().collect();
        open.extend(devices.into_iter().chain(self.private_temp.clone()));
        confinement.paths.retain(|path, access| {
            *access != Access::Write || path.ancestors().any(|above| open.contains(above))
        });
        for denied in &fence.denied {
            let denied = Trail::from(&self.workspace, denied).real;
            confinement
                .paths
                .retain(|path, _| !path.starts_with(&denied));
            confinement.paths.insert(denied, Access::Hidden);
        }

        let system = self.places.trails(tables::NEEDED_TO_RUN);
        let git = self.places.trails(tables::GIT_CONFIGS);
        let known = system
            .chain(git)
            .filter(|trail| !self.job_could_redirect(trail));
        for path in known.map(|trail| trail.real).chain(self.toolchains()) {
            self.add_without_user_files(path, &mut open);
        }
        open.extend(self.readable.iter().cloned());
        open.extend(self.program_file(&fence.program));
        open.retain(|path| confinement.access(path) != Access::Hidden);
        confinement.only_readable = Some(open);
    }

    /// Lists the directories on `PATH` that no job can write, each with the rest of its
    /// installation.
    fn toolchains(&self) -> impl Iterator<Item = PathBuf> {
        let rest = |directory: &Path| match directory.parent() {
            // A shim runs a program that its version manager keeps next door.
            Some(manager) if directory.ends_with("shims") => manager.to_owned(),
            _ => directory.with_file_name("lib"),
        };
        let directories = self.search_path.iter();
        directories
            .flat_map(move |directory| [directory.clone(), rest(directory)])
            .filter(|path| self.base.access(path) == Access::Read)
    }

    fn program_file(&self, name: &str) -> Option<PathBuf> {
        let file = match name.contains(std::path::is_separator) {
            true => self.workspace.join(name),
            false => (self.search_path.iter())
                .map(|directory| directory.join(name))
                .find(|file| os::is_executable(file))?,
        };
        Some(real(file)).filter(|file| os::is_executable(file))
    }

    /// A workspace such as `/usr/src/app` does not become readable with `/usr`.
    fn add_without_user_files(&self, path: PathBuf, open: &mut BTreeSet<PathBuf>) {
        let users: Vec<&Path> = [Some(&*self.workspace), self.places.home.as_deref()]
            .into_iter()
            .flatten()
            .collect();
        if users.contains(&&*path) {
            return;
        }
        if !users.iter().any(|own| own.starts_with(&path)) {
            open.insert(path);
            return;
        }
        for entry in path.read_dir().into_iter().flatten().flatten() {
            self.add_without_user_files(entry.path(), open);
        }
    }
}
