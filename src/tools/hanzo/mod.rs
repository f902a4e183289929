//! The tools of Hanzo's hanzo-tools-shell. Its `ps` is ours as it is.

mod open;
mod packages;
mod shells;

use std::time::Duration;

pub(super) use open::Open;
pub(super) use packages::Runner;
pub(super) use shells::Shell;

use super::arguments::{Parameter, ValueType};
use super::cmd;
use crate::config::Config;

const TIMEOUT: Parameter = Parameter {
    kind: ValueType::Seconds,
    help: "Seconds before the call returns a job id and the job runs on; nothing is killed",
    ..cmd::TIMEOUT
};

/// Says how long a call without `timeout` waits, or `None` if it waits for the job's end.
fn usual_wait(config: &Config) -> Option<Duration> {
    Some(config.jobs.wait).filter(|_| config.jobs.backgrounds_unasked)
}

fn describe_wait(config: &Config) -> String {
    match usual_wait(config) {
        Some(wait) => format!(
            "After `timeout` seconds (default {}) it returns a job id and the job runs on.",
            wait.as_secs_f64()
        ),
        None => "It waits for the end, unless `timeout` says when to return a job id.".to_owned(),
    }
}
