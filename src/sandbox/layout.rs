//! Works out what all of a workspace's jobs are confined to. A later step overrides an earlier one.

use std::fs;
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};

use super::listing::Listing;
use super::places::Places;
use super::prepare::PlaceShape;
use super::protected::repository;
use super::trail::{Trail, real};
use super::{Grant, Layout, Mode, Settings, Surroundings, is_nested, sockets, tables, temporary};
use crate::os::{self, Access, Confinement, Network, RESOLVER_SOCKETS};

impl Layout {
    /// Works the layout out as it will be after [`Self::prepare`]. This only reads.
    pub fn resolve(settings: &Settings, around: &Surroundings<'_>) -> Self {
        let places = Places::new(around.variable);
        let workspace = around.workspace;
        let search_path = (around.variable)("PATH").unwrap_or_default();
        let search_path: Vec<PathBuf> = std::env::split_paths(&search_path)
            .filter(|path| path.is_absolute())
            .collect();
        let state_dir = places.trail(around.state_dir).real;
        let digest = Sha256::digest(workspace.as_os_str().as_encoded_bytes());
        let key = hex::encode(&digest[..8]);
        let mut user_caches: Vec<_> = places.spelled(tables::USER_CACHES).collect();
        user_caches.dedup();
        let user_caches = user_caches.iter().map(|path| places.trail(path).real);
        let user_caches = user_caches.filter(|path| !places.is_home_or_above(path));
        let user_caches = user_caches.collect();
        let mut layout = Self {
            base: Confinement {
                network: settings.network,
                uses_namespaces: settings.uses_namespaces && !is_nested(around.variable),
                is_required: settings.mode == Mode::Required,
                memory_bytes: settings.memory_bytes,
                processes: settings.processes,
                roll: Some(state_dir.join("neighbours").join(&key)),
                meeting_place: state_dir.join("networks").join(key),
                ..Confinement::default()
            },
            granted: (settings.hosts.iter().cloned().map(Grant::Host))
                .filter(|_| settings.network == Network::Listed)
                .collect(),
            denied_hosts: settings.denied_hosts.clone(),
            logins: None,
            workspace: workspace.to_owned(),
            is_project: !places.is_home_or_above(workspace),
            worktrees: Vec::new(),
            opened: Vec::new(),
            state_dir,
            private_temp: temporary::for_jobs(around),
            missing: Vec::new(),
            temp_lock: Default::default(),
            own_files: around
                .own_files
                .iter()
                .filter(|path| path.to_str().is_some())
                .cloned()
                .collect(),
            search_path: search_path
                .iter()
                .map(|path| places.trail(path).real)
                .collect(),
            read_only: settings.read_only.iter().map(real).collect(),
            readable: Vec::new(),
            socket_variables: sockets::variables(around.variable),
            watched: Vec::new(),
            user_caches,
            own_cache: None,
            pnpm_store: None,
            pins_pip: cfg!(target_os = "linux")
                && settings.mode != Mode::Off
                && (around.variable)("PIP_USER").is_none()
                && (search_path.iter().find(|it| it.join("python3").exists()))
                    .is_some_and(|it| os::is_writable(it)),
            sources: Default::default(),
            places,
        };
        layout.open_shared_places(around);
        layout.open_workspace(around.is_workspace_named);
        if let Some(home) = &layout.places.home
            && let Some(bytes) = layout.sources.note(home)
        {
            layout.places.in_home = Listing::of(home, bytes);
        }
        layout.open_tool_caches(around);
        for path in &settings.writable {
            layout.open(layout.places.trail(path));
        }
        layout.open_user_caches(around);
        layout.protect_start_up(around);
        layout.hide(settings);
        layout.cover_home_cache(around);
        let readable = settings
            .readable
            .iter()
            .map(|path| layout.places.trail(path));
        let readable = readable.filter(|trail| !layout.job_could_redirect(trail));
        layout.readable = readable.map(|trail| trail.real).collect();
        let logins = layout.places.trails([tables::LOGINS]).next();
        // The directory goes on `PATH`. Inside another sandbox, no login can be reached.
        if let Some(path) = logins.map(|trail| trail.real)
            && path.to_str().is_some_and(|it| !it.contains(':'))
            && !is_nested(around.variable)
            && (path.is_dir() || layout.create_later(&path, PlaceShape::PrivateDirectory, around))
        {
            layout.logins = Some(path);
        }
        layout.limit_sockets(settings);
        layout.drop_what_cannot_be_sent();
        layout.places.in_home = Listing::default();
        layout
    }

    /// Returns whether a tool or a cache may have come or gone since the layout was resolved.
    pub fn is_outdated(&self) -> bool {
        self.sources.have_changed()
    }

    /// Gives up this process's hold on the jobs' temporary directory.
    pub fn release_temp(&self) {
        self.temp_lock.release();
    }

    pub(super) fn open_shared_places(&mut self, around: &Surroundings<'_>) {
        for trail in self.places.clone().trails([tables::CLANG_CACHE]) {
            self.create_later(&trail.real, PlaceShape::Directory, around);
        }
        let temporary = self
            .places
            .trails(tables::TEMPORARY)
            .map(|trail| trail.real);
        let devices = self
            .places
            .spelled(tables::DEVICES)
            .filter(|path| path.exists());
        let shared: Vec<_> = temporary.chain(devices).chain(nvidia_devices()).collect();
        self.base
            .paths
            .extend(shared.into_iter().map(|path| (path, Access::Write)));
        if let Some(home) = &self.places.home
            && self.base.access(home) == Access::Write
        {
            self.base.paths.insert(home.clone(), Access::Read);
        }
        let given = (around.variable)("TMPDIR").map(|path| self.places.trail(path.as_ref()));
        if let Some(given) = given.filter(|given| {
            !self.places.is_home_or_above(&given.real)
                && (self.private_temp.as_ref().and_then(|path| path.parent()) == Some(&given.real)
                    || temporary::is_first_choice(&given.real, around))
        }) {
            self.open(given);
        }
        self.base
            .paths
            .extend(self.private_temp.clone().map(|path| (path, Access::Write)));
    }

    fn open_workspace(&mut self, is_named: bool) {
        if self.is_project || is_named {
            self.base
                .paths
                .insert(self.workspace.clone(), Access::Write);
        }
        if self.is_project {
            let outside = repository::directory_outside(&self.workspace);
            self.base
                .paths
                .extend(outside.map(|path| (path, Access::Write)));
        } else if is_named && let Some(home) = &self.places.home {
            self.base.paths.insert(home.clone(), Access::Write);
        }
    }

    fn open(&mut self, trail: Trail) {
        if !self.job_could_redirect(&trail) {
            self.base.paths.insert(trail.real, Access::Write);
        }
    }

    /// Returns whether an earlier job could have chosen where the trail leads.
    pub(super) fn job_could_redirect(&self, trail: &Trail) -> bool {
        let is_open = |link: &PathBuf| {
            link.parent()
                .is_some_and(|parent| self.base.access(parent) == Access::Write)
        };
        trail.links.iter().any(is_open)
    }

    fn protect_start_up(&mut self, around: &Surroundings<'_>) {
        // What does not exist cannot be made read-only.
        for path in self.own_files.clone() {
            let trail = self.places.trail(&path);
            let is_open = self.base.access(&trail.real) == Access::Write;
            if is_open && trail.links.is_empty() && !self.is_in_project(&trail.real) {
                self.create_later(&trail.real, PlaceShape::PrivateDirectory, around);
            }
        }
        let mut base = std::mem::take(&mut self.base);
        self.watched = self.protect_start_up_in(&mut base);
        self.base = base;
    }

    /// Takes writing away from what runs later, outside the sandbox. Gives the spellings of those
    /// that a job could still create, or point elsewhere.
    pub(super) fn protect_start_up_in(&self, confinement: &mut Confinement) -> Vec<PathBuf> {
        let mut exposed = Vec::new();
        let settings = self
            .places
            .spelled(tables::tool_settings())
            .chain(self.search_path.iter().cloned());
        let start_up = self
            .places
            .spelled(tables::START_UP)
            .map(|path| (path, true));
        let own = self.own_files.iter().cloned();
        for (path, is_start_up) in settings
            .chain(own)
            .map(|path| (path, false))
            .chain(start_up)
        {
            let trail = self.places.trail(&path);
            let is_open = |path: &PathBuf| confinement.access(path) == Access::Write;
            if self.is_in_project(&trail.real) {
                // A repository of dotfiles is there to be edited, but not the files in use.
                if is_start_up {
                    exposed.push(path);
                }
                continue;
            }
            let is_writable = is_open(&trail.real);
            let is_absent = || !trail.real.exists() && !self.will_create(&trail.real);
            if trail.links.iter().any(is_open) || (is_writable && is_absent()) {
                exposed.push(path);
            }
            if is_writable {
                confinement.paths.insert(trail.real, Access::Read);
            }
        }
        exposed
    }

    fn hide(&mut self, settings: &Settings) {
        for path in &self.read_only {
            // In the project it is protected instead, so that its neighbours stay usable.
            if !self.is_in_project(path) || *path == self.workspace {
                self.base.paths.retain(|open, access| {
                    !open.starts_with(path)
                        || *access != Access::Write
                        || (*open == self.workspace && open != path)
                });
                self.base.paths.insert(path.clone(), Access::Read);
            }
        }
        let credentials = self.places.credential_stores();
        for path in credentials.chain(settings.hidden.iter().map(real)) {
            self.base.paths.insert(path, Access::Hidden);
        }
        for path in settings.readable.iter().chain(&settings.sockets).map(real) {
            if self.base.access(&path) == Access::Hidden {
                self.base.paths.insert(path, Access::Read);
            }
        }
        self.base
            .paths
            .retain(|path, _| !path.starts_with(&self.state_dir));
        self.base
            .paths
            .insert(self.state_dir.clone(), Access::Hidden);
    }

    fn limit_sockets(&mut self, settings: &Settings) {
        // A home directory holds the sockets of the user's other programs.
        let project = self.is_project.then(|| self.workspace.clone());
        let named = settings
            .sockets
            .iter()
            .map(real)
            .filter(|path| !self.touches_state(path));
        self.base.sockets = named
            .chain(project)
            .chain(self.private_temp.clone())
            .chain(self.logins.clone())
            .collect();
        let known = self.places.trails(tables::SOCKETS).map(|trail| trail.real);
        let known = known.chain(
            self.socket_variables
                .iter()
                .map(|variable| variable.socket.clone()),
        );
        let resolvers = RESOLVER_SOCKETS.iter().map(|it| Path::new("/run").join(it));
        let known = known.chain(resolvers.filter(|_| settings.network == Network::Listed));
        // A variable may name a directory that is needed for other things.
        let is_needed = |path: &PathBuf| {
            self.places.is_home_or_above(path) || self.base.paths.get(path) == Some(&Access::Write)
        };
        self.base.known_sockets = known.filter(|path| !is_needed(path)).collect();
    }

    /// A plan travels as JSON, and a symlink can lead to a name that is not UTF-8.
    fn drop_what_cannot_be_sent(&mut self) {
        let is_text = |path: &PathBuf| path.to_str().is_some();
        self.base.paths.retain(|path, _| is_text(path));
        self.base.sockets.retain(is_text);
        self.base.caches.retain(is_text);
        self.base.known_sockets.retain(is_text);
        self.search_path.retain(is_text);
        self.read_only.retain(is_text);
        self.readable.retain(is_text);
    }
}

fn nvidia_devices() -> impl Iterator<Item = PathBuf> {
    let entries = Path::new(tables::NVIDIA_CONTROL)
        .exists()
        .then(|| fs::read_dir("/dev"));
    let entries = entries.into_iter().flatten().flatten().flatten();
    entries
        .filter(|entry| {
            entry
                .file_name()
                .to_string_lossy()
                .starts_with(tables::NVIDIA_PREFIX)
        })
        .map(|entry| entry.path())
}
