//! Brings the table up to date with the disk: first it looks, then it reads what differs.

use std::collections::{BTreeSet, HashSet};
use std::ffi::OsString;
use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use ignore::gitignore::{Gitignore, GitignoreBuilder};

use super::contents::Contents;
use super::name::Name;
use super::table::Table;
use super::version::{Shape, Version};
use super::{Scope, git, tips};
use crate::catalog;
use crate::os::{self, FileFacts, Folder, Watcher};
use crate::sandbox::Trail;
use crate::store::Obstacle;

/// A file system that keeps only whole seconds may even count them in twos.
const COARSE_TICK: Duration = Duration::from_secs(2);
/// Larger files are read last, smallest first, so that sources are kept where not all fits.
const LARGE_BYTES: u64 = 64 << 10;

/// What lasts from one scan to the next.
pub struct Scanner {
    scope: Scope,
    excluded: Gitignore,
    own_state: PathBuf,
    pub watcher: Option<Watcher>,
    /// A write through another link to one of these raises no event here.
    linked: BTreeSet<PathBuf>,
    /// The table is known to match the disk, but for what the watcher reports.
    is_current: bool,
    /// Some file is not kept for lack of room.
    pub is_crowded: bool,
    /// These files of refs were read, and their taker has not seen them yet.
    pub refs: Vec<Name>,
}

/// What one look found.
#[derive(Default)]
struct Differences {
    gone: Vec<Name>,
    /// Each version comes with whether its content is to be read.
    found: Vec<(Name, Version, bool)>,
    files: u64,
    has_new_links: bool,
}

impl Scanner {
    pub fn new(scope: &Scope, watcher: Option<Watcher>) -> Self {
        let mut excluded = GitignoreBuilder::new(&scope.workspace);
        for line in &scope.config.exclude {
            // The configuration has checked each line.
            let _ = excluded.add_line(None, line);
        }
        Self {
            scope: scope.clone(),
            excluded: excluded.build().unwrap_or_else(|_| Gitignore::empty()),
            own_state: Trail::from(Path::new(""), scope.store.root()).real,
            watcher,
            linked: BTreeSet::new(),
            is_current: false,
            is_crowded: false,
            refs: Vec::new(),
        }
    }

    /// Makes the next scan a walk of these roots.
    #[cfg(target_os = "linux")]
    pub fn move_to(&mut self, scope: &Scope) {
        (self.scope, self.is_current) = (scope.clone(), false);
    }

    pub fn scan(&mut self, table: &mut Table, contents: &mut Contents) -> Result<(), Obstacle> {
        let changed = self.watcher.as_mut().and_then(Watcher::take_changed);
        let changed = changed.filter(|_| self.is_current && self.has_same_roots(table));
        let mut look = Look {
            table,
            contents: Some(contents),
            scanner: self,
            now: now(),
            differences: Differences::default(),
        };
        let is_done = changed.is_some_and(|paths| look.at_changed(paths));
        let differences = if is_done {
            look.differences
        } else {
            look.at_everything()
        };
        self.is_current = true;
        let most = self.scope.config.files;
        if differences.files > most {
            return Err(Obstacle::TooManyFiles { most });
        }
        let mut joining = self.scope.worktrees.clone();
        joining.retain(|root| table.get(root).is_none());
        self.take_in(differences, table, contents)?;
        joining.retain(|root| table.get(root).is_some());
        Ok(table.take_as_found(&joining)?)
    }

    /// No watch reports a change to a root itself.
    fn has_same_roots(&self, table: &Table) -> bool {
        let version = |root: &Path| Version::of(&FileFacts::of(&root.symlink_metadata().ok()?));
        (self.scope.roots()).all(|root| version(root).as_ref() == table.get(root))
    }

    fn take_in(
        &mut self,
        mut differences: Differences,
        table: &mut Table,
        contents: &mut Contents,
    ) -> io::Result<()> {
        for name in differences.gone {
            table.set(name, None)?;
        }
        differences
            .found
            .sort_by_key(|(_, version, _)| version.bytes.max(LARGE_BYTES));
        let mut folder: Option<(PathBuf, Folder)> = None;
        for (name, mut version, is_to_read) in differences.found {
            // The other half is for what a job then replaces.
            let old = table
                .get(&name)
                .filter(|old| old.is_kept())
                .map_or(0, |old| old.bytes);
            let fits = table.kept_bytes.saturating_sub(old) + version.bytes
                <= self.scope.config.total_bytes / 2;
            self.is_crowded |= is_to_read && !fits;
            if let Some(parent) = name.parent().filter(|_| is_to_read && fits) {
                if folder
                    .as_ref()
                    .is_none_or(|(path, _)| path.as_os_str() != parent)
                {
                    folder = Folder::open(parent, false)
                        .ok()
                        .map(|it| (parent.to_owned(), it));
                }
                if let Some((_, folder)) = &folder {
                    let bytes = version.bytes;
                    match version.read(folder, &name, &mut |source| contents.add(source, bytes)) {
                        // The file has just been replaced by something else.
                        Err(error)
                            if matches!(
                                error.kind(),
                                ErrorKind::IsADirectory | ErrorKind::WouldBlock
                            ) => {}
                        result => result?,
                    }
                }
            }
            self.refs
                .extend((is_to_read && tips::names_commits(&name)).then(|| name.clone()));
            table.set(name, Some(version))?;
        }
        contents.flush()?;
        table.flush()
    }

    fn is_excluded(&self, path: &Path, is_directory: bool) -> bool {
        let inside = path.strip_prefix(&self.scope.workspace);
        !self.excluded.is_empty()
            && inside.is_ok_and(|it| self.excluded.matched(it, is_directory).is_ignore())
    }

    fn watch(&mut self, directory: &Path, facts: &FileFacts) {
        self.watcher
            .take_if(|watcher| watcher.add(directory, facts.device).is_err());
    }
}

/// Counts a workspace's files against the limit.
pub fn count(scope: &Scope) -> Result<(), Obstacle> {
    let (table, scanner) = (&Table::default(), &mut Scanner::new(scope, None));
    let look = Look {
        table,
        contents: None,
        scanner,
        now: now(),
        differences: Differences::default(),
    };
    match scope.config.files {
        most if look.at_everything().files > most => Err(Obstacle::TooManyFiles { most }),
        _ => Ok(()),
    }
}

struct Look<'a> {
    table: &'a Table,
    /// Without these, files are only counted.
    contents: Option<&'a Contents>,
    scanner: &'a mut Scanner,
    now: i64,
    differences: Differences,
}

impl Look<'_> {
    fn at_everything(mut self) -> Differences {
        self.differences = Differences::default();
        self.scanner.linked.clear();
        self.scanner.is_crowded = false;
        let scope = self.scanner.scope.clone();
        if !self.scanner.is_current {
            let strays = self.table.paths.keys().filter(|name| !scope.covers(name));
            self.differences.gone.extend(strays.cloned());
        }
        for root in scope.roots() {
            self.visit(root, root.symlink_metadata(), false);
        }
        self.differences
    }

    /// Returns false if this was not enough.
    fn at_changed(&mut self, changed: BTreeSet<PathBuf>) -> bool {
        let shape = |path: &Path| self.table.get(path).map(|it| it.shape);
        // Whether a directory is skipped depends on its entries.
        let widened = changed.iter().map(|path| match path.parent() {
            Some(parent)
                if shape(parent) == Some(Shape::Skipped)
                    || path.file_name().is_some_and(catalog::is_marker) =>
            {
                parent
            }
            _ => path,
        });
        let linked = self.scanner.linked.clone();
        let paths: BTreeSet<&Path> = widened.chain(linked.iter().map(PathBuf::as_path)).collect();
        let mut visited: Option<&Path> = None;
        for path in paths {
            let is_in_table =
                path.parent().and_then(shape) == Some(Shape::Directory) || shape(path).is_some();
            if is_in_table && visited.is_none_or(|above| !path.starts_with(above)) {
                // A write through a mapping can leave the file's times as they were.
                self.visit(path, path.symlink_metadata(), changed.contains(path));
                visited = Some(path);
            }
        }
        let new = self
            .differences
            .found
            .iter()
            .filter(|(name, ..)| self.table.get(name).is_none());
        let entries = (self.table.paths.len() + new.count()) as u64;
        !self.differences.has_new_links && entries <= self.scanner.scope.config.files
    }

    fn visit(&mut self, path: &Path, entry: io::Result<fs::Metadata>, is_suspect: bool) {
        let facts = match entry {
            Ok(entry) => Some(FileFacts::of(&entry)),
            Err(error)
                if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) =>
            {
                None
            }
            // What cannot be looked at is taken to be as it was.
            Err(_) => return,
        };
        match facts.and_then(|facts| Some((facts, Version::of(&facts)?))) {
            None => self.forget(path),
            Some((facts, version)) if version.is_directory() => {
                self.visit_directory(path, &facts, version)
            }
            Some((facts, version)) => self.visit_file(path, &facts, version, is_suspect),
        }
    }

    fn visit_file(
        &mut self,
        path: &Path,
        facts: &FileFacts,
        mut version: Version,
        is_suspect: bool,
    ) {
        self.differences.files += 1;
        let Some(contents) = self.contents else {
            return;
        };
        let old = self.table.get(path);
        if old.is_some_and(Version::is_directory) {
            self.forget_below(path);
        }
        let is_object = || git::owner_of_object(path).is_some();
        if facts.links > 1 && !is_object() {
            self.differences.has_new_links |= self.scanner.linked.insert(path.to_owned());
        }
        let is_to_keep = (facts.bytes <= self.scanner.scope.config.file_bytes || is_object())
            && !self.scanner.is_excluded(path, false);
        let is_known = old.is_some_and(|old| {
            let is_kept = old
                .content
                .is_some_and(|hash| contents.size_of(&hash).is_some());
            old.stamp == version.stamp && !old.is_racy && is_kept == is_to_keep
        });
        if is_suspect || !is_known {
            let tick = if facts.changed % 1_000_000_000 == 0 {
                COARSE_TICK
            } else {
                os::CLOCK_TICK
            };
            version.is_racy = facts.changed.saturating_add(tick.as_nanos() as i64) >= self.now;
            self.differences
                .found
                .push((Name::of(path), version, is_to_keep));
        }
    }

    fn visit_directory(&mut self, path: &Path, facts: &FileFacts, mut version: Version) {
        if path == self.scanner.own_state
            || self.differences.files > self.scanner.scope.config.files
        {
            return;
        }
        let is_root = self.scanner.scope.roots().any(|root| root == path);
        let may_be_remade = !is_root && git::directory_of(path).is_none();
        let mut is_skipped = (may_be_remade && catalog::has_remade_name(path))
            || (!is_root && self.scanner.is_excluded(path, true));
        let mut listing = None;
        if !is_skipped {
            // The watch comes first, so that it reports whatever the listing misses.
            self.scanner.watch(path, facts);
            listing = fs::read_dir(path)
                .and_then(Iterator::collect::<io::Result<Vec<_>>>)
                .ok();
            // A job cannot take files out of history by putting a marker beside them.
            is_skipped = may_be_remade
                && listing
                    .iter()
                    .flatten()
                    .any(|entry| catalog::is_marker(&entry.file_name()))
                && self.table.below(path).next().is_none()
                && catalog::is_remade(path);
        }
        if is_skipped {
            version.shape = Shape::Skipped;
            self.forget_below(path);
        }
        if self.contents.is_some() && self.table.get(path) != Some(&version) {
            self.differences
                .found
                .push((Name::of(path), version, false));
        }
        let Some(listing) = listing.filter(|_| !is_skipped) else {
            return;
        };
        // An entry holds its directory open, and a deep tree must not use up descriptors.
        let entries = Vec::from_iter(
            listing
                .into_iter()
                .map(|it| (it.file_name(), it.metadata())),
        );
        let names: HashSet<&OsString> = entries.iter().map(|(name, _)| name).collect();
        let depth = path.as_os_str().len() + 1;
        for (name, _) in self.table.below(path) {
            let rest = &name.as_os_str().as_encoded_bytes()[depth..];
            if !rest.contains(&(std::path::MAIN_SEPARATOR as u8))
                && !names.contains(&os::name_from_bytes(rest.to_vec()))
            {
                self.forget(name);
            }
        }
        for (name, entry) in entries {
            self.visit(&path.join(name), entry, false);
        }
    }

    fn forget(&mut self, path: &Path) {
        self.scanner.linked.remove(path);
        self.differences.gone.push(Name::of(path));
        self.forget_below(path);
    }

    fn forget_below(&mut self, path: &Path) {
        self.differences
            .gone
            .extend(self.table.below(path).map(|(name, _)| name.clone()));
    }
}

fn now() -> i64 {
    SystemTime::UNIX_EPOCH
        .elapsed()
        .unwrap_or_default()
        .as_nanos() as i64
}
