//! The one writer of a workspace's history. It answers queries, and holds the store's lock meanwhile.

use std::fs::{self, File, TryLockError};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use super::changes::{self, ChangeSet, JobFacts, Saved};
use super::contents::Contents;
use super::loss::Evidence;
use super::name::Name;
use super::scan::Scanner;
use super::suspects::{self, Before, Suspects};
use super::table::{OpenJob, Table};
use super::tips::{self, Tips};
use super::upkeep::Upkeep;
use super::{Scope, TOO_MANY};
use crate::os::{self, Watcher};
use crate::store::{ChangeCounts, Loss, Obstacle, debug};

pub const LOCK: &str = "lock";
/// A supervisor that has no daemon holds a lock on its job's file in here.
pub const RUNNING: &str = "running";
/// A job's socket is made within this long of its start.
const SOCKET_DELAY_US: u64 = 5_000_000;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Query {
    /// The job is about to start.
    Begin {
        id: String,
        command: String,
    },
    /// Asks where this running job may have changed a protected file.
    Suspects(String),
    /// Asks what these paths held when this running job started.
    Before(String, Vec<Name>),
    End(Ending),
    /// Asks for this many of the latest jobs that changed anything.
    Latest(usize),
    /// Asks for one job's changes, or the latest's.
    Changes(Option<String>),
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Ending {
    pub id: String,
    /// The command has ended, but the processes that it left may change more.
    pub goes_on: bool,
    pub was_in_background: bool,
    pub named: Vec<PathBuf>,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Response {
    Begun {
        is_crowded: bool,
    },
    Ended {
        counts: ChangeCounts,
        loss: Loss,
        pushed_out: u64,
    },
    Suspects(Suspects),
    Before(Vec<Before>),
    Latest(Vec<(JobFacts, ChangeCounts)>),
    /// The repositories that are no longer as the job left them come with its changes.
    Changes {
        set: ChangeSet,
        is_running: bool,
        moved_on: Vec<Name>,
    },
    NoChanges,
}

pub struct Keeper {
    scope: Scope,
    directory: PathBuf,
    table: Table,
    contents: Contents,
    scanner: Scanner,
    upkeep: Upkeep,
    tips: Tips,
    /// This job has had its response, and is stored next.
    ended: Option<ChangeSet>,
}

/// Takes a store's lock, and writes our process id into it. It gives `None` while another has it.
pub fn try_lock(directory: &Path) -> io::Result<Option<File>> {
    let mut file = os::private_file().write(true).open(directory.join(LOCK))?;
    match file.try_lock() {
        Err(TryLockError::WouldBlock) => return Ok(None),
        locked => locked?,
    }
    file.set_len(0)?;
    file.write_all(std::process::id().to_string().as_bytes())?;
    Ok(Some(file))
}

pub fn create_store(directory: &Path) -> io::Result<()> {
    [changes::DIRECTORY, "packs", RUNNING]
        .iter()
        .try_for_each(|name| os::create_private_dir(&directory.join(name)))
}

impl Keeper {
    /// The caller must hold the lock for as long as it has the keeper.
    pub fn open(scope: &Scope, watcher: Option<Watcher>) -> io::Result<Self> {
        let directory = scope.directory();
        let (table, mut scope) = (Table::open(&directory)?, scope.clone());
        // The table may hold worktrees that this caller does not know, for other running jobs.
        for name in table.paths.keys().take_while(|_| !table.jobs.is_empty()) {
            if !scope.covers(name) {
                scope.worktrees.push(name.to_path_buf());
            }
        }
        Ok(Self {
            table,
            contents: Contents::open(&directory),
            scanner: Scanner::new(&scope, watcher),
            scope,
            upkeep: Upkeep::default(),
            tips: Tips::new(&directory),
            ended: None,
            directory,
        })
    }

    #[cfg(target_os = "linux")]
    pub fn serves(&self, scope: &Scope) -> bool {
        self.scope.config == scope.config && self.scope.git_directory == scope.git_directory
    }

    /// Takes on a caller's worktrees. None leaves while a job runs, which may have changed it.
    #[cfg(target_os = "linux")]
    pub fn follow(&mut self, scope: &Scope) {
        let mut worktrees = scope.worktrees.clone();
        if !self.table.jobs.is_empty() {
            worktrees.extend_from_slice(&self.scope.worktrees);
        }
        worktrees.sort();
        worktrees.dedup();
        if worktrees != self.scope.worktrees {
            self.scope.worktrees = worktrees;
            self.scanner.move_to(&self.scope);
        }
    }

    #[cfg(target_os = "linux")]
    pub fn watcher(&mut self) -> Option<&mut Watcher> {
        self.scanner.watcher.as_mut()
    }

    #[cfg(target_os = "linux")]
    pub fn path_count(&self) -> usize {
        self.table.paths.len()
    }

    /// Call [`Self::settle`] next. After an error the keeper is of no more use, and a new one starts
    /// from what was stored.
    pub fn respond(&mut self, query: Query) -> Result<Response, Obstacle> {
        match query {
            Query::Begin { id, command } => {
                self.scan()?;
                self.end_abandoned()?;
                self.table.begin(JobFacts {
                    id,
                    command,
                    started_us: now_us(),
                    is_shared: false,
                })?;
                Ok(Response::Begun {
                    is_crowded: self.scanner.is_crowded,
                })
            }
            Query::Suspects(id) => {
                self.scan()?;
                Ok(Response::Suspects(suspects::of(
                    self.job(&id)?,
                    &self.table,
                    &self.scope.workspace,
                )))
            }
            Query::Before(id, paths) => Ok(Response::Before(suspects::before(
                self.job(&id)?,
                &self.table,
                &paths,
            ))),
            Query::End(ending) => self.end(&ending),
            Query::Latest(count) => {
                let sets = self.latest()?.take(count);
                Ok(Response::Latest(
                    sets.map(|set| (set.job.clone(), set.counts())).collect(),
                ))
            }
            Query::Changes(id) => self.changes(id.as_deref()),
        }
    }

    /// Does what the last response did not have to wait for, and says how many recent jobs it pushed out.
    pub fn settle(&mut self) -> io::Result<u64> {
        let Some(set) = self.ended.take() else {
            return Ok(0);
        };
        self.close(&set)?;
        self.upkeep.run_if_due(
            &self.scope,
            &mut self.table,
            &mut self.contents,
            &set.job.id,
        )
    }

    fn job(&self, id: &str) -> Result<&OpenJob, Obstacle> {
        self.table.jobs.get(id).ok_or_else(|| Obstacle::Failed {
            error: "its history was deleted while it ran".into(),
        })
    }

    fn end(&mut self, ending: &Ending) -> Result<Response, Obstacle> {
        self.scan()?;
        let job = self.job(&ending.id)?;
        let mut set = ChangeSet::of(job, &self.table);
        set.job.is_shared |= ending.was_in_background;
        let (table, contents, workspace) = (&self.table, &self.contents, &self.scope.workspace);
        let loss = Evidence {
            job,
            table,
            contents,
            workspace,
            named: &ending.named,
        }
        .loss(&set);
        let counts = set.counts();
        debug!("history: {} changed {} paths", ending.id, set.changes.len());
        self.ended = (!ending.goes_on).then_some(set);
        // The reply must say if this job pushes others out.
        let is_full = self
            .upkeep
            .is_full(&self.scope, &self.table, &self.contents);
        let pushed_out = if is_full { self.settle()? } else { 0 };
        Ok(Response::Ended {
            counts,
            loss,
            pushed_out,
        })
    }

    fn close(&mut self, set: &ChangeSet) -> io::Result<()> {
        if !set.changes.is_empty() {
            self.upkeep.note_file(set.save(&self.directory)?);
        }
        self.table.end(&set.job.id)
    }

    /// Ends the jobs whose supervisor died while no keeper was there to see it. The table is current.
    fn end_abandoned(&mut self) -> io::Result<()> {
        let abandoned = self
            .table
            .jobs
            .values()
            .filter(|job| job.is_inherited && !self.is_running(&job.facts));
        for mut set in Vec::from_iter(abandoned.map(|job| ChangeSet::of(job, &self.table))) {
            set.job.is_shared = true;
            self.close(&set)?;
            let _ = fs::remove_file(self.directory.join(RUNNING).join(&set.job.id));
        }
        Ok(())
    }

    fn is_running(&self, job: &JobFacts) -> bool {
        match File::open(self.directory.join(RUNNING).join(&job.id)) {
            Ok(file) => file.try_lock().is_err(),
            Err(_) => {
                os::connect(&self.scope.store.socket(&job.id)).is_ok()
                    || now_us() < job.started_us + SOCKET_DELAY_US
            }
        }
    }

    /// Brings running jobs' changes up to date, for a reader.
    fn catch_up(&mut self) -> Result<(), Obstacle> {
        if !self.table.jobs.is_empty() {
            self.scan()?;
            self.end_abandoned()?;
        }
        Ok(())
    }

    /// Gives the sets of ended jobs, the latest to start first.
    fn latest(&mut self) -> Result<impl Iterator<Item = ChangeSet> + use<>, Obstacle> {
        self.catch_up()?;
        let oldest = now_us().saturating_sub(self.scope.config.max_age.as_micros() as u64);
        let saved = Saved::all(&self.directory).into_iter().rev();
        Ok(saved
            .take_while(move |it| it.started_us >= oldest)
            .filter_map(|it| it.read()))
    }

    fn changes(&mut self, id: Option<&str>) -> Result<Response, Obstacle> {
        let mut latest = self.latest()?;
        let running = id.and_then(|id| self.table.jobs.get(id));
        let is_running = running.is_some();
        let set = match (running, id) {
            (Some(job), _) => Some(ChangeSet::of(job, &self.table)),
            (_, Some(id)) => Saved::all(&self.directory)
                .iter()
                .find(|it| it.id == id)
                .and_then(Saved::read),
            (_, None) => latest.next(),
        };
        let Some(set) = set else {
            return Ok(Response::NoChanges);
        };
        if !set.repositories.is_empty() {
            self.scan()?;
        }
        let has_moved_on =
            |(path, state): &&(Name, u64)| changes::repository_state(&self.table, path) != *state;
        let moved_on = set
            .repositories
            .iter()
            .filter(has_moved_on)
            .map(|it| it.0.clone())
            .collect();
        Ok(Response::Changes {
            set,
            is_running,
            moved_on,
        })
    }

    fn scan(&mut self) -> Result<(), Obstacle> {
        let scanned = self.scanner.scan(&mut self.table, &mut self.contents);
        if let Err(Obstacle::TooManyFiles { most }) = scanned {
            let _ = fs::write(self.directory.join(TOO_MANY), most.to_string());
        }
        let refs = std::mem::take(&mut self.scanner.refs);
        let files = refs.iter().filter_map(|path| {
            let hash = self.table.get(path)?.content?;
            Some((&**path, self.contents.read(&hash, tips::MOST_BYTES)?))
        });
        scanned.and(Ok(self.tips.note(files, !self.table.jobs.is_empty())?))
    }
}

pub fn now_us() -> u64 {
    SystemTime::UNIX_EPOCH
        .elapsed()
        .unwrap_or_default()
        .as_micros() as u64
}
