//! How many runs of one tool there may be: at once, and in a fixed window of time.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use super::Rejection;
use crate::config::Declaration;

pub(crate) struct RunLimits {
    most_at_once: u64,
    most_in_window: u64,
    window: Duration,
    usage: Arc<Mutex<Usage>>,
}

#[derive(Default)]
struct Usage {
    running: u64,
    window_start: Option<Instant>,
    in_window: u64,
}

/// One run's place among those that may go on at once, until it is dropped.
pub(crate) struct Slot(Arc<Mutex<Usage>>);

impl RunLimits {
    pub fn new(declaration: &Declaration) -> Self {
        Self {
            most_at_once: declaration.max_concurrency,
            most_in_window: declaration.rate_limit_count,
            window: declaration.rate_limit_window,
            usage: Arc::default(),
        }
    }

    /// Takes a slot without waiting. A refusal uses nothing up.
    pub fn enter(&self) -> Result<Slot, Rejection> {
        let mut usage = lock(&self.usage);
        if usage.running >= self.most_at_once {
            return Err(Rejection::Busy(self.most_at_once));
        }
        let age = usage.window_start.map(|start| start.elapsed());
        match age.and_then(|age| self.window.checked_sub(age)) {
            None => (usage.window_start, usage.in_window) = (Some(Instant::now()), 0),
            Some(left) if usage.in_window >= self.most_in_window => {
                return Err(Rejection::Rate(left.as_millis() + 1));
            }
            Some(_) => {}
        }
        usage.in_window += 1;
        usage.running += 1;
        Ok(Slot(Arc::clone(&self.usage)))
    }

    /// Takes back a run that never started.
    pub fn refund(&self) {
        let mut usage = lock(&self.usage);
        usage.in_window = usage.in_window.saturating_sub(1);
    }

    /// Counts a run that is already under way, even past the limit.
    pub fn adopt(&self) -> Slot {
        lock(&self.usage).running += 1;
        Slot(Arc::clone(&self.usage))
    }
}

impl Drop for Slot {
    fn drop(&mut self) {
        lock(&self.0).running -= 1;
    }
}

fn lock(usage: &Mutex<Usage>) -> MutexGuard<'_, Usage> {
    usage.lock().unwrap_or_else(PoisonError::into_inner)
}
