//! The sandbox in force.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use super::Engine;
use super::plan::PlanError;
use crate::gateway::Proxies;
use crate::os;
use crate::policy::LazyLayout;
use crate::sandbox::{self, Layout, Mode, Surroundings};

/// This file is opened to learn whether the state directory can be written. A sandbox shows in no
/// file mode.
const PROBE: &str = "probe";

/// The sandbox's layout, which is worked out when it is first needed.
#[derive(Default)]
pub(super) struct Layouts {
    /// Verdicts use this one until a job has started.
    pub resolved: OnceLock<Arc<Layout>>,
    /// All that this one counts on has been created.
    prepared: OnceLock<Arc<Layout>>,
    /// Jobs get this one, which also knows of the tools that have been installed since.
    latest: Mutex<Option<Arc<Layout>>>,
    /// This is set if the layout was given, and so cannot be worked out again.
    is_fixed: OnceLock<()>,
}

impl Engine {
    /// Gives the layout for a job that is about to start, and creates the places that it counts
    /// on. There is none if the sandbox is off.
    pub(super) fn prepare_layout(&self) -> Option<Arc<Layout>> {
        if !self.has_sandbox() {
            return None;
        }
        let prepare = |mut layout: Arc<Layout>| {
            let mut unusable = Vec::new();
            while let Err(directories) = layout.prepare() {
                unusable.extend(directories);
                layout = self.resolve_layout(&unusable);
            }
            layout
        };
        let mut latest = self.latest_layout();
        let layout = match &*latest {
            None => {
                let first = || prepare(Arc::clone(self.shared_layout()));
                Arc::clone(self.layouts.prepared.get_or_init(first))
            }
            Some(last) if self.layouts.is_fixed.get().is_none() && last.is_outdated() => {
                prepare(self.resolve_layout(&[]))
            }
            Some(last) => Arc::clone(last),
        };
        Some(self.widened_for_job(latest.insert(layout)))
    }

    fn latest_layout(&self) -> MutexGuard<'_, Option<Arc<Layout>>> {
        (self.layouts.latest.lock()).unwrap_or_else(PoisonError::into_inner)
    }

    /// Lets go of the jobs' temporary directory, for a process that exits while threads still hold
    /// the engine.
    pub(crate) fn release_temp(&self) {
        let latest = self.latest_layout().clone();
        for layout in self.layouts.prepared.get().into_iter().chain(&latest) {
            layout.release_temp();
        }
    }

    /// Confines this engine's jobs by `layout`, in place of the one that its settings would give.
    pub(crate) fn with_layout(self, layout: Layout) -> Self {
        self.layouts.resolved.get_or_init(|| layout.into());
        self.layouts.is_fixed.get_or_init(|| ());
        self
    }

    pub(super) fn has_sandbox(&self) -> bool {
        self.config.sandbox.mode != Mode::Off
    }

    pub(super) fn layout(&self) -> &Arc<Layout> {
        self.widened(self.shared_layout())
    }

    fn shared_layout(&self) -> &Arc<Layout> {
        let Layouts {
            resolved, prepared, ..
        } = &*self.layouts;
        (prepared.get()).unwrap_or_else(|| resolved.get_or_init(|| self.resolve_layout(&[])))
    }

    fn resolve_layout(&self, unusable: &[PathBuf]) -> Arc<Layout> {
        let config = &self.config;
        let mut settings = config.sandbox.clone();
        if self.substitute_store().is_some() {
            settings.hidden.push(config.state_dir.clone());
        }
        let around = Surroundings {
            workspace: &config.workspace,
            is_workspace_named: config.is_workspace_named,
            state_dir: self.store.root(),
            own_files: &self.own_files(),
            variable: &|name| self.environment().place(name),
            unusable,
        };
        let mut layout = Layout::resolve(&settings, &around);
        if cfg!(target_os = "macos") {
            layout.base.closed_ports = self.proxies().closed_ports().collect();
        }
        Arc::new(layout)
    }

    pub(super) fn proxies(&self) -> Proxies {
        Proxies::from_variables(|name| self.environment().value(name))
    }

    /// Lists the real paths that may hold credentials, whether or not the sandbox is on.
    #[cfg(feature = "ask")]
    pub(crate) fn unreadable_places(&self) -> Vec<PathBuf> {
        let mut listed = self.config.sandbox.hidden.clone();
        listed.extend([self.config.state_dir.clone(), self.store.root().to_owned()]);
        let variable = |name: &str| self.environment().place(name);
        sandbox::unreadable_places(&listed, &variable)
    }

    /// Refuses if the sandbox is required and a layer is missing.
    pub(super) fn require_sandbox(&self) -> Result<(), PlanError> {
        if self.config.sandbox.mode != Mode::Required {
            return Ok(());
        }
        let support = os::support();
        let missing = if !os::FAMILY.has_sandbox() {
            "Windows has none"
        } else if cfg!(target_os = "macos") {
            match support.is_working() {
                true => return Ok(()),
                false => "sandbox-exec does not work here",
            }
        } else if !support.confines_files {
            "this kernel has no Landlock"
        } else if !support.filters_calls {
            "seccomp is not available"
        } else if !self.config.sandbox.uses_namespaces {
            "`sandbox.namespaces` is false"
        } else if !self.layout().base.uses_namespaces {
            "namespaces are not available inside another sandbox"
        } else if !os::has_namespaces() {
            "namespaces are not available"
        } else {
            return Ok(());
        };
        Err(PlanError::SandboxRequired(missing))
    }

    /// Keeps jobs in a private temporary directory if the state directory cannot be used.
    /// Approvals and grants are never looked for there, since an outer job could write them.
    pub(crate) fn with_usable_store(mut self) -> Self {
        if !is_usable(&self.config.state_dir) {
            let tmpdir = std::env::var("TMPDIR").ok();
            if let Some(root) = sandbox::private_directory("jobs-", tmpdir, &self.config.workspace)
            {
                self.store = self.store.continued_at(root);
            }
        }
        self
    }

    /// Says where jobs are kept, if that is not the state directory.
    pub(crate) fn substitute_store(&self) -> Option<&Path> {
        Some(self.store.root()).filter(|root| *root != self.config.state_dir)
    }

    fn own_files(&self) -> Vec<PathBuf> {
        let config = &self.config;
        let policies = &config.policies.directory;
        // What these directories link to is in use as well.
        let entries = [&config.config_dir, policies]
            .into_iter()
            .flat_map(fs::read_dir)
            .flatten()
            .flatten();
        let links = entries.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_symlink()));
        let mut files = vec![config.config_dir.clone()];
        files.extend(config.named_file.clone());
        let named = config.policies.named_directory.clone();
        files.extend(named.filter(|it| !it.starts_with(&config.config_dir)));
        files.extend(links.map(|entry| entry.path()));
        files
    }
}

impl LazyLayout for Engine {
    fn get(&self) -> &Layout {
        self.layout()
    }
}

fn is_usable(state_dir: &Path) -> bool {
    let open = || os::private_file().write(true).open(state_dir.join(PROBE));
    open()
        .or_else(|_| os::create_private_dir(state_dir).and_then(|()| open()))
        .is_ok()
}
