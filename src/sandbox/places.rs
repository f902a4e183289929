//! Turns the names in the tables into real paths.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::listing::Listing;
use super::tables;
use super::trail::{Trail, real};
use crate::os;

/// The user's home directory, and the variables that move things out of it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Places {
    pub home: Option<PathBuf>,
    moved: Vec<(String, PathBuf)>,
    /// While a layout is resolved, this listing saves a lookup for each place that is missing.
    #[serde(skip)]
    pub in_home: Listing,
}

impl Places {
    pub fn new(variable: &dyn Fn(&str) -> Option<String>) -> Self {
        let absolute = |name: &str| {
            // npm and pnpm take their variables in either case.
            let lower = || variable(&name.to_lowercase()).filter(|_| name.contains("NPM_CONFIG_"));
            let value = variable(name).or_else(lower)?;
            let first = match name {
                "GOPATH" | "JULIA_DEPOT_PATH" => std::env::split_paths(&value).next()?,
                "CONDA_PKGS_DIRS" => value.split(',').next()?.into(),
                // An oarlock around this one has set it, and its links lead to the user's.
                "XDG_CACHE_HOME" if is_own_cache(&value) => return None,
                _ => PathBuf::from(value),
            };
            first.is_absolute().then_some(first)
        };
        let names = tables::variables().map(|&(name, _)| name);
        let moved = names.filter_map(|name| Some((name.to_owned(), absolute(name)?)));
        // Apple's tools use these whatever `TMPDIR` says.
        #[cfg(target_os = "macos")]
        let moved = ["DARWIN_USER_TEMP_DIR", "DARWIN_USER_CACHE_DIR"]
            .into_iter()
            .zip(os::user_directories())
            .filter_map(|(name, path)| Some((name.to_owned(), path?)))
            .chain(moved);
        Self {
            home: absolute("HOME")
                .or_else(std::env::home_dir)
                .map(real)
                .filter(|home| home.to_str().is_some()),
            moved: moved.collect(),
            in_home: Listing::default(),
        }
    }

    /// Gives the places of a list, as they are spelled.
    pub fn spelled<'a>(
        &'a self,
        list: impl IntoIterator<Item: AsRef<str>> + 'a,
    ) -> impl Iterator<Item = PathBuf> + 'a {
        list.into_iter()
            .filter_map(|place| self.expand(place.as_ref()))
    }

    pub fn trails<'a>(
        &'a self,
        list: impl IntoIterator<Item: AsRef<str>> + 'a,
    ) -> impl Iterator<Item = Trail> + 'a {
        self.spelled(list).map(|path| self.trail(&path))
    }

    pub fn trail(&self, path: &Path) -> Trail {
        let home = self.home.as_deref().unwrap_or(Path::new("/"));
        if self.is_known_missing(path) {
            return Trail {
                real: path.components().collect(),
                links: Vec::new(),
            };
        }
        // The home directory is a real path already, so its part needs no lookups.
        Trail::from(home, path.strip_prefix(home).unwrap_or(path))
    }

    /// Returns whether the listing of the home directory shows that a path does not exist.
    pub fn is_known_missing(&self, path: &Path) -> bool {
        let below = self.home.as_ref().and_then(|it| path.strip_prefix(it).ok());
        below.is_some_and(|below| {
            below.iter().next().is_some_and(|it| self.in_home.lacks(it))
                && !below.iter().any(|name| name == "..")
        })
    }

    /// A variable may point a store at the home directory, which cannot be hidden whole.
    pub fn credential_stores(&self) -> impl Iterator<Item = PathBuf> + '_ {
        let stores = self.trails(tables::credentials()).map(|trail| trail.real);
        stores.filter(|path| !self.is_home_or_above(path))
    }

    pub fn is_home_or_above(&self, path: &Path) -> bool {
        path.parent().is_none()
            || self
                .home
                .as_ref()
                .is_some_and(|home| home.starts_with(path))
    }

    /// Returns whether a place starts with a variable of one tool's that the user has set.
    pub fn is_moved_for_tool(&self, place: &str) -> bool {
        let name = place.split('/').next().and_then(|it| it.strip_prefix('$'));
        name.is_some_and(|name| {
            !name.starts_with("XDG_") && self.moved.iter().any(|(moved, _)| moved == name)
        })
    }

    pub fn expand(&self, place: &str) -> Option<PathBuf> {
        if place.contains('%') {
            return self.expand(&place.replace('%', &os::user_id().to_string()));
        }
        let (first, rest) = place.split_once('/').unwrap_or((place, ""));
        let mut path = match first.strip_prefix('$') {
            Some(name) => self.value(name)?,
            None if first == "~" => self.home.clone()?,
            None => PathBuf::from("/"),
        };
        path.extend(Path::new(rest));
        Some(path)
    }

    fn value(&self, name: &str) -> Option<PathBuf> {
        match self.moved.iter().find(|(moved, _)| moved == name) {
            Some((_, path)) => Some(path.clone()),
            None => self.expand(tables::variables().find(|(known, _)| *known == name)?.1?),
        }
    }
}

fn is_own_cache(path: &str) -> bool {
    (tables::OWN_CACHE.split_once('/')).is_some_and(|(_, end)| Path::new(path).ends_with(end))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn clangs_cache_is_made_for_a_job_and_not_for_a_verdict() {
        use crate::sandbox::{Layout, Settings, Surroundings};

        let scratch = tempfile::tempdir().unwrap();
        let root = real(scratch.path());
        let around = Surroundings {
            workspace: &root.join("work"),
            is_workspace_named: false,
            state_dir: &root.join("state"),
            own_files: &[],
            unusable: &[],
            variable: &|name| match name {
                "HOME" => root.join("home").to_str().map(String::from),
                "TMPDIR" => root.to_str().map(String::from),
                _ => None,
            },
        };
        let mut layout = Layout::resolve(&Settings::default(), &around);
        let of_macos = ("DARWIN_USER_CACHE_DIR".into(), root.join("C"));
        layout.places.moved.insert(0, of_macos);
        layout.open_shared_places(&around);
        let cache = root.join("C/clang");
        assert!(!cache.exists());
        layout.prepare().unwrap();
        assert!(cache.is_dir());
        assert_eq!(layout.base.paths.get(&cache), Some(&os::Access::Write));
    }

    #[test]
    fn every_variable_in_the_tables_is_read() {
        let places = Places::new(&|_| Some("/set".into()));
        let tools = crate::catalog::programs()
            .map(|tool| tool.footprint)
            .flat_map(|it| [it.caches, it.optional_caches, it.locks, it.token_files]);
        let others = [tables::START_UP, tables::SOCKETS, tables::GIT_CONFIGS];
        let listed = tools.chain(others).flatten().chain(tables::credentials());
        for place in listed.copied().chain(tables::tool_settings()) {
            assert!(places.expand(place).is_some(), "{place}");
        }
    }
}
