//! The sandbox: Landlock and seccomp, inside namespaces where the machine allows them.
//!
//! The costly parts are built once and kept for as long as the files that they name stay the same.
//! A command then only joins them, between clone and exec.

mod calls;
mod datagrams;
mod entries;
mod filter;
mod landlock;
mod loopback;
mod mounts;
mod namespaces;
mod neighbours;
mod read_only;
mod terminals;
mod traffic;

use std::cell::RefCell;
use std::collections::HashMap;
use std::fs::Metadata;
use std::io;
use std::os::fd::{AsFd, AsRawFd, OwnedFd, RawFd};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::OnceLock;
use std::time::SystemTime;

use rustix::io::Errno;
use rustix::process::{Resource, Rlimit, setrlimit};
use rustix::thread::{self, CapabilitySet, CapabilitySets};

pub use calls::{Answered, CallWatch};
pub use datagrams::Datagrams;
use filter::{Filter, Sockets};
use loopback::SharedLoopback;
pub use namespaces::has_namespaces;
use namespaces::{Namespaces, SetupError};
pub use neighbours::Neighbours;
pub use traffic::{Connecting, Traffic};

use super::standby::Standby;
use crate::os::{Access, Confinement, FileStamp, Network, Snapshot, Support};

/// Root keeps enough capabilities to handle files and users, and nothing that reaches past the
/// sandbox.
const ROOT_KEEPS: CapabilitySet = CapabilitySet::CHOWN
    .union(CapabilitySet::DAC_OVERRIDE)
    .union(CapabilitySet::FOWNER)
    .union(CapabilitySet::FSETID)
    .union(CapabilitySet::KILL)
    .union(CapabilitySet::SETGID)
    .union(CapabilitySet::SETUID)
    .union(CapabilitySet::NET_BIND_SERVICE);

pub fn support() -> Support {
    static SUPPORT: OnceLock<Support> = OnceLock::new();
    *SUPPORT.get_or_init(|| {
        let (version, filters_calls) = (landlock::version(), filter::is_available());
        Support {
            // Before version 3, the filter and the supervisor make up for what Landlock lacks.
            confines_files: version >= 3 || (version >= 1 && filters_calls),
            filters_calls,
            scopes_signals: version >= 6,
            confines_sockets: version >= 9,
        }
    })
}

/// Tells whether this kernel can hold a job to a list of hosts.
pub fn can_list_hosts() -> bool {
    support().is_working() && !filter::is_in_force()
}

/// Builds sandboxes for one supervisor.
#[derive(Default)]
pub struct Confiner {
    last: Option<ReadySandbox>,
    /// The last sandbox was found current for the command that is about to start.
    is_checked: bool,
    loopback: Option<SharedLoopback>,
    lacks_namespaces: bool,
}

/// A confinement, ready to be entered.
pub struct ReadySandbox {
    confinement: Rc<Confinement>,
    stamps: Vec<(PathBuf, Stamp)>,
    /// The snapshot is a quicker way to know that the stamps are unchanged.
    snapshot: Snapshot,
    standby: RefCell<Option<Standby>>,
    namespaces: Option<Namespaces>,
    ruleset: Option<landlock::Ruleset>,
    filter: Option<Filter>,
    capabilities: CapabilitySets,
    lists_hosts: bool,
    /// This says why there are no namespaces, although the machine has them.
    pub shortfall: Option<String>,
}

/// Changes when a path comes to name another file, which takes any mount off it.
type Stamp = Option<FileStamp>;

/// The paths that exist, and whether each is a directory.
type Existing<'a> = HashMap<&'a Path, bool>;

impl Confiner {
    /// The calling process must have only one thread.
    pub fn ready_sandbox(&mut self, confinement: Rc<Confinement>) -> io::Result<&ReadySandbox> {
        let is_same = |sandbox: &ReadySandbox| {
            Rc::ptr_eq(&sandbox.confinement, &confinement) || sandbox.confinement == confinement
        };
        let mut last = self.last.take().filter(is_same);
        let is_checked = std::mem::take(&mut self.is_checked);
        let sandbox = match last.take_if(|it| is_checked || it.is_current()) {
            Some(sandbox) => sandbox,
            None => self.build(Rc::clone(&confinement))?,
        };
        let sandbox = self.last.insert(sandbox);
        sandbox.confinement = confinement;
        Ok(sandbox)
    }

    /// Does ahead the check that [`Self::ready_sandbox`] would.
    pub fn check_ahead(&mut self) {
        self.is_checked = self.last.as_mut().is_some_and(ReadySandbox::is_current);
    }

    pub fn forget_check(&mut self) {
        self.is_checked = false;
    }

    /// Confines a child ahead for the next command, in case that is confined like the last.
    pub fn stand_by(&self) {
        if let Some(sandbox) = self.last.as_ref().filter(|sandbox| sandbox.reports_calls()) {
            sandbox.standby.replace(Standby::new(sandbox));
        }
    }

    /// Ends a child that was not needed, so that it is not taken for one of the job's.
    pub fn stand_down(&self) {
        drop(self.last.as_ref().and_then(ReadySandbox::take_standby));
    }

    fn build(&mut self, confinement: Rc<Confinement>) -> io::Result<ReadySandbox> {
        let support = support();
        let masked_sockets = confinement
            .known_sockets
            .iter()
            .filter(|_| !support.confines_sockets);
        let named = confinement
            .paths
            .keys()
            .chain(&confinement.protected)
            .chain((confinement.cover.iter()).flat_map(|it| it.shown.iter().chain([&it.path])))
            .chain(&confinement.sockets)
            .chain(masked_sockets);
        // Stamped before anything is built, so that a change in between is not missed.
        let (mut existing, mut stamps) = (Existing::new(), Vec::new());
        for path in named {
            let file = path.symlink_metadata().ok();
            let is_directory = file.as_ref().map(Metadata::is_dir);
            existing.extend(is_directory.map(|it| (path.as_path(), it)));
            // Devices stay.
            if is_directory != Some(false) || path.parent() != Some(Path::new("/dev")) {
                let is_pinned = || is_pinned(&confinement, path);
                stamps.push((path.clone(), file.map(|it| stamp_of(&it, is_pinned()))));
            }
        }
        let mounts = mounts::plan(&confinement, &existing);
        let roots = confinement.only_readable.iter().flatten();
        let others = roots.map(PathBuf::as_path).chain(mounts.paths());
        for path in others.filter(|path| !existing.contains_key(path)) {
            stamps.push((path.to_owned(), stamp(path, is_pinned(&confinement, path))));
        }

        let network = match confinement.network {
            Network::Listed if !can_list_hosts() => Network::Off,
            network => network,
        };
        let lists_hosts = network == Network::Listed;
        let mut shortfall = None;
        let namespaces = match self.namespaces(&confinement, network, &mounts) {
            Ok(namespaces) => Some(namespaces),
            Err(error) if confinement.is_required => return Err(io::Error::other(error)),
            Err(SetupError::Unavailable) => None,
            Err(error) => {
                shortfall = Some(format!("it ran without namespaces: {error}"));
                None
            }
        };
        let ruleset = support
            .confines_files
            .then(|| {
                landlock::Ruleset::new(&confinement, &existing, namespaces.as_ref(), lists_hosts)
            })
            .transpose()?;
        for directory in ruleset.iter().flat_map(|ruleset| &ruleset.divided) {
            stamps.push((
                directory.clone(),
                stamp(directory, is_pinned(&confinement, directory)),
            ));
        }
        let sockets = match network {
            Network::Listed => Sockets::Paused,
            Network::Loopback | Network::Off if namespaces.is_none() => Sockets::Blocked,
            _ => Sockets::Free,
        };
        let has_neighbours = support.scopes_signals
            && confinement.roll.is_some()
            && confinement.only_readable.is_none();
        let kept = if rustix::process::geteuid().is_root() {
            ROOT_KEEPS & thread::capabilities(None)?.permitted
        } else {
            CapabilitySet::empty()
        };
        Ok(ReadySandbox {
            confinement,
            stamps,
            snapshot: Snapshot::default(),
            standby: RefCell::default(),
            namespaces,
            ruleset,
            filter: support.filters_calls.then(|| {
                Filter::new(
                    sockets,
                    support.confines_files.then(landlock::version),
                    has_neighbours,
                )
            }),
            capabilities: CapabilitySets {
                effective: kept,
                permitted: kept,
                inheritable: CapabilitySet::empty(),
            },
            lists_hosts,
            shortfall,
        })
    }

    fn namespaces(
        &mut self,
        confinement: &Confinement,
        network: Network,
        mounts: &mounts::Mounts<'_>,
    ) -> Result<Namespaces, SetupError> {
        if !confinement.uses_namespaces || self.lacks_namespaces || filter::is_in_force() {
            return Err(SetupError::Unavailable);
        }
        let made = match network {
            Network::Loopback => self
                .shared_loopback(&confinement.meeting_place)
                .and_then(|shared| Namespaces::create(Some(shared), false, mounts)),
            network => Namespaces::create(None, network == Network::Off, mounts),
        };
        self.lacks_namespaces = matches!(made, Err(SetupError::Unavailable));
        made
    }

    fn shared_loopback(&mut self, meeting_place: &Path) -> Result<&Namespaces, SetupError> {
        let shared = match self.loopback.take() {
            Some(shared) => shared,
            None => SharedLoopback::join(meeting_place)?,
        };
        Ok(&self.loopback.insert(shared).namespaces)
    }
}

/// A Landlock rule holds a writable directory, so no other can get its number. Its change time,
/// which moves with every new entry, then need not be watched.
fn is_pinned(confinement: &Confinement, path: &Path) -> bool {
    confinement.paths.get(path) == Some(&Access::Write)
}

fn stamp(path: &Path, is_pinned: bool) -> Stamp {
    Some(stamp_of(&path.symlink_metadata().ok()?, is_pinned))
}

fn stamp_of(file: &Metadata, is_pinned: bool) -> FileStamp {
    let stamp = FileStamp::of(file);
    if is_pinned { stamp.identity() } else { stamp }
}

impl ReadySandbox {
    fn is_current(&mut self) -> bool {
        if self.snapshot.holds() {
            return true;
        }
        let (since, is_pinned) = (SystemTime::now(), |path: &Path| {
            is_pinned(&self.confinement, path)
        });
        let paths = self.stamps.iter().map(|(path, _)| path.as_path());
        let snapshot = Snapshot::take(paths, is_pinned, since);
        let is_current =
            (self.stamps.iter()).all(|(path, was)| stamp(path, is_pinned(path)) == *was);
        // A snapshot of changed files would vouch for this sandbox at the next look.
        if is_current {
            self.snapshot = snapshot;
        }
        is_current
    }

    /// Tells whether the protected files are read-only in it.
    pub fn has_mounts(&self) -> bool {
        self.namespaces.is_some()
    }

    /// Gives the directory that it has at `/dev/pts`, if that is its own.
    pub(in crate::os) fn terminals(&self) -> Option<&OwnedFd> {
        self.namespaces.as_ref()?.terminals.as_ref()
    }

    pub(super) fn take_standby(&self) -> Option<Standby> {
        self.standby.take()
    }

    /// A kernel with Landlock has all that a listener needs.
    pub(super) fn reports_calls(&self) -> bool {
        self.filter.is_some() && self.ruleset.is_some()
    }

    /// Confines the calling process, and gives the descriptor that reports its refused calls.
    /// It runs between clone and exec, so it must not allocate.
    pub(super) fn enter(&self) -> Result<Option<RawFd>, Errno> {
        if let Some(namespaces) = &self.namespaces {
            namespaces.enter()?;
        }
        let limit = |resource, most: Option<u64>| match most {
            Some(_) => setrlimit(
                resource,
                Rlimit {
                    current: most,
                    maximum: most,
                },
            ),
            None => Ok(()),
        };
        limit(Resource::Data, self.confinement.memory_bytes)?;
        // Outside a user namespace the kernel would count all of the user's processes.
        let counts_apart = self
            .namespaces
            .as_ref()
            .is_some_and(Namespaces::has_own_users);
        limit(
            Resource::Nproc,
            self.confinement.processes.filter(|_| counts_apart),
        )?;
        thread::set_capabilities(None, self.capabilities)?;
        thread::set_no_new_privs(true)?;
        if let Some(ruleset) = &self.ruleset {
            restrict_self(&ruleset.descriptor)?;
        }
        self.filter
            .as_ref()
            .map_or(Ok(None), |filter| filter.install(self.reports_calls()))
    }
}

fn restrict_self(ruleset: &OwnedFd) -> Result<(), Errno> {
    // SAFETY: the call takes no pointer.
    let result = unsafe {
        libc::syscall(
            libc::SYS_landlock_restrict_self,
            ruleset.as_fd().as_raw_fd(),
            0,
        )
    };
    super::checked(result).map(drop)
}
