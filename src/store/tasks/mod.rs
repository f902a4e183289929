//! A directory of tasks: unguessable names for jobs, which keep the result once there is one.
//! `docs/formats.md` describes the layout.

mod file;
mod task;

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};

use crate::os::{self, RealPath};
pub use file::TaskFile;
pub use task::{Stage, Task};

const LOCK_FILE: &str = ".store.lock";
const SUFFIX: &str = ".jsonl";

#[derive(Debug, thiserror::Error)]
pub enum TaskStoreError {
    #[error("cannot keep tasks in {}: {source}. Make it writable, or name another directory", .path.display())]
    Io { path: PathBuf, source: io::Error },
    #[error("the task store {} is in use by another server. Stop that one, or name another directory", .0.display())]
    InUse(PathBuf),
    #[error("the tools `{first}` and `{second}` share the task store {}. Give each its own directory", .path.display())]
    Shared {
        path: PathBuf,
        first: String,
        second: String,
    },
    #[error("the task record {} is damaged: {problem}. Delete that file to go on without the task", .path.display())]
    Damaged { path: PathBuf, problem: String },
    #[error("a newer oarlock stored the task {} (format {version}). Upgrade oarlock", .path.display())]
    Newer { path: PathBuf, version: u64 },
}

fn failed_at(path: &Path) -> impl Fn(io::Error) -> TaskStoreError {
    move |source| TaskStoreError::Io {
        path: path.to_owned(),
        source,
    }
}

pub struct TaskStore {
    dir: PathBuf,
    /// The lock is held for as long as the store is this process's alone.
    lock: Option<File>,
}

impl TaskStore {
    /// Names a store, and touches no file. Any number of processes may use a store that none has
    /// claimed.
    pub fn at(dir: PathBuf) -> Self {
        Self { dir, lock: None }
    }

    /// Makes the directory, and names it in the one way that shows whether two stores are the same.
    pub fn create(dir: &Path) -> Result<Self, TaskStoreError> {
        let real = os::create_private_dir(dir).and_then(|()| dir.real_path());
        real.map(Self::at).map_err(failed_at(dir))
    }

    pub fn dir(&self) -> &Path {
        &self.dir
    }

    /// Keeps other servers out, shell-is-all-you-need among them.
    pub fn claim(&mut self) -> Result<(), TaskStoreError> {
        let opened = os::private_file()
            .write(true)
            .open(self.dir.join(LOCK_FILE));
        let lock = opened.map_err(failed_at(&self.dir))?;
        lock.try_lock().map_err(|error| match error {
            TryLockError::WouldBlock => TaskStoreError::InUse(self.dir.clone()),
            TryLockError::Error(source) => failed_at(&self.dir)(source),
        })?;
        self.lock = Some(lock);
        Ok(())
    }

    pub fn ids(&self) -> Result<Vec<String>, TaskStoreError> {
        let entries = fs::read_dir(&self.dir).map_err(failed_at(&self.dir))?;
        let names = entries.flatten().map(|entry| entry.file_name());
        let ids = names.filter_map(|name| Some(name.to_str()?.strip_suffix(SUFFIX)?.to_owned()));
        Ok(ids.filter(|id| Task::is_id(id)).collect())
    }

    /// Stores a new task for `job`. It can be found once this returns.
    pub fn add(
        &self,
        job: &str,
        ttl_ms: Option<u64>,
        poll_interval_ms: Option<u64>,
    ) -> Result<Task, TaskStoreError> {
        let add = || {
            let task = Task::new(job, ttl_ms, poll_interval_ms)?;
            os::create_private_dir(&self.dir)?;
            TaskFile::create(&self.path(&task.task_id), &task)?;
            Ok(task)
        };
        add().map_err(failed_at(&self.dir))
    }

    /// Waits until nobody else holds the task. Gives `None` if this store has no such task.
    pub fn hold(&self, id: &str) -> Result<Option<TaskFile>, TaskStoreError> {
        if !Task::is_id(id) {
            return Ok(None);
        }
        TaskFile::open(self.path(id), id)
    }

    fn path(&self, id: &str) -> PathBuf {
        self.dir.join(format!("{id}{SUFFIX}"))
    }
}
