//! The task store of each tool that has tasks.

use std::collections::HashMap;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use crate::config::Config;
use crate::store::tasks::{TaskStore, TaskStoreError};
use crate::tools::{Handover, Registry, Terms};

/// The shared store lies under the state directory.
const SHARED_STORE: &str = "tasks";
const SWEEP_INTERVAL: Duration = Duration::from_secs(60);

pub(in crate::mcp) struct ToolStores(pub(super) Vec<ToolStore>);

pub(super) struct ToolStore {
    pub tool: String,
    pub terms: Terms,
    pub store: TaskStore,
    /// The running tasks are kept by task id.
    running: Mutex<HashMap<String, Handover>>,
    last_sweep: Mutex<Option<Instant>>,
}

impl ToolStores {
    /// Claims the stores that tools have to themselves. The shared one is not touched.
    pub fn open(config: &Config, tools: &Registry) -> Result<Self, TaskStoreError> {
        let mut stores: Vec<ToolStore> = Vec::new();
        for tool in tools.iter() {
            let Some(terms) = tool.deferred().map(|tool| tool.terms(config)) else {
                continue;
            };
            let store = match &terms.store {
                Some(dir) => TaskStore::create(&config.workspace.join(dir))?,
                None => TaskStore::at(config.state_dir.join(SHARED_STORE)),
            };
            // The tools that use the shared store all conclude a task as `cmd` does.
            let clashes = |it: &&ToolStore| {
                it.store.dir() == store.dir() && (it.is_own() || terms.store.is_some())
            };
            if let Some(other) = stores.iter().find(clashes) {
                return Err(TaskStoreError::Shared {
                    path: store.dir().to_owned(),
                    first: other.tool.clone(),
                    second: tool.name().to_owned(),
                });
            }
            stores.push(ToolStore {
                tool: tool.name().to_owned(),
                terms,
                store,
                running: Mutex::default(),
                last_sweep: Mutex::default(),
            });
        }
        for tool_store in stores.iter_mut().filter(|tool_store| tool_store.is_own()) {
            tool_store.store.claim()?;
        }
        Ok(Self(stores))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Says whether the tool has a store of its own, and so makes a task of every call that it can.
    pub fn has_own(&self, tool: &str) -> bool {
        let mut stores = self.0.iter();
        stores.any(|tool_store| tool_store.is_own() && tool_store.tool == tool)
    }
}

impl ToolStore {
    pub fn is_own(&self) -> bool {
        self.terms.store.is_some()
    }

    pub fn running(&self) -> MutexGuard<'_, HashMap<String, Handover>> {
        self.running.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Returns true at most once in an interval, and never if tasks do not expire.
    pub fn takes_sweep_turn(&self) -> bool {
        let last = self.last_sweep.lock();
        let mut last = last.unwrap_or_else(PoisonError::into_inner);
        let is_due =
            self.terms.ttl.is_some() && last.is_none_or(|at| at.elapsed() >= SWEEP_INTERVAL);
        if is_due {
            *last = Some(Instant::now());
        }
        is_due
    }
}
