//! What to confine, as plain data. `os` enforces it.

mod caches;
mod extent;
mod fence;
mod grant_text;
mod grants;
mod hosts;
mod ipv4;
mod layout;
mod listing;
mod needs;
mod places;
mod prepare;
pub mod protected;
mod reach;
mod settings;
mod sockets;
mod sources;
mod tables;
mod temporary;
mod trail;
mod worktrees;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

pub use extent::Extent;
pub use fence::Fence;
pub use grants::names_file;
pub use hosts::{Host, Place};
pub use ipv4::ipv4_variables;
pub use needs::{ForcedPush, Grant, Needs};
use places::Places;
use protected::Survey;
pub use protected::Watch;
pub use protected::repository::directory_outside as git_directory_outside;
pub use protected::{ProtectedChange, Protection};
pub use reach::Reach;
pub use settings::{Mode, Settings};
use sockets::SocketVariable;
pub use temporary::private_directory;
pub use trail::Trail;
pub use worktrees::linked_worktrees;

use crate::os::{self, Access, Confinement};

/// This variable is set for confined commands, so that an oarlock among them asks for nothing that
/// would be refused.
const CONFINED: &str = "OARLOCK_SANDBOX";

/// Returns whether these are the variables of a command in another oarlock's sandbox.
pub fn is_nested(variable: &dyn Fn(&str) -> Option<String>) -> bool {
    variable(CONFINED).is_some()
}

/// Lists the real paths of the credential stores, of processes' variables, and of `listed`.
#[cfg(feature = "ask")]
pub fn unreadable_places(
    listed: &[PathBuf],
    variable: &dyn Fn(&str) -> Option<String>,
) -> Vec<PathBuf> {
    let places = Places::new(variable);
    let stores = places.credential_stores();
    let listed = listed.iter().map(trail::real);
    stores.chain(listed).chain(["/proc".into()]).collect()
}

/// Lists the settings that jobs can read, since tools must, and that may hold a token.
pub fn token_files(variable: &dyn Fn(&str) -> Option<String>) -> Vec<PathBuf> {
    let files = crate::catalog::of_all(|it| it.token_files);
    Places::new(variable).spelled(files).collect()
}

/// Where a workspace is, and what is around it.
pub struct Surroundings<'a> {
    pub workspace: &'a Path,
    /// `--workspace` named the workspace.
    pub is_workspace_named: bool,
    pub state_dir: &'a Path,
    /// These are all the configuration files and policy directories in use.
    pub own_files: &'a [PathBuf],
    /// This looks up the variables that oarlock was started with.
    pub variable: &'a dyn Fn(&str) -> Option<String>,
    /// [`Layout::prepare`] failed to create something in each of these directories.
    pub unusable: &'a [PathBuf],
}

impl Surroundings<'_> {
    fn may_use(&self, path: &Path) -> bool {
        !self.unusable.iter().any(|it| path.parent() == Some(it))
    }
}

/// What all of a workspace's jobs are confined to. It is worked out once.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Layout {
    pub base: Confinement,
    /// The gateway gives these to all of the workspace's jobs.
    pub granted: Vec<Grant>,
    pub denied_hosts: Vec<Host>,
    /// Jobs can read this directory and reach its sockets.
    pub logins: Option<PathBuf>,
    pub workspace: PathBuf,
    /// The workspace is neither the home directory nor above it.
    is_project: bool,
    /// The repository's linked worktrees outside the workspace are part of it.
    worktrees: Vec<PathBuf>,
    /// The user granted these paths to all of the workspace's jobs.
    opened: Vec<PathBuf>,
    state_dir: PathBuf,
    private_temp: Option<PathBuf>,
    #[serde(skip)]
    temp_lock: Arc<temporary::TempLock>,
    /// These are created before the layout reaches a supervisor.
    #[serde(skip)]
    missing: Vec<prepare::MissingPlace>,
    places: Places,
    own_files: Vec<PathBuf>,
    search_path: Vec<PathBuf>,
    read_only: Vec<PathBuf>,
    readable: Vec<PathBuf>,
    /// `base` alone cannot keep these start-up files and settings as they are.
    watched: Vec<PathBuf>,
    socket_variables: Vec<SocketVariable>,
    /// These are the real paths of [`tables::USER_CACHES`].
    #[serde(skip)]
    user_caches: Vec<PathBuf>,
    #[serde(default)]
    own_cache: Option<caches::OwnCache>,
    /// pnpm has to be told of this store.
    #[serde(skip)]
    pnpm_store: Option<PathBuf>,
    /// On a read-only mount, pip would take the user's site for a Python that the user can change.
    #[serde(skip)]
    pins_pip: bool,
    #[serde(skip)]
    sources: sources::Sources,
}

impl Layout {
    /// Lists the variables that every command gets, such as `TMPDIR`.
    pub fn variables(&self) -> Vec<(String, String)> {
        let mut variables = Vec::new();
        if let Some(directory) = self.private_temp.as_deref().and_then(Path::to_str) {
            variables.push(("TMPDIR".into(), directory.into()));
            // zsh keeps here-documents under this, whatever `TMPDIR` says.
            variables.push(("TMPPREFIX".into(), format!("{directory}/zsh")));
        }
        if let Some(own) = self.own_cache.as_ref().and_then(|own| own.path.to_str()) {
            variables.push((caches::VARIABLE.into(), own.into()));
        }
        if let Some(store) = self.pnpm_store.as_deref().and_then(Path::to_str) {
            let names = tables::PNPM_STORE_VARIABLES.iter();
            variables.extend(names.map(|name| (name.to_lowercase(), store.into())));
        }
        variables.extend(self.pins_pip.then(|| ("PIP_USER".into(), "0".into())));
        variables
    }

    /// Deletes the temporary directories of workspaces that are long out of use.
    pub fn sweep_temporary(&self) {
        (self.private_temp.as_deref().and_then(Path::parent)).inspect(|it| temporary::sweep(it));
    }

    /// Lists the variables that depend on a command's grants: those of the sockets that it may
    /// reach.
    pub fn granted_variables(&self, needs: &Needs) -> Vec<(&str, &str)> {
        let is_confined = !needs.grants.contains(&Grant::Unconfined);
        let granted = needs.grants.iter().filter_map(|grant| match grant {
            Grant::Socket(path) => Some(path),
            _ => None,
        });
        let is_by_default =
            |path: &&PathBuf| **path == self.workspace || Some(*path) == self.private_temp.as_ref();
        let open = granted.chain(self.base.sockets.iter().filter(|path| !is_by_default(path)));
        // A shell that runs unconfined must not start from what a job has cached.
        let users_cache = self.own_cache.as_ref().filter(|_| !is_confined);
        let users_cache = users_cache.and_then(|own| own.replaces.to_str());
        self.socket_variables
            .iter()
            .filter(|variable| {
                !is_confined || open.clone().any(|path| variable.socket.starts_with(path))
            })
            .map(|variable| (variable.name.as_str(), variable.value.as_str()))
            .chain(is_confined.then_some((CONFINED, "1")))
            .chain(users_cache.map(|path| (caches::VARIABLE, path)))
            .collect()
    }

    /// Says what a job without grants may do with a real path. Protected files count as read-only.
    pub fn access(&self, path: &Path) -> Access {
        match self.base.access(path) {
            Access::Write if self.protection(path).is_some() => Access::Read,
            access => access,
        }
    }

    /// Says why a real path cannot be written, if there is more to say than that it is elsewhere.
    pub fn why_read_only(&self, path: &Path) -> Option<&'static str> {
        let is_in = |list: &[&str]| {
            self.places
                .trails(list)
                .any(|trail| path.starts_with(trail.real))
        };
        let protection = match self.base.access(path) {
            Access::Write => self.protection(path)?,
            Access::Hidden if path.starts_with(&self.state_dir) => {
                return Some("it is oarlock's own state, which no grant opens");
            }
            Access::Hidden => return Some("it may hold credentials"),
            _ if self.read_only.iter().any(|listed| path.starts_with(listed)) => Protection::Listed,
            _ if self
                .own_files
                .iter()
                .any(|own| path.starts_with(trail::real(own))) =>
            {
                Protection::OwnConfig
            }
            _ if is_in(tables::START_UP) || is_in(&tables::tool_settings()) => Protection::StartUp,
            _ if self
                .search_path
                .iter()
                .any(|directory| path.starts_with(directory)) =>
            {
                return Some("programs on PATH run later, outside the sandbox");
            }
            _ if !self.is_project && path.starts_with(&self.workspace) => {
                return Some(
                    "the workspace is the home directory or above it, and so is writable only when `--workspace` names it",
                );
            }
            _ => return None,
        };
        Some(protection.reason())
    }

    /// Confines a command that starts now in `cwd`, unless it is granted `unconfined`. `last` saves
    /// a survey if nothing has changed since it was made.
    pub fn confine(
        self: &Arc<Self>,
        needs: &Needs,
        cwd: &Path,
        has_history: bool,
        last: &mut Option<Watch>,
    ) -> Option<Watch> {
        let lost_temp = self
            .private_temp
            .as_ref()
            .filter(|path| !self.temp_lock.claim(path));
        if needs.grants.contains(&Grant::Unconfined) {
            return None;
        }
        if !self.state_dir.exists() {
            let _ = os::create_private_dir(&self.state_dir);
        }
        let mut needs = needs.clone();
        needs.directories.push(cwd.to_owned());
        self.opened.iter().for_each(|it| grants::make_place(it));
        let joined = self.worktrees.iter().chain(&self.opened);
        needs.directories.extend(joined.cloned());
        let is_usual = lost_temp.is_none() && needs.grants.is_empty() && needs.fence.is_none();
        if is_usual
            && last
                .as_ref()
                .is_some_and(|last| last.is_current_for(self, &needs, has_history))
        {
            return last.clone();
        }

        let mut confinement = self.base.clone();
        if let Some(path) = lost_temp {
            confinement.paths.remove(path);
            confinement.sockets.remove(path);
        }
        let mut layout = Arc::clone(self);
        for path in self.apply_grants(&needs.grants, &mut confinement) {
            Arc::make_mut(&mut layout).watched.push(path);
        }
        if let Some(fence) = &needs.fence {
            confinement.cover = None;
            self.apply_fence(fence, &mut confinement);
        }
        let watch = Watch::start(layout, confinement, needs, has_history);
        *last = is_usual.then(|| watch.clone());
        Some(watch)
    }

    /// Says why each of these real paths is protected, if it is. One survey serves them all.
    pub fn protections(&self, paths: &[&Path]) -> Vec<Option<Protection>> {
        let files = Survey::new(self, &self.base).around(paths).files;
        let protection = |path: &&Path| {
            path.ancestors()
                .find_map(|above| Some(files.get(above)?.protection))
        };
        paths.iter().map(protection).collect()
    }

    fn protection(&self, path: &Path) -> Option<Protection> {
        if path.starts_with("/dev") {
            return None;
        }
        self.protections(&[path]).pop()?
    }

    /// Returns whether a job finds a place of its own at this path. The user's stays closed.
    pub fn is_covered(&self, path: &Path) -> bool {
        let covers = |cover: &os::Cover| {
            path.starts_with(&cover.path) && !cover.shown.iter().any(|it| path.starts_with(it))
        };
        self.base.cover_in_force().is_some_and(covers) && os::has_namespaces()
    }

    fn is_in_project(&self, path: &Path) -> bool {
        self.is_project && path.starts_with(&self.workspace)
    }

    /// Supervisors listen in there.
    fn touches_state(&self, path: &Path) -> bool {
        path.starts_with(&self.state_dir) || self.state_dir.starts_with(path)
    }
}
