//! The directories that a part of the command may run in.

use std::path::{Path, PathBuf};

use super::Judge;
use super::options::Options;
use super::value::Value;
use crate::policy::paths;

const MOST_DIRECTORIES: usize = 8;
const LONGEST_DIRECTORY: usize = 1024;

#[derive(Clone, Debug, Default)]
pub struct Directories {
    /// These are real paths.
    pub known: Vec<PathBuf>,
    /// The shell may also be somewhere else.
    pub is_open: bool,
}

impl PartialEq for Directories {
    fn eq(&self, other: &Self) -> bool {
        self.is_open == other.is_open
            && self.known.len() == other.known.len()
            && self
                .known
                .iter()
                .zip(&other.known)
                .all(|(one, other)| is_same(one, other))
    }
}

/// Real paths have one spelling, and bytes compare far faster than components.
fn is_same(one: &Path, other: &Path) -> bool {
    one.as_os_str() == other.as_os_str()
}

impl Directories {
    pub fn at(directory: &Path) -> Self {
        Self {
            known: vec![directory.to_owned()],
            is_open: false,
        }
    }

    pub fn only(&self) -> Option<&str> {
        match &self.known[..] {
            [only] if !self.is_open => only.to_str(),
            _ => None,
        }
    }

    pub fn merge(&mut self, other: &Self) {
        self.is_open |= other.is_open;
        for directory in &other.known {
            if self.known.len() >= MOST_DIRECTORIES {
                self.is_open = true;
            } else if !self.known.iter().any(|known| is_same(known, directory)) {
                self.known.push(directory.clone());
            }
        }
    }

    /// Returns everywhere that `path` may lead.
    pub fn resolve(&self, path: &str) -> Self {
        if Path::new(path).has_root() {
            return Self::at(&paths::resolve(Path::new(""), path));
        }
        let known = self.known.iter().map(|base| paths::resolve(base, path));
        Self {
            known: known.collect(),
            is_open: self.is_open,
        }
    }

    /// Returns the directory entries that `path` may name, so a link and not its target.
    pub fn entries(&self, path: &str) -> Vec<PathBuf> {
        match path.split_at(path.rfind('/').map_or(0, |at| at + 1)) {
            (_, "" | "." | "..") => self.resolve(path).known,
            (parent, name) => {
                let parents = self.resolve(parent).known;
                parents.iter().map(|parent| parent.join(name)).collect()
            }
        }
    }

    pub fn are_within(&self, directory: &Path) -> bool {
        !self.is_open && self.known.iter().all(|known| known.starts_with(directory))
    }
}

impl Judge<'_> {
    /// Returns everywhere that an argument may lead.
    pub(super) fn destinations(&self, value: &Value) -> Directories {
        let mut places = value
            .likely()
            .map(|path| self.directories.resolve(path))
            .unwrap_or_default();
        places.is_open |= value.text().is_none();
        places
    }

    /// Goes where `cd`, `pushd` or `popd` does if it succeeds.
    pub(super) fn change_directory(&mut self, name: &str, arguments: &[Value]) {
        let target = Options::leading(arguments, &[]).rest.first();
        let vanishes =
            target.is_none_or(|target| target.likely() == Some("") && !target.is_one_word);
        self.directories = match (target, self.home()) {
            (_, Some(home)) if name == "cd" && vanishes => {
                self.directories.resolve(&home.to_string_lossy())
            }
            (Some(target), _) if target.text() != Some("-") && name != "popd" => {
                self.destinations(target)
            }
            _ => Directories {
                is_open: true,
                ..Directories::at(&self.proposal.cwd)
            },
        };
        // Every later command would carry such a path along.
        let count = self.directories.known.len();
        self.directories
            .known
            .retain(|path| path.as_os_str().len() <= LONGEST_DIRECTORY);
        self.directories.is_open |= self.directories.known.len() < count;
    }
}
