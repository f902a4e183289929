//! What a command is confined to, as plain data that each platform enforces in its own way.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Access {
    Hidden,
    Read,
    Write,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Network {
    #[default]
    On,
    /// Jobs reach this machine's loopback, and the hosts that the gateway lets them.
    Listed,
    /// The workspace's jobs reach each other's servers, and nothing else.
    Loopback,
    Off,
}

/// These services, below `/run`, resolve names over a Unix socket and so past the gateway.
pub const RESOLVER_SOCKETS: [&str; 3] = [
    "nscd/socket",
    "systemd/resolve/io.systemd.Resolve",
    "avahi-daemon/socket",
];

/// What one command may read, write and reach. Its paths are real ones, and those that do not exist
/// are passed over.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Confinement {
    /// The longest match decides, and a path with none can only be read. This is enforced even
    /// without namespaces, but there a directory that holds an exception takes no new entries.
    pub paths: BTreeMap<PathBuf, Access>,
    /// If given, nothing but what is at or below these can be read or listed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub only_readable: Option<BTreeSet<PathBuf>>,
    /// These paths are read-only where there are namespaces, and otherwise as `paths` says. The
    /// directories between one of these and its entry in `paths` cannot then be renamed or removed.
    pub protected: BTreeSet<PathBuf>,
    /// These writable paths are caches, from which files are linked into the workspace.
    #[serde(default)]
    pub caches: BTreeSet<PathBuf>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cover: Option<Cover>,
    /// Unix sockets at or below these can be reached, besides the job's own.
    pub sockets: BTreeSet<PathBuf>,
    /// These sockets, or directories of them, are masked where the kernel cannot hold a job to
    /// `sockets`.
    pub known_sockets: BTreeSet<PathBuf>,
    pub network: Network,
    /// Under a list of hosts, these ports of this machine lead past the gateway. Only macOS needs to know.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub closed_ports: BTreeSet<u16>,
    /// A workspace's supervisors meet in this directory to share a loopback. No job can reach it.
    pub meeting_place: PathBuf,
    /// The jobs of the supervisors that this file lists can be signalled and connected to. No job can
    /// reach it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub roll: Option<PathBuf>,
    /// This limit holds for each process.
    pub memory_bytes: Option<u64>,
    /// This limit holds for the whole job.
    pub processes: Option<u64>,
    pub uses_namespaces: bool,
    /// A missing layer fails the command.
    pub is_required: bool,
}

/// A writable directory that takes the place of a read-only one, where there are namespaces.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Cover {
    pub path: PathBuf,
    pub source: PathBuf,
    /// These entries of the covered directory stay in sight, with the access that they have.
    pub shown: BTreeSet<PathBuf>,
}

impl Confinement {
    /// Gives the cover, unless it would be in the way of a path that is to be written.
    pub fn cover_in_force(&self) -> Option<&Cover> {
        self.cover.as_ref().filter(|cover| {
            let is_out_of_sight = |(path, &access): (&PathBuf, &Access)| {
                access == Access::Write
                    && path.starts_with(&cover.path)
                    && !cover.shown.iter().any(|it| path.starts_with(it))
            };
            self.access(&cover.path) == Access::Read && !self.paths.iter().any(is_out_of_sight)
        })
    }

    /// Looks a real path up in `paths`.
    pub fn access(&self, path: &Path) -> Access {
        // On Unix real paths have one spelling, and bytes compare many times faster than components.
        let path: PathBuf = path.components().collect();
        let bytes = path.as_os_str().as_encoded_bytes();
        // A directory sorts before all that is in it, so the last match is the nearest.
        let nearest = self.paths.iter().rfind(|(above, _)| {
            (cfg!(windows) || bytes.starts_with(above.as_os_str().as_encoded_bytes()))
                && path.starts_with(above)
        });
        debug_assert_eq!(
            nearest.map(|(_, access)| access),
            path.ancestors().find_map(|above| self.paths.get(above))
        );
        nearest.map_or(Access::Read, |(_, &access)| access)
    }
}

/// What this machine's kernel can enforce, namespaces aside.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Support {
    pub confines_files: bool,
    pub filters_calls: bool,
    /// Signals and abstract Unix sockets stay within a job.
    pub scopes_signals: bool,
    pub confines_sockets: bool,
}

impl Support {
    pub fn is_working(self) -> bool {
        self.confines_files && self.filters_calls
    }
}
