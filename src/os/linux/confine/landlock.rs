//! The Landlock ruleset for a confinement.
//!
//! Landlock can only grant. To leave something out of a directory without a mount, each of its
//! other entries is granted instead.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::io;
use std::os::fd::OwnedFd;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use landlock::{
    ABI, Access as _, AccessFs, AccessNet, BitFlags, PathBeneath, RulesetAttr, RulesetCreated,
    RulesetCreatedAttr, Scope,
};
use rustix::fs::{CWD, Mode, OFlags, ResolveFlags, openat2};

use super::{Existing, Namespaces, terminals};
use crate::os::{Access, Confinement};

/// A temporary directory can hold any number of entries; the rest go without.
const MOST_ENTRIES: usize = 10_000;

pub struct Ruleset {
    pub descriptor: OwnedFd,
    /// Directories that were granted entry by entry, so that a new entry calls for a new ruleset.
    pub divided: Vec<PathBuf>,
}

pub fn version() -> i64 {
    const ASK_VERSION: u32 = 1;
    static VERSION: OnceLock<i64> = OnceLock::new();
    // SAFETY: with this flag the call reads no attributes.
    *VERSION.get_or_init(|| unsafe {
        libc::syscall(
            libc::SYS_landlock_create_ruleset,
            std::ptr::null::<u8>(),
            0,
            ASK_VERSION,
        )
    })
}

struct Builder {
    rules: RulesetCreated,
    divided: Vec<PathBuf>,
    /// A root may lie in a directory that another job can replace at this very moment.
    refuses_links: bool,
}

impl Ruleset {
    pub fn new(
        confinement: &Confinement,
        existing: &Existing<'_>,
        namespaces: Option<&Namespaces>,
        lists_hosts: bool,
    ) -> io::Result<Self> {
        let has_mounts = namespaces.is_some();
        let consoles = terminals::consoles(confinement);
        let changes = AccessFs::from_write(ABI::V3);
        let writes = changes & !(AccessFs::MakeBlock | AccessFs::MakeChar);
        let only_readable = confinement.only_readable.as_ref();
        let masked = masks_to_back(confinement, existing);
        let reads = if only_readable.is_some() {
            AccessFs::ReadFile | AccessFs::ReadDir
        } else if has_mounts && masked.is_empty() && consoles.is_empty() {
            BitFlags::empty()
        } else {
            AccessFs::ReadFile.into()
        };
        let rules = landlock::Ruleset::default()
            .handle_access(changes | reads | AccessFs::ResolveUnix)
            .and_then(|rules| rules.scope(Scope::from_all(ABI::V6)))
            // A paused call that we let go on may have had its socket swapped, and must not connect it.
            .and_then(|rules| match lists_hosts {
                true => rules.handle_access(AccessNet::ConnectTcp),
                false => Ok(rules),
            })
            .and_then(landlock::Ruleset::create);
        let mut builder = Builder {
            rules: rules.map_err(io::Error::other)?,
            divided: Vec::new(),
            refuses_links: only_readable.is_some(),
        };

        let paths = || {
            confinement
                .paths
                .iter()
                .map(|(path, &access)| (path.as_path(), access))
                .filter(|(path, _)| existing.contains_key(path))
        };
        let below = |least: Access| -> Vec<&Path> {
            paths()
                .filter(|&(_, access)| access < least && !has_mounts)
                .map(|(path, _)| path)
                .collect()
        };
        let (unwritable, mut unreadable) = (below(Access::Write), below(Access::Read));
        if has_mounts && only_readable.is_none() {
            unreadable = masked;
        }
        unreadable.extend(consoles.iter().map(PathBuf::as_path));
        if let Some(own) = namespaces.and_then(|it| it.terminals.as_ref()) {
            let rights = AccessFs::WriteFile | AccessFs::Truncate | (reads & AccessFs::ReadFile);
            // The maker has a rule of its own, since it may be mounted elsewhere too.
            let maker =
                rustix::fs::openat(own, "ptmx", OFlags::PATH | OFlags::CLOEXEC, Mode::empty())?;
            for file in [own, &maker] {
                (&mut builder.rules)
                    .add_rule(PathBeneath::new(file, rights))
                    .map_err(io::Error::other)?;
            }
        }
        for (path, access) in [(Path::new("/"), Access::Read)].into_iter().chain(paths()) {
            if access == Access::Write && confinement.caches.contains(path) {
                // No file may gain a right by a link, and the workspace's sockets can be reached.
                builder.grant(path, writes | AccessFs::ResolveUnix, &unwritable)?;
            } else if access == Access::Write {
                builder.grant(path, writes, &unwritable)?;
            }
            if access >= Access::Read
                && !reads.is_empty()
                && only_readable.is_none()
                && path
                    .parent()
                    .is_none_or(|parent| confinement.access(parent) == Access::Hidden)
            {
                builder.grant(path, reads, &unreadable)?;
            }
        }
        // Landlock passes over the rule of a directory that is covered.
        if let Some(cover) =
            (confinement.cover.as_ref()).filter(|_| has_mounts && !reads.is_empty())
        {
            builder.grant(&cover.source, reads, &[])?;
        }
        for path in only_readable.into_iter().flatten() {
            builder.grant(path, AccessFs::ReadFile.into(), &unreadable)?;
            if path.symlink_metadata().is_ok_and(|file| file.is_dir()) {
                builder.grant(path, AccessFs::ReadDir.into(), &[])?;
            }
        }
        for socket in confinement
            .sockets
            .iter()
            .filter(|_| super::support().confines_sockets)
        {
            builder.grant(socket, AccessFs::ResolveUnix.into(), &[])?;
        }
        let descriptor = Option::from(builder.rules).ok_or(io::ErrorKind::Unsupported)?;
        Ok(Self {
            descriptor,
            divided: builder.divided,
        })
    }
}

/// Lists the hidden paths that Landlock must close as well, because a file that is renamed over one
/// takes its mount away. Nothing new can be read in the directories above such a path, so those
/// that lie in a writable one are left out.
fn masks_to_back<'a>(confinement: &'a Confinement, existing: &Existing<'_>) -> Vec<&'a Path> {
    let is_writable = |path: &Path| confinement.paths.get(path) == Some(&Access::Write);
    let hidden = confinement.paths.iter();
    let hidden = hidden.filter(|&(_, &access)| access == Access::Hidden);
    let hidden = hidden.filter_map(|(path, _)| Some((path.as_path(), *existing.get(&**path)?)));
    let (directories, files): (Vec<_>, Vec<_>) = hidden
        .filter(|(path, _)| !path.ancestors().any(is_writable))
        .partition(|&(_, is_directory)| is_directory);
    // A directory is left out at no cost where the one above it is divided anyway.
    let is_beside_file = |directory: &Path| {
        (directory.parent()).is_some_and(|above| files.iter().any(|(it, _)| it.starts_with(above)))
    };
    let directories = directories.iter().filter(|(path, _)| is_beside_file(path));
    directories.chain(&files).map(|&(path, _)| path).collect()
}

impl Builder {
    fn grant(
        &mut self,
        path: &Path,
        rights: BitFlags<AccessFs>,
        exceptions: &[&Path],
    ) -> io::Result<()> {
        let inside = exceptions
            .iter()
            .filter_map(|it| it.strip_prefix(path).ok());
        self.grant_around(path, rights, &Vec::from_iter(inside))
    }

    /// The exceptions are relative to `path`.
    fn grant_around(
        &mut self,
        path: &Path,
        rights: BitFlags<AccessFs>,
        exceptions: &[&Path],
    ) -> io::Result<()> {
        let mut by_entry: BTreeMap<&OsStr, Vec<&Path>> = BTreeMap::new();
        for exception in exceptions {
            let mut names = exception.iter();
            let Some(entry) = names.next() else {
                return Ok(());
            };
            by_entry.entry(entry).or_default().push(names.as_path());
        }
        if !by_entry.is_empty() {
            self.divided.push(path.to_owned());
            let entries = path.read_dir().into_iter().flatten().flatten();
            return entries.take(MOST_ENTRIES).try_for_each(|entry| {
                let inside = by_entry.get(&*entry.file_name());
                self.grant_around(&entry.path(), rights, inside.map_or(&[], Vec::as_slice))
            });
        }
        // A link grants nothing: its target has rights of its own.
        let flags = OFlags::PATH | OFlags::NOFOLLOW | OFlags::CLOEXEC;
        let opened = match self.refuses_links {
            true => openat2(CWD, path, flags, Mode::empty(), ResolveFlags::NO_SYMLINKS),
            false => rustix::fs::open(path, flags, Mode::empty()),
        };
        if let Ok(file) = opened {
            (&mut self.rules)
                .add_rule(PathBeneath::new(file, rights))
                .map_err(io::Error::other)?;
        }
        Ok(())
    }
}
