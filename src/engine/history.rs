//! Reading what jobs changed, and turning an undo into a request like any other.

use std::path::{Component, Path, PathBuf};

use super::request::OwnWork;
use super::{Action, Cause, Declared, Engine, Error, Request, Work};
use crate::history::undo::{Reversal, Selection};
use crate::history::{ChangeSet, JobFacts, Link, Query, Response, Scope};
use crate::policy::{Decision, Finding, Source};
use crate::sandbox::{Layout, Trail};
use crate::store::{ChangeCounts, Obstacle, summarize};

/// A question names at most this many protected files.
const MOST_FINDINGS: usize = 200;

/// What a caller wants taken back.
#[derive(Default)]
pub struct Undo {
    /// Without an id, it is the latest job that changed anything.
    pub id: Option<String>,
    /// These are as written, from the workspace.
    pub paths: Vec<PathBuf>,
    pub is_forced: bool,
}

pub enum UndoPlan {
    NoChanges,
    /// Some of these changes may not be the job's own, so the caller must choose.
    Unsure(ChangeSet),
    Ready(Reversal),
}

impl Engine {
    pub(crate) fn history(&self) -> Result<Scope, Obstacle> {
        Scope::of(&self.config, &self.store)
    }

    /// Lists the latest jobs that changed anything, newest first.
    pub(crate) fn latest_changes(
        &self,
        count: usize,
    ) -> Result<Vec<(JobFacts, ChangeCounts)>, Error> {
        Ok(match self.read_history(Query::Latest(count))? {
            Response::Latest(jobs) => jobs,
            _ => Vec::new(),
        })
    }

    /// Gives `None` for a job that changed nothing.
    pub(crate) fn changes(&self, id: &str) -> Result<Option<ChangeSet>, Error> {
        Ok(match self.find_changes(Some(id))? {
            Response::Changes { set, .. } => Some(set),
            _ => None,
        })
    }

    /// Works out what an undo would do. It changes nothing in the workspace.
    pub(crate) fn plan_undo(&self, undo: &Undo) -> Result<UndoPlan, Error> {
        let Response::Changes {
            set,
            is_running,
            moved_on,
        } = self.find_changes(undo.id.as_deref())?
        else {
            return Ok(UndoPlan::NoChanges);
        };
        if (set.job.is_shared || is_running) && undo.paths.is_empty() && !undo.is_forced {
            return Ok(UndoPlan::Unsure(set));
        }
        let paths = undo
            .paths
            .iter()
            .map(|given| self.changed_path(&set, given));
        let selection = Selection {
            paths: paths.collect::<Result<_, _>>()?,
            is_forced: undo.is_forced,
        };
        let scope = self.history().map_err(Cause::History)?;
        self.refresh_extent();
        Ok(UndoPlan::Ready(Reversal::plan(
            &scope,
            set,
            &moved_on,
            &selection,
            self.layout_if_on(),
        )))
    }

    /// Gives the request that applies a reversal. It asks if that changes a protected file.
    pub(crate) fn undo_request(&self, reversal: &Reversal) -> Result<Request, Error> {
        let protected = self.layout_if_on().map(|layout| reversal.protected(layout));
        let protected = protected.into_iter().flatten().take(MOST_FINDINGS);
        let findings = protected.map(|(path, protection)| Finding {
            decision: Decision::Ask,
            part: path
                .strip_prefix(&self.config.workspace)
                .unwrap_or(path)
                .display()
                .to_string(),
            reason: format!(
                "the undo changes this protected file, and {}",
                protection.reason()
            ),
            source: Source::BuiltIn("grant"),
            suggestion: None,
        });
        let file = reversal
            .hand_over()
            .map_err(|error| Cause::History(error.into()))?;
        let words = ["oarlock", "undo", "--apply", &file.to_string_lossy()].map(String::from);
        Ok(Request {
            work: Work::Single(Action::Declared(Declared {
                is_confined: false,
                ..Declared::new(words.into())
            })),
            own_work: Some(OwnWork {
                title: format!("undo {}", reversal.job),
                findings: findings.collect(),
            }),
            raw: true,
            ..Request::default()
        })
    }

    fn layout_if_on(&self) -> Option<&Layout> {
        self.sandbox().map(|sandbox| sandbox.layout.get())
    }

    fn read_history(&self, query: Query) -> Result<Response, Cause> {
        (self.history())
            .and_then(|scope| Link::read(&scope, query))
            .map_err(Cause::History)
    }

    /// It is an error if the job is unknown, or its changes are not kept.
    fn find_changes(&self, id: Option<&str>) -> Result<Response, Error> {
        let id = id.map(str::trim);
        let response = self.read_history(Query::Changes(id.map(String::from)))?;
        if let (Response::NoChanges, Some(id)) = (&response, id) {
            let job = self.job(id)?;
            let status = job.status();
            if status.workspace != self.config.workspace {
                return Err(Cause::OtherWorkspace {
                    id: job.id().to_owned(),
                    workspace: status.workspace.clone(),
                }
                .into());
            } else if status.changes != Some(ChangeCounts::default())
                && !status.whole.state.is_live()
            {
                return Err(Cause::NotInHistory(job.id().to_owned()).into());
            }
        }
        Ok(response)
    }

    /// A path is taken as written first, since a job may have put a link in its way.
    fn changed_path(&self, set: &ChangeSet, given: &Path) -> Result<PathBuf, Cause> {
        let mut written = self.config.workspace.clone();
        for component in given.components() {
            match component {
                Component::ParentDir => drop(written.pop()),
                other => written.push(other),
            }
        }
        let written = PathBuf::from_iter(written.components());
        let followed = Trail::from(&self.config.workspace, given).real;
        let is_changed = |path: &PathBuf| {
            set.changes
                .iter()
                .any(|change| change.path.starts_with(path))
        };
        [written, followed]
            .into_iter()
            .find(is_changed)
            .ok_or_else(|| Cause::NotChanged {
                id: set.job.id.clone(),
                path: summarize(&given.to_string_lossy()),
            })
    }
}
