//! A workspace's jobs, one line each.

use jiff::{Timestamp, ZonedDateTime};

use super::{phrases, reach};
use crate::engine::{Engine, Error};
use crate::store::{Notice, Status};

/// States are aligned up to this width.
const STATE_COLUMNS: usize = 26;

pub fn list(engine: &Engine) -> Result<Vec<String>, Error> {
    Ok(engine.recent_jobs()?.iter().map(line).collect())
}

/// Gives a person the same jobs in columns, under headings and with their local start times.
pub fn table(engine: &Engine) -> Result<Vec<String>, Error> {
    let jobs = engine.recent_jobs()?;
    let now = ZonedDateTime::now();
    let heading = ["ID", "STARTED", "STATE", "TIME", "COMMAND"].map(String::from);
    let mut rows = Vec::from_iter((!jobs.is_empty()).then_some(heading));
    rows.extend(jobs.iter().map(|job| {
        let time = phrases::duration(job.whole.duration_ms);
        [
            job.whole.id.clone(),
            start(job, &now),
            state(job),
            time,
            command(job),
        ]
    }));
    let width = |column: usize| rows.iter().map(|row| row[column].len()).max().unwrap_or(0);
    let [ids, starts, states, times] = [0, 1, 2, 3].map(width);
    let states = states.min(STATE_COLUMNS);
    let aligned = rows.iter().map(|[id, start, state, time, command]| {
        format!("{id:ids$}  {start:starts$}  {state:states$}  {time:>times$}  {command}")
    });
    Ok(aligned.collect())
}

fn start(job: &Status, now: &ZonedDateTime) -> String {
    let time = Timestamp::from_millisecond(job.started_ms.cast_signed()).unwrap_or_default();
    let time = time.to_zoned_datetime(now.time_zone().clone());
    let is_today = time.date() == now.date();
    time.strftime(if is_today { "%H:%M:%S" } else { "%b %d %H:%M" })
        .to_string()
}

fn line(job: &Status) -> String {
    let time = phrases::duration(job.whole.duration_ms);
    format!(
        "{}  {:9} {time:>6}  {}",
        job.whole.id,
        state(job),
        command(job)
    )
}

fn state(job: &Status) -> String {
    let mut state = phrases::state(&job.whole);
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
    state
}

fn command(job: &Status) -> String {
    let hosts = String::from_iter(reach::hosts(job).iter().map(|it| format!("  [{it}]")));
    format!("{}{hosts}", job.whole.command)
}
