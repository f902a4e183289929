//! The words for a state, alike in status lines, step headings and listings.

use crate::os;
use crate::store::{State, Status, StepStatus, StopCause};

pub fn state(step: &StepStatus) -> String {
    match (step.state, step.exit_code, step.signal) {
        (State::Exited, Some(code), Some(signal)) => match os::signal_name(signal) {
            Some(name) => format!("exit {code} ({name})"),
            None => format!("exit {code} (signal {signal})"),
        },
        (State::Exited, Some(code), None) => format!("exit {code}"),
        (state, ..) => state.to_string(),
    }
}

/// Says why a job ended, where its state does not say.
pub fn cause(step: &StepStatus) -> Option<&'static str> {
    match (step.state, step.stop_cause) {
        (State::Lost, _) => {
            Some("its supervisor died, so its result is unknown; it was not run again")
        }
        (State::Running, Some(_)) => Some("being stopped"),
        (_, Some(StopCause::Lifetime)) => {
            Some("it reached the limit of a job that has no `timeout`")
        }
        (_, Some(StopCause::Forgotten)) => Some("it was forgotten: no caller came back for it"),
        (_, Some(StopCause::Sandbox)) => Some("the sandbox stopped it"),
        (_, Some(StopCause::CallerGone)) => Some("its caller ended"),
        (_, Some(StopCause::OtherStepFailed)) => Some("another step failed"),
        _ => None,
    }
}

pub fn pipeline(step: &StepStatus) -> Option<String> {
    let codes: Vec<String> = step.failed_pipeline.iter().map(i32::to_string).collect();
    (!codes.is_empty()).then(|| format!("an early pipeline stage failed: {}", codes.join(" | ")))
}

pub fn ports(job: &Status) -> Option<String> {
    const MOST_NAMED: usize = 8;
    let named = Vec::from_iter(job.ports.iter().take(MOST_NAMED).map(u16::to_string));
    let more = if job.ports.len() > MOST_NAMED {
        " and more"
    } else {
        ""
    };
    let noun = if named.len() > 1 { "ports" } else { "port" };
    (!named.is_empty()).then(|| format!("listening on {noun} {}{more}", named.join(", ")))
}

pub fn duration(milliseconds: u64) -> String {
    let seconds = milliseconds / 1000;
    match seconds {
        0..60 => format!("{seconds}.{}s", milliseconds % 1000 / 100),
        60..3600 => format!("{}m{:02}s", seconds / 60, seconds % 60),
        _ => format!("{}h{:02}m", seconds / 3600, seconds % 3600 / 60),
    }
}

/// Counts the states, as in `3 ok, 1 skipped`, in order of first appearance.
pub fn tally<'a>(steps: impl Iterator<Item = &'a StepStatus>) -> String {
    let mut counts: Vec<(String, usize)> = Vec::new();
    for step in steps {
        let word = match step.state {
            State::Exited if step.has_succeeded() => "ok".to_owned(),
            State::Exited => "failed".to_owned(),
            state => state.to_string(),
        };
        match counts.iter_mut().find(|(other, _)| *other == word) {
            Some((_, count)) => *count += 1,
            None => counts.push((word, 1)),
        }
    }
    let counts = counts.iter().map(|(word, count)| format!("{count} {word}"));
    counts.collect::<Vec<_>>().join(", ")
}

/// Writes `1 file` or `2,000 files`.
pub fn plural(number: u64, noun: &str) -> String {
    format!(
        "{} {noun}{}",
        crate::view::count(number),
        if number == 1 { "" } else { "s" }
    )
}
