//! A workspace's jobs, one line each.

use super::{phrases, reach};
use crate::engine::{Engine, Error};
use crate::store::{Notice, Status};

pub fn list(engine: &Engine) -> Result<Vec<String>, Error> {
    Ok(engine.recent_jobs()?.iter().map(line).collect())
}

fn line(job: &Status) -> String {
    let whole = &job.whole;
    let mut state = phrases::state(whole);
    if job.awaits_input {
        state += ", waiting for input";
    }
    if !job.questions.is_empty() {
        state += ", waiting for approval";
    }
    if job.notices.contains(&Notice::SupervisorSilent) {
        state += ", supervisor suspended or stuck";
    }
    if !job.left_running.is_empty() {
        state += &format!(", {} left running", job.left_running.len());
    }
    state.extend(phrases::ports(job).map(|ports| format!(", {ports}")));
    let time = phrases::duration(whole.duration_ms);
    let hosts = String::from_iter(reach::hosts(job).iter().map(|it| format!("  [{it}]")));
    format!(
        "{}  {state:9} {time:>6}  {}{hosts}",
        whole.id, whole.command
    )
}
