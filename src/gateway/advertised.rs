//! The commits that servers named to a job's porters. No sandbox could ask those servers again.

use std::sync::{Mutex, MutexGuard, PoisonError};

const MOST: usize = 20_000;

/// Each id comes with its host. A supervisor has one job at a time, whose observers outlast its gateway.
static NAMED: Mutex<Vec<(String, String)>> = Mutex::new(Vec::new());

fn named() -> MutexGuard<'static, Vec<(String, String)>> {
    NAMED.lock().unwrap_or_else(PoisonError::into_inner)
}

#[cfg(unix)]
pub(super) fn note(host: &str, ids: Vec<String>) {
    let mut named = named();
    named.extend(ids.into_iter().map(|id| (host.to_owned(), id)));
    let too_many = named.len().saturating_sub(MOST);
    named.drain(..too_many);
}

/// Tells whether any host and id that this supervisor has seen pass a test.
pub fn was_advertised(test: impl Fn(&str, &str) -> bool) -> bool {
    named().iter().take(MOST).any(|(host, id)| test(host, id))
}
