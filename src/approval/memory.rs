//! The approvals that one client gave at our own prompts, by the digest of their call.

use std::collections::HashSet;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use super::{Question, Remembrance};

#[derive(Default)]
pub struct Memory(Mutex<Given>);

#[derive(Default)]
struct Given {
    once: Vec<Once>,
    kept: HashSet<String>,
    grants: Remembrance,
}

struct Once {
    digest: String,
    given: Instant,
    lifetime: Duration,
}

impl Memory {
    pub(super) fn give_once(&self, digest: &str, lifetime: Duration) {
        self.current().once.push(Once {
            digest: digest.to_owned(),
            given: Instant::now(),
            lifetime,
        });
    }

    pub(super) fn take_once(&self, digest: &str) -> bool {
        let once = &mut self.current().once;
        let found = once.iter().position(|once| once.digest == digest);
        found.map(|index| once.remove(index)).is_some()
    }

    pub(super) fn has_unused(&self) -> bool {
        !self.current().once.is_empty()
    }

    pub(super) fn keep(&self, digest: &str) {
        self.current().kept.insert(digest.to_owned());
    }

    pub(super) fn is_kept(&self, digest: &str) -> bool {
        self.current().kept.contains(digest)
    }

    pub(super) fn keep_grants(&self, question: &Question) {
        self.current()
            .grants
            .add(&question.grants, &question.opened);
    }

    pub(super) fn kept_grants(&self) -> Remembrance {
        self.current().grants.clone()
    }

    fn current(&self) -> MutexGuard<'_, Given> {
        let mut all = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        all.once.retain(|once| once.given.elapsed() < once.lifetime);
        all
    }
}
