//! The last line of a reply: `[exit 101 · 38 of 4,210 lines · expand id=cmd_7f3k2a]`.

use std::sync::{Mutex, PoisonError};

use super::{Audience, FrontDoor, Show, notices, phrases, reach};
use crate::engine::Job;
use crate::store::{Leftover, Notice, Obstacle, State, Status, summarize};
use crate::view::View;

pub const SEPARATOR: &str = " · ";
const MOST_NAMED: usize = 3;

/// The first reply of a command that succeeded and has nothing more to tell gets no line.
pub fn compose(job: &Job<'_>, view: &View, show: Show, door: &FrontDoor) -> Option<String> {
    let (status, is_first_reply) = (job.status(), job.is_new && show == Show::Unseen);
    let whole = &status.whole;
    let time = phrases::duration(whole.duration_ms);
    let mut parts = vec![match whole.state {
        State::Running => format!("running for {time}"),
        State::TimedOut | State::Killed => format!("{} after {time}", whole.state),
        _ => phrases::state(whole),
    }];
    parts.extend(phrases::cause(whole).map(String::from));
    if status.awaits_input {
        let how = door.input.filter(|_| status.has_terminal);
        let how = how
            .map(|how| format!(": send it with {how}"))
            .unwrap_or_default();
        parts.push(format!("seems to be waiting for input{how}"));
        if status.awaits_password {
            let step = format!("`oarlock attach {}`", whole.id);
            parts.push(match door.audience {
                Audience::Model => {
                    format!("if it needs the user's password, ask them to type it in {step}")
                }
                Audience::Person => format!("type the password in {step}"),
            });
        }
    }
    parts.extend(phrases::ports(status));
    if !status.steps.is_empty() {
        parts.push(format!("steps: {}", phrases::tally(status.steps.iter())));
    }
    parts.extend(phrases::pipeline(whole));
    if show == Show::Unseen {
        parts.extend(job.hidden_errors(view, door));
    }
    parts.extend(archive_remark(status));
    parts.extend(status.worded_notices.iter().cloned());
    parts.extend(
        job.notices()
            .filter(|it| is_news(job, it))
            .flat_map(notices::clauses),
    );
    parts.extend(reach::clauses(status, door));
    if show == Show::Status {
        parts.extend(reach::hosts(status));
    }
    parts.extend(job.advice(view, door));
    parts.extend(leftovers(
        &status.left_running,
        &door.how_to_stop(&whole.id),
    ));
    if show == Show::Status && status.steps.is_empty() {
        parts.push(whole.command.clone());
    }
    parts.extend(view.encoding.remark().map(String::from));
    parts.extend(view.is_cut.then(|| view.share()));

    let is_plain = parts.len() == 1 && is_first_reply && whole.state == State::Exited;
    let is_hidden = status.quiet && whole.output.bytes > 0;
    if is_plain && whole.has_succeeded() && !is_hidden {
        return None;
    }
    let has_lost_work = job
        .notices()
        .any(|it| matches!(it, Notice::WorkLost { .. }));
    parts.extend(has_lost_work.then(|| door.how_to_undo(&whole.id)));
    if whole.state.is_live() {
        parts.push(door.how_to_look(&whole.id));
    } else if view.is_cut || is_hidden {
        parts.push(door.how_to_expand(&whole.id));
    } else if !is_plain && !has_lost_work && status.left_running.is_empty() {
        parts.push(format!("id={}", whole.id));
    }
    Some(format!("[{}]", parts.join(SEPARATOR)))
}

/// A client is told once of each reason why its commands cannot be undone.
fn is_news(job: &Job<'_>, notice: &Notice) -> bool {
    #[derive(Default)]
    struct Told(Mutex<Vec<Obstacle>>);
    let Notice::NotUndoable { obstacle } = notice else {
        return true;
    };
    let told = job.engine.session().remembered::<Told>();
    let mut told = told.0.lock().unwrap_or_else(PoisonError::into_inner);
    let is_new = !told.contains(obstacle);
    told.extend(is_new.then(|| obstacle.clone()));
    is_new
}

fn archive_remark(status: &Status) -> Option<String> {
    let mut extents = status
        .steps
        .iter()
        .chain([&status.whole])
        .map(|step| &step.output);
    match extents
        .clone()
        .find_map(|extent| extent.write_error.as_ref())
    {
        Some(error) => Some(format!(
            "the archive is incomplete: {error}; make room in oarlock's state directory"
        )),
        None => extents.any(|extent| extent.capped).then(|| {
            "the output passed the archive limit, so only its start and end are kept".into()
        }),
    }
}

fn leftovers(processes: &[Leftover], how_to_stop: &str) -> Option<String> {
    let name = |process: &Leftover| format!("{} ({})", summarize(&process.name), process.id);
    let mut names: Vec<String> = processes.iter().take(MOST_NAMED).map(name).collect();
    if processes.len() > MOST_NAMED {
        names.push("and more".into());
    }
    (!names.is_empty()).then(|| format!("left running: {} · {how_to_stop}", names.join(", ")))
}
