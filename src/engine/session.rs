//! What belongs to one client, and ends with it.

use std::any::{Any, TypeId};
use std::collections::{HashMap, VecDeque};
use std::sync::{Arc, Mutex, PoisonError};

use crate::approval::Memory;
use crate::config::policy_files::Policies;
use crate::store::archive::Position;

const MOST_JOBS: usize = 4096;

#[derive(Default)]
pub struct Session {
    pub shown: Shown,
    pub keeper: super::keeping::Keeper,
    pub(super) approvals: Memory,
    /// The client has a policy of its own, since an approval can add rules to it.
    pub(super) policies: Policies,
    pub(super) widenings: super::widening::Widenings,
    remembered: Mutex<HashMap<TypeId, Arc<dyn Any + Send + Sync>>>,
}

impl Session {
    /// Gives what a tool or a reply remembers of this client. Each has a type of its own for that.
    pub fn remembered<T: Default + Send + Sync + 'static>(&self) -> Arc<T> {
        let mut all = self
            .remembered
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        let entry = all.entry(TypeId::of::<T>());
        let state = Arc::clone(entry.or_insert_with(|| Arc::new(T::default())));
        state.downcast().unwrap_or_default()
    }
}

/// How much of each job's output the client has seen. Forgetting only shows something twice.
#[derive(Default)]
pub struct Shown(Mutex<Cursors>);

#[derive(Default)]
struct Cursors {
    by_job: HashMap<String, Vec<Position>>,
    oldest_first: VecDeque<String>,
}

impl Shown {
    /// Makes all of a job's output unseen again, because its last reply was not delivered.
    pub fn forget(&self, id: &str) {
        self.set(id, Vec::new());
    }

    /// Gives a position for each step, or one for a lone command.
    pub fn get(&self, id: &str) -> Option<Vec<Position>> {
        let cursors = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        cursors.by_job.get(id).cloned()
    }

    pub fn set(&self, id: &str, positions: Vec<Position>) {
        let mut cursors = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if cursors.by_job.insert(id.to_owned(), positions).is_none() {
            cursors.oldest_first.push_back(id.to_owned());
        }
        if cursors.oldest_first.len() > MOST_JOBS
            && let Some(oldest) = cursors.oldest_first.pop_front()
        {
            cursors.by_job.remove(&oldest);
        }
    }
}
