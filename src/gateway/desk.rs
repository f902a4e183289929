//! What one job may have, what it was refused, and the questions on which it waits.

use std::collections::HashMap;
use std::fs::File;
use std::io::Write;
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use super::{Asking, Settings};
use crate::sandbox::Grant;
use crate::store::{HostUse, Reach, Status, Waiting, Withheld, Withholding};

/// What a job needs within this time goes into one question.
const GATHERING: Duration = Duration::from_millis(150);
const MOST_IN_A_QUESTION: usize = 8;
/// A job cannot push other jobs' questions out of the store, or ask without end.
const MOST_QUESTIONS: usize = 24;
/// A job's status lists so many hosts, and so many refusals.
const MOST_LISTED: usize = 64;

/// Something that a job can have only with a person's approval.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Need {
    /// A person can give this for longer than the job. What has none is asked about each time.
    pub grant: Option<Grant>,
    /// This tells it from other needs, and names it in a reply.
    pub label: String,
    /// This says what the job would do, and starts with a verb.
    pub act: String,
}

impl Need {
    pub fn of(grant: Grant, act: String) -> Self {
        Self {
            label: grant.to_string(),
            grant: Some(grant),
            act,
        }
    }
}

/// The way to the approvals and the audit log, which lie above the gateway.
pub trait Approver: Send + Sync {
    /// Says whether a person has approved it since the job was planned. A single approval is used up.
    fn has_approved(&self, need: &Need) -> bool;

    /// Stores a question, and gives its id.
    fn ask(&self, needs: &[Need]) -> Option<String>;

    fn log(&self, outcome: &str, detail: &str);
}

/// What became of a question.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Ruling {
    Approved,
    /// The job may also push where it asked to fetch.
    AlsoPush,
    Declined,
    Unanswered,
}

pub struct Desk {
    state: Mutex<State>,
    changed: Condvar,
    approver: Box<dyn Approver>,
    asking: Asking,
    patience: Duration,
    /// A byte here wakes the supervisor.
    bell: File,
}

#[derive(Default)]
struct State {
    granted: Vec<Grant>,
    /// What was decided is kept by label.
    settled: HashMap<String, Result<(), Withholding>>,
    gathered: Vec<Need>,
    open: Vec<(String, Vec<Need>)>,
    questions: usize,
    is_deserted: bool,
    hosts: Vec<HostUse>,
    more_hosts: u64,
    refusals: Vec<Withheld>,
    #[cfg(unix)]
    porters: Vec<std::sync::Weak<crate::os::Stream>>,
}

impl Desk {
    pub fn new(
        settings: &Settings,
        granted: Vec<Grant>,
        approver: Box<dyn Approver>,
        bell: File,
    ) -> Self {
        Self {
            state: Mutex::new(State {
                granted,
                ..State::default()
            }),
            changed: Condvar::new(),
            approver,
            asking: settings.asking,
            patience: settings.patience,
            bell,
        }
    }

    /// Tells whether any of the grants that the job has so far passes a test.
    pub fn has(&self, test: impl Fn(&Grant) -> bool) -> bool {
        self.state().granted.iter().any(test)
    }

    /// Tells whether [`Self::obtain`] would succeed without a question.
    #[cfg(unix)]
    pub fn has_already(&self, need: &Need) -> bool {
        let is_granted = |wanted| self.has(|it| it.includes(wanted));
        need.grant.as_ref().is_some_and(is_granted) || {
            let is_approved = self.approver.has_approved(need);
            if is_approved {
                self.state().settle(need, Ok(()));
            }
            is_approved
        }
    }

    /// Blocks until the job has what it needs, or is refused it. A refusal goes into the job's status.
    pub fn obtain(&self, need: &Need) -> Result<(), Withholding> {
        let mut state = self.state();
        let is_granted = |wanted| state.granted.iter().any(|it| it.includes(wanted));
        if need.grant.as_ref().is_some_and(is_granted) {
            return Ok(());
        }
        match state.settled.get(&need.label) {
            Some(result @ (Ok(()) | Err(Withholding::Declined))) => return result.clone(),
            _ if self.approver.has_approved(need) => state.settle(need, Ok(())),
            Some(unanswered) => return unanswered.clone(),
            None if state.awaits(need) => {}
            None if state.questions >= MOST_QUESTIONS || self.asking == Asking::Never => {
                state.refuse(&need.label, Withholding::Unanswered(None));
                return Err(Withholding::Unanswered(None));
            }
            None if self.asking == Asking::Later || state.is_deserted => {
                state.questions += 1;
                let id = self.approver.ask(std::slice::from_ref(need));
                state.settle(need, Err(Withholding::Unanswered(id)));
            }
            None => {
                state.gathered.push(need.clone());
                if state.gathered.len() == 1 {
                    drop(state);
                    std::thread::sleep(GATHERING);
                    state = self.state();
                    self.put_gathered(&mut state);
                }
            }
        }
        self.changed.notify_all();
        self.await_ruling(state, need)
    }

    fn put_gathered(&self, state: &mut State) {
        for needs in std::mem::take(&mut state.gathered).chunks(MOST_IN_A_QUESTION) {
            state.questions += 1;
            let id = (state.questions <= MOST_QUESTIONS).then(|| self.approver.ask(needs));
            match id.flatten() {
                Some(id) if !state.is_deserted => state.open.push((id, needs.to_vec())),
                id => {
                    let unanswered = Err(Withholding::Unanswered(id));
                    needs
                        .iter()
                        .for_each(|it| state.settle(it, unanswered.clone()));
                }
            }
        }
        let _ = (&self.bell).write(&[0]);
    }

    fn await_ruling(
        &self,
        mut state: MutexGuard<'_, State>,
        need: &Need,
    ) -> Result<(), Withholding> {
        let started = Instant::now();
        loop {
            if let Some(result) = state.settled.get(&need.label) {
                return result.clone();
            }
            let left = self.patience.saturating_sub(started.elapsed());
            let has_need = |it: &&(String, Vec<Need>)| it.1.iter().any(|it| it.label == need.label);
            match state.open.iter().find(has_need) {
                Some((id, _)) if left.is_zero() => {
                    let id = id.clone();
                    state.rule(&id, Ruling::Unanswered);
                    self.changed.notify_all();
                }
                _ => {
                    let waited = self.changed.wait_timeout(state, left.max(GATHERING));
                    state = waited.unwrap_or_else(PoisonError::into_inner).0;
                }
            }
        }
    }

    /// Settles the question of this id, if the job waits on it.
    pub fn rule(&self, id: &str, ruling: Ruling) {
        self.state().rule(id, ruling);
        self.changed.notify_all();
    }

    /// While no caller attends the job, nobody can be asked.
    pub fn set_deserted(&self, is_deserted: bool) {
        let mut state = self.state();
        state.is_deserted = is_deserted;
        while let Some((id, _)) = state.open.first().filter(|_| is_deserted).cloned() {
            state.rule(&id, Ruling::Unanswered);
            self.changed.notify_all();
        }
    }

    /// Lets every thread that waits go, and ends the job's porters.
    pub fn close(&self) {
        self.set_deserted(true);
        #[cfg(unix)]
        for porter in self.state().porters.iter().filter_map(|it| it.upgrade()) {
            let _ = porter.shutdown(std::net::Shutdown::Both);
        }
    }

    /// Keeps the socket to a porter until the job ends, unless the job has the `most` already.
    #[cfg(unix)]
    pub fn watch_porter(
        &self,
        porter: &std::sync::Arc<crate::os::Stream>,
        most: usize,
    ) -> std::io::Result<()> {
        let porters = &mut self.state().porters;
        porters.retain(|it| it.strong_count() > 0);
        if porters.len() >= most {
            return Err(std::io::ErrorKind::WouldBlock.into());
        }
        porters.push(std::sync::Arc::downgrade(porter));
        Ok(())
    }

    /// Notes a refusal that no approval would lift. `why` is a clause.
    pub fn withhold(&self, what: &str, why: impl Into<String>) {
        self.state()
            .refuse(what, Withholding::Impossible(why.into()));
    }

    /// Notes a connection in the job's status, and the first of its kind in the audit log.
    pub fn note_host(&self, host: String, port: u16, outcome: Reach) {
        let used = HostUse {
            host,
            port,
            outcome,
        };
        let mut state = self.state();
        if state.hosts.contains(&used) {
            return;
        }
        if state.hosts.len() < MOST_LISTED {
            let outcome = match outcome {
                Reach::Reached => "reached",
                Reach::Refused => "refused",
            };
            self.log(outcome, &format!("host:{}, port {port}", used.host));
            state.hosts.push(used);
        } else {
            state.more_hosts += 1;
        }
    }

    pub fn log(&self, outcome: &str, detail: &str) {
        self.approver.log(outcome, detail);
    }

    /// Counts the questions so far. Callers are told when this grows.
    pub fn questions(&self) -> usize {
        self.state().questions
    }

    /// Brings the gateway's part of a status up to date.
    pub fn describe(&self, status: &mut Status) {
        let state = self.state();
        status.hosts.clone_from(&state.hosts);
        status.more_hosts = state.more_hosts;
        status.refusals.clone_from(&state.refusals);
        let waiting = state.open.iter().map(|(id, needs)| Waiting {
            id: id.clone(),
            what: needs.iter().map(|it| it.label.clone()).collect(),
        });
        status.questions = waiting.collect();
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl State {
    fn awaits(&self, need: &Need) -> bool {
        let open = self.open.iter().flat_map(|(_, needs)| needs);
        open.chain(&self.gathered).any(|it| it.label == need.label)
    }

    fn rule(&mut self, id: &str, ruling: Ruling) {
        let result = match ruling {
            Ruling::Approved | Ruling::AlsoPush => Ok(()),
            Ruling::Declined => Err(Withholding::Declined),
            Ruling::Unanswered => Err(Withholding::Unanswered(Some(id.to_owned()))),
        };
        let ruled = Vec::from_iter(self.open.extract_if(.., |(open, _)| open == id));
        for need in ruled.iter().flat_map(|(_, needs)| needs) {
            self.settle(need, result.clone());
            if ruling == Ruling::AlsoPush {
                self.granted
                    .extend(need.grant.as_ref().and_then(Grant::with_push));
            }
        }
    }

    fn settle(&mut self, need: &Need, result: Result<(), Withholding>) {
        match &result {
            Ok(()) => {
                self.granted.extend(need.grant.clone());
                self.refusals.retain(|it| it.what != need.label);
            }
            Err(why) => self.refuse(&need.label, why.clone()),
        }
        self.settled.insert(need.label.clone(), result);
    }

    fn refuse(&mut self, what: &str, why: Withholding) {
        if self.refusals.len() < MOST_LISTED && self.refusals.iter().all(|it| it.what != what) {
            let what = what.to_owned();
            self.refusals.push(Withheld { what, why });
        }
    }
}
