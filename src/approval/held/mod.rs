//! Changes that would run code later are held back when a job ends, until a person approves them.
//!
//! The `review` compares the protected files with what the job found. A change stays if it was
//! granted, or if its `origin` is a commit that no job made. Any other becomes an `edit` that waits as a
//! pending question. The `ledger` tells jobs that ran meanwhile what was settled.

mod edit;
mod ledger;
mod origin;
mod review;

use std::rc::Rc;
use std::time::{Duration, SystemTime};

pub use edit::{ApplyError, Edit};

use super::audit::AuditLog;
use super::notify;
use super::pending::ApprovalStore;
use crate::history::{Link, Query, Response, Suspects};
use crate::os::Descriptor;
use crate::sandbox::protected::{Places, content};
use crate::sandbox::{ProtectedChange, Watch};
use crate::store::{Notice, Status, StopCause};
use crate::supervisor::wire::{Plan, Recording};
use crate::supervisor::{JobEvent, Observer};
use review::Review;

/// A held change waits this long, since it may be the only copy.
const LIFETIME: Duration = Duration::from_secs(30 * 86_400);
/// Opening one directory can show another that is closed.
const MOST_REOPENINGS: usize = 16;
const MOST_NAMED_CHANGES: usize = 5;
const MOST_LOGGED_CHANGES: usize = 100;

/// One step's sandbox.
struct Watched {
    step: usize,
    watch: Watch,
    has_mounts: bool,
    started: SystemTime,
}

/// The observer that holds changes back.
pub struct Holder {
    started: SystemTime,
    steps: Vec<Watched>,
    was_in_background: bool,
    /// The command has ended, and processes that it started run on.
    is_left_running: bool,
    link: Option<Link>,
    reopenings: usize,
    changes: Vec<ProtectedChange>,
    ids: Vec<String>,
}

impl Default for Holder {
    fn default() -> Self {
        Self {
            started: SystemTime::now(),
            steps: Vec::new(),
            was_in_background: false,
            is_left_running: false,
            link: None,
            reopenings: 0,
            changes: Vec::new(),
            ids: Vec::new(),
        }
    }
}

impl Observer for Holder {
    fn on_event(
        &mut self,
        plan: &Plan,
        event: JobEvent<'_>,
        status: &mut Status,
    ) -> Option<StopCause> {
        match event {
            JobEvent::Confined {
                step,
                watch,
                has_mounts,
            } if !self
                .steps
                .iter()
                .any(|it| Rc::ptr_eq(&it.watch.seen, &watch.seen)) =>
            {
                self.steps.push(Watched {
                    step,
                    watch: watch.clone(),
                    has_mounts,
                    started: SystemTime::now(),
                });
            }
            JobEvent::Backgrounded => self.was_in_background = true,
            JobEvent::LeftRunning => {
                self.on_end(plan, status);
                self.is_left_running = true;
            }
            _ => {}
        }
        None
    }

    fn on_end(&mut self, plan: &Plan, status: &mut Status) {
        self.was_in_background |= self.is_left_running;
        match &plan.recording {
            _ if self.steps.is_empty() => {}
            Recording::On { scope, .. } if scope.obstacle().is_none() => {
                self.link = Some(Link::new(scope));
                self.ask_for_suspects(plan, status);
            }
            _ => self.review(plan, None, status),
        }
    }

    fn is_busy(&self) -> bool {
        self.link.is_some()
    }

    fn awaited(&self) -> Option<Descriptor<'_>> {
        self.link.as_ref()?.descriptor()
    }

    fn on_wake(&mut self, plan: &Plan, status: &mut Status) {
        self.receive(plan, Duration::ZERO, status);
    }
}

impl Holder {
    fn ask_for_suspects(&mut self, plan: &Plan, status: &mut Status) {
        if let Some(link) = &mut self.link {
            link.ask(Query::Suspects(plan.id.clone()));
            self.receive(plan, Link::USUAL_WAIT, status);
        }
    }

    fn receive(&mut self, plan: &Plan, limit: Duration, status: &mut Status) {
        let suspects = match self.link.as_mut().and_then(|link| link.response(limit)) {
            None => return,
            Some(Ok(Response::Suspects(suspects))) => Some(suspects),
            Some(_) => None,
        };
        let closed = suspects.as_ref().map_or(&[][..], |it| &it.closed);
        if !closed.is_empty() && self.reopenings < MOST_REOPENINGS {
            self.reopenings += 1;
            closed.iter().for_each(|it| content::reopen(it));
            return self.ask_for_suspects(plan, status);
        }
        self.link = None;
        self.review(plan, suspects, status);
    }

    fn review(&mut self, plan: &Plan, suspects: Option<Suspects>, status: &mut Status) {
        let places = suspects.as_ref().map(|it| Places {
            directories: it.directories.iter().map(|it| it.to_path_buf()).collect(),
            git_dirs: it.git_dirs.iter().map(|it| it.to_path_buf()).collect(),
        });
        let mut places = places.unwrap_or_default();
        let (mut changes, mut edits) = (Vec::new(), Vec::new());
        for watched in &self.steps {
            let places = std::mem::take(&mut places);
            if places.directories.is_empty()
                && places.git_dirs.is_empty()
                && watched.watch.is_unchanged()
            {
                continue;
            }
            let verdicts = Review::new(plan, self, watched, suspects.as_ref()).run(&places);
            changes.extend(verdicts.changes.into_iter().map(|it| (watched.step, it)));
            edits.extend(verdicts.edits);
        }
        self.report(plan, changes, status);
        if !edits.is_empty() {
            self.make_pending(plan, edits, status);
        }
    }

    fn report(&mut self, plan: &Plan, changes: Vec<(usize, ProtectedChange)>, status: &mut Status) {
        let known = self.changes.len();
        for (step, mut change) in changes {
            change.path = plan.secrets.mask(&change.path);
            change.code_key = change.code_key.map(|key| plan.secrets.mask(&key));
            if self
                .changes
                .iter()
                .take(MOST_LOGGED_CHANGES)
                .any(|it| *it == change)
            {
                continue;
            }
            if self.changes.len() < MOST_LOGGED_CHANGES {
                let summary = &plan.steps[step].summary;
                AuditLog::of(plan).anomaly(
                    &plan.id,
                    summary,
                    "protected_file",
                    &change.to_string(),
                );
            }
            self.changes.push(change);
        }
        if self.changes.len() > known {
            status.note(Notice::ProtectedChanges {
                first: self
                    .changes
                    .iter()
                    .take(MOST_NAMED_CHANGES)
                    .cloned()
                    .collect(),
                count: self.changes.len() as u64,
            });
        }
    }

    fn make_pending(&mut self, plan: &Plan, edits: Vec<Edit>, status: &mut Status) {
        let question = edit::question(plan, &status.whole.command, edits);
        let announce = |id: &str| notify::from_supervisor(plan.notifier.as_ref(), id, &question);
        match ApprovalStore::new(plan.store.root(), LIFETIME).add_pending(&question, announce) {
            Ok(id) => {
                let detail = format!("{id}: held back");
                AuditLog::of(plan).approval(
                    Some(&plan.id),
                    &question.summary,
                    "pending",
                    Some(&detail),
                );
                self.ids.retain(|it| *it != id);
                self.ids.push(id);
                status.note(Notice::Held {
                    ids: self.ids.clone(),
                });
            }
            Err(error) => status.note(Notice::SandboxShortfall {
                cause: format!("what was held back could not be stored ({error}), so it is lost"),
            }),
        }
    }
}
