//! Where a task stands. The stored fields are exactly shell-is-all-you-need's, so that either
//! program opens the other's store.

use std::io;
use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

const ID_PREFIX: &str = "task-";
const ID_DIGITS: usize = 32;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Stage {
    Working,
    Completed,
    Failed,
    Cancelled,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Task {
    pub task_id: String,
    pub status: Stage,
    pub status_message: Option<String>,
    pub created_at: String,
    pub last_updated_at: String,
    created_unix_ms: u64,
    pub ttl_ms: Option<u64>,
    pub poll_interval_ms: Option<u64>,
    pub cancel_requested: bool,
    pub result: Option<Map<String, Value>>,
    pub error: Option<Map<String, Value>>,
    /// The job's id is kept in the file's heading. A task that shell-is-all-you-need made has none.
    #[serde(skip)]
    pub job: Option<String>,
}

impl Task {
    pub(super) fn new(
        job: &str,
        ttl_ms: Option<u64>,
        poll_interval_ms: Option<u64>,
    ) -> io::Result<Self> {
        let mut random = [0; ID_DIGITS / 2];
        getrandom::fill(&mut random).map_err(io::Error::other)?;
        let now = Timestamp::now();
        Ok(Self {
            task_id: format!("{ID_PREFIX}{:0ID_DIGITS$x}", u128::from_le_bytes(random)),
            status: Stage::Working,
            status_message: Some(format!("running as job {job}")),
            created_at: spell(now),
            last_updated_at: spell(now),
            created_unix_ms: unix_ms(now),
            ttl_ms,
            poll_interval_ms,
            cancel_requested: false,
            result: None,
            error: None,
            job: Some(job.to_owned()),
        })
    }

    /// Tells whether `text` has the shape of an id, and so is safe in a path.
    pub(super) fn is_id(text: &str) -> bool {
        let is_digit = |byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f');
        text.strip_prefix(ID_PREFIX)
            .is_some_and(|digits| digits.len() == ID_DIGITS && digits.bytes().all(is_digit))
    }

    /// Gives `None` if the task never expires.
    pub fn time_left(&self) -> Option<Duration> {
        let expiry = self.created_unix_ms.saturating_add(self.ttl_ms?);
        let left = expiry.saturating_sub(unix_ms(Timestamp::now()));
        Some(Duration::from_millis(left))
    }

    pub fn end(&mut self, status: Stage, message: Option<String>) {
        (self.status, self.status_message) = (status, message);
        self.last_updated_at = spell(Timestamp::now());
    }

    /// Tells whether the task has a result, or an error, just when its status calls for one.
    pub(super) fn is_consistent(&self) -> bool {
        self.result.is_some() == (self.status == Stage::Completed)
            && self.error.is_some() == (self.status == Stage::Failed)
    }
}

fn spell(time: Timestamp) -> String {
    format!("{time:.3}")
}

fn unix_ms(time: Timestamp) -> u64 {
    u64::try_from(time.as_millisecond()).unwrap_or_default()
}
