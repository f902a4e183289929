//! Opens tools' caches to jobs.
//!
//! Shells and desktops load code from the user's cache directory, under names that no list could
//! hold, so that directory is never writable. Jobs get a lasting one of their own, in which the
//! caches that are known to be a tool's lead to the user's.

use std::collections::BTreeSet;
use std::ffi::{OsStr, OsString};
use std::fs;
use std::io;
#[cfg(unix)]
use std::os::unix::fs::symlink;
#[cfg(windows)]
use std::os::windows::fs::symlink_dir as symlink;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::listing::Listing;
use super::prepare::PlaceShape;
use super::trail::Trail;
use super::{Layout, Surroundings, tables};
use crate::catalog::{self, LINKED_CACHES};
use crate::os::{self, Access, Cover};

pub const VARIABLE: &str = "XDG_CACHE_HOME";

/// The jobs' cache directory, which [`VARIABLE`] names for them.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct OwnCache {
    pub path: PathBuf,
    /// This is the user's cache directory.
    pub replaces: PathBuf,
    /// These paths below the user's directory are linked from ours.
    #[serde(skip)]
    shared: BTreeSet<PathBuf>,
}

impl OwnCache {
    /// Links the shared caches, and drops the links to those that have gone. A job can write the
    /// directory, so nothing is changed through a link in it.
    pub fn link(&self) {
        let present = names_in(&self.path);
        let wanted = self.shared.iter().filter_map(|it| it.iter().next());
        let wanted: BTreeSet<OsString> = wanted.map(OsString::from).collect();
        for name in present.difference(&wanted) {
            let parts = catalog::shared_caches().map(|it| -> &Path { it.as_ref() });
            let mut links = (parts.filter(|it| it.starts_with(name))).chain([Path::new(name)]);
            if links.any(|it| self.path.join(it).read_link().ok() == Some(self.replaces.join(it))) {
                let _ = fs::remove_dir_all(self.path.join(name));
            }
        }
        for name in wanted.difference(&present) {
            let _ = self.link_entry(Path::new(name));
        }
    }

    /// An entry that is shared only in parts is put together where no job can write.
    fn link_entry(&self, name: &Path) -> io::Result<()> {
        if self.shared.contains(name) {
            return symlink(self.replaces.join(name), self.path.join(name));
        }
        let staged = (self.path).with_file_name(format!(".{:016x}", fastrand::u64(..)));
        let mut parts = (self.shared.iter()).filter_map(|it| it.strip_prefix(name).ok());
        let link = |part: &Path| {
            let link = staged.join(part);
            link.parent().map_or(Ok(()), fs::create_dir_all)?;
            symlink(self.replaces.join(name).join(part), link)
        };
        let linked =
            (parts.try_for_each(link)).and_then(|()| fs::rename(&staged, self.path.join(name)));
        linked.inspect_err(|_| drop(fs::remove_dir_all(&staged)))
    }
}

impl Layout {
    /// Opens the caches that the catalog places, and lists the missing ones of installed tools for
    /// creation.
    pub(super) fn open_tool_caches(&mut self, around: &Surroundings<'_>) {
        let places = self.places.clone();
        let programs = self.program_directories();
        for tool in catalog::programs() {
            let footprint = tool.footprint;
            let mut is_installed = None;
            let look = || {
                let has = |name: &&str| {
                    let mut possible = programs.iter().filter(|(_, it)| !it.lacks(name.as_ref()));
                    possible.any(|(directory, _)| os::is_executable(&directory.join(name)))
                };
                tool.names.iter().any(has)
            };
            for (list, shape) in [
                (footprint.caches, Some(PlaceShape::Directory)),
                (footprint.optional_caches, None),
                (footprint.locks, Some(PlaceShape::File)),
            ] {
                for place in list {
                    let Some(path) = places.expand(place) else {
                        continue;
                    };
                    if !places.is_known_missing(&path) && path.exists() {
                        self.open_cache(places.trail(&path), None, around);
                    } else if shape.is_some()
                        && (places.is_moved_for_tool(place)
                            || *is_installed.get_or_insert_with(look))
                    {
                        self.open_cache(places.trail(&path), shape, around);
                    }
                }
            }
        }
        self.keep_pnpm_store(around);
    }

    /// Lists the directories in which an installed tool would be, and notes them as sources.
    fn program_directories(&mut self) -> Vec<(PathBuf, Listing)> {
        let of_project = tables::PROJECT_PROGRAMS.map(|it| self.workspace.join(it));
        let all = self.search_path.iter().cloned().chain(of_project);
        let all: BTreeSet<PathBuf> = all.collect();
        let sized = all.into_iter().map(|it| (self.sources.note(&it), it));
        // A wrapper such as `gradlew` is in the workspace, which changes too often to be a source.
        let bytes = self.workspace.metadata().ok().map(|it| it.len());
        let sized = sized.chain([(bytes, self.workspace.clone())]);
        let listed = |(bytes, path): (Option<u64>, PathBuf)| {
            let listing = Listing::of(&path, bytes?);
            Some((path, listing))
        };
        sized.filter_map(listed).collect()
    }

    /// Opens a cache. `missing` gives the shape of one that has to be created.
    fn open_cache(&mut self, trail: Trail, missing: Option<PlaceShape>, around: &Surroundings<'_>) {
        let path = &trail.real;
        if self.places.is_home_or_above(path)
            || self.is_in_project(path)
            || self.job_could_redirect(&trail)
            || self.user_caches.iter().any(|it| it.starts_with(path))
            || missing.is_some_and(|shape| !self.create_later(path, shape, around))
        {
            return;
        }
        self.base.caches.insert(path.clone());
        self.base.paths.insert(trail.real, Access::Write);
    }

    /// pnpm starts a second store in the project unless it can write the directory above its own.
    /// Where that directory also holds programs, pnpm is told of its store instead.
    fn keep_pnpm_store(&mut self, around: &Surroundings<'_>) {
        let Some(home) = self.places.trails(["$PNPM_HOME"]).next() else {
            return;
        };
        let store = home.real.join("store");
        if self.base.paths.get(&store) != Some(&Access::Write) {
            return;
        }
        self.sources.note(&home.real);
        let is_cache = |name: &OsString| {
            name.as_encoded_bytes().starts_with(b"_tmp_")
                || tables::PNPM_CACHES.iter().any(|it| name == it)
        };
        if !self.places.is_moved_for_tool("$PNPM_HOME")
            && !self.search_path.iter().any(|it| it.starts_with(&home.real))
            && names_in(&home.real).iter().all(is_cache)
        {
            return self.open_cache(home, None, around);
        }
        for name in tables::PNPM_CACHES {
            let trail = Trail::from(&home.real, name);
            let missing = (!trail.real.exists()).then_some(PlaceShape::Directory);
            self.open_cache(trail, missing, around);
        }
        let of_project = [".npmrc", "pnpm-workspace.yaml"].map(|it| self.workspace.join(it));
        let mut settings = self.places.spelled(tables::PNPM_SETTINGS).chain(of_project);
        let names_store = |file: PathBuf| {
            let text = file.is_file().then(|| fs::read(file).ok()).flatten();
            let text = String::from_utf8_lossy(text.as_deref().unwrap_or_default()).into_owned();
            text.contains("store-dir") || text.contains("storeDir")
        };
        let is_set = |name: &&str| self.places.is_moved_for_tool(&format!("${name}"));
        let is_chosen =
            tables::PNPM_STORE_VARIABLES.iter().any(is_set) || settings.any(names_store);
        drop(settings);
        self.pnpm_store = (!is_chosen).then_some(store);
    }

    /// Shares the known caches in the user's cache directory, and gives jobs their own for the rest.
    pub(super) fn open_user_caches(&mut self, around: &Surroundings<'_>) {
        for trail in self.places.clone().trails(tables::OPEN_CACHES) {
            self.open_cache(trail, None, around);
        }
        let mut behind_links = Vec::new();
        for directory in self.user_caches.clone() {
            self.sources.note(&directory);
            let present = names_in(&directory);
            for name in catalog::shared_caches().chain(LINKED_CACHES.iter().copied()) {
                if present.contains(OsStr::new(name.split('/').next().unwrap_or(name))) {
                    let trail = Trail::from(&directory, name);
                    let missing = (!trail.real.exists()).then_some(PlaceShape::Directory);
                    // The user may keep a cache on another disk.
                    let target = (!trail.links.is_empty()).then(|| trail.real.clone());
                    self.open_cache(trail, missing, around);
                    if target.is_some_and(|it| self.base.caches.contains(&it))
                        && self.user_caches.first() == Some(&directory)
                    {
                        behind_links.push(PathBuf::from(name));
                    }
                }
            }
        }
        let is_closed = |it: &&PathBuf| self.base.access(it) != Access::Write;
        let replaces = self.user_caches.first().filter(is_closed).cloned();
        let Some(replaces) = replaces.filter(|it| it.to_str().is_some()) else {
            return;
        };
        let Some(path) = self.open_own(tables::OWN_CACHE, around) else {
            return;
        };
        self.sources.note(&path);
        let open = (self.base.paths.iter()).filter(|&(_, &access)| access == Access::Write);
        let mut shared: BTreeSet<PathBuf> = open
            .filter_map(|(it, _)| Some(it.strip_prefix(&replaces).ok()?.to_owned()))
            .collect();
        shared.extend(behind_links);
        self.own_cache = Some(OwnCache {
            path,
            replaces,
            shared,
        });
    }

    /// Puts a directory of the jobs' own at `~/.cache`, for tools that ignore [`VARIABLE`]. No hard
    /// link leads out of a mount, so a user who has a cache that is linked from goes without.
    pub(super) fn cover_home_cache(&mut self, around: &Surroundings<'_>) {
        let Some(path) = self.user_caches.last().cloned() else {
            return;
        };
        let has_own = |name: &str| {
            let own = self.own_cache.as_ref().map(|own| own.path.join(name));
            own.is_some_and(|it| it.symlink_metadata().is_ok_and(|it| it.is_dir()))
        };
        let is_linked =
            |name: &&str| self.base.paths.contains_key(&path.join(name)) && !has_own(name);
        if !cfg!(target_os = "linux")
            || !self.base.uses_namespaces
            || path.to_str().is_none()
            || self.base.access(&path) != Access::Read
            || self.read_only.iter().any(|it| path.starts_with(it))
            || self.workspace.starts_with(&path)
            || self.state_dir.starts_with(&path)
            || LINKED_CACHES.iter().any(is_linked)
            || !(path.is_dir() || self.create_later(&path, PlaceShape::PrivateDirectory, around))
        {
            return;
        }
        let Some(source) = self.open_own(tables::HOME_CACHE_COVER, around) else {
            return;
        };
        if source.parent().map(|it| self.base.access(it)) != Some(Access::Read) {
            return;
        }
        let named = (self.base.paths.iter()).filter(|&(_, &access)| access != Access::Hidden);
        let named = named.map(|(it, _)| it).chain(&self.search_path);
        let named: BTreeSet<&OsStr> = named.filter_map(|it| first_below(&path, it)).collect();
        // A tool keeps the cache that it began in a job, if the user's is closed to it.
        let is_begun = |name: &OsStr| {
            let own = fs::read_dir(source.join(name));
            !named.contains(name) && own.is_ok_and(|mut it| it.next().is_some())
        };
        let mut shown = names_in(&path);
        shown.extend(named.iter().map(OsString::from));
        shown.retain(|name| name.to_str().is_some() && !is_begun(name));
        self.base.cover = Some(Cover {
            shown: shown.iter().map(|name| path.join(name)).collect(),
            path,
            source,
        });
    }

    /// Opens a directory that is the jobs' own, and gives its real path.
    fn open_own(&mut self, place: &str, around: &Surroundings<'_>) -> Option<PathBuf> {
        let trail = self.places.trails([place]).next()?;
        let path = trail.real.clone();
        path.to_str()?;
        let missing = (!path.is_dir()).then_some(PlaceShape::PrivateDirectory);
        self.open_cache(trail, missing, around);
        self.base.caches.contains(&path).then_some(path)
    }
}

fn first_below<'a>(directory: &Path, path: &'a Path) -> Option<&'a OsStr> {
    path.strip_prefix(directory).ok()?.iter().next()
}

fn names_in(directory: &Path) -> BTreeSet<OsString> {
    let entries = fs::read_dir(directory).into_iter().flatten().flatten();
    entries.map(|entry| entry.file_name()).collect()
}
