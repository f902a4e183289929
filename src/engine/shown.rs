//! How much of each job's output this engine has shown. Forgetting only shows something twice.

use std::collections::{HashMap, VecDeque};
use std::sync::{Mutex, PoisonError};

use crate::store::archive::Position;

const MOST_JOBS: usize = 4096;

#[derive(Default)]
pub struct Shown(Mutex<Cursors>);

#[derive(Default)]
struct Cursors {
    by_job: HashMap<String, Vec<Position>>,
    oldest_first: VecDeque<String>,
}

impl Shown {
    /// A position for each step, or one for a lone command.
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
