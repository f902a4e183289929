//! Waiting for a job that belongs to this process, as `-c` and `run` do. The job ends with us.

use std::process::ExitCode;
use std::time::{Duration, Instant};

use super::progress::Progress;
use super::{Failure, print, prompt};
use crate::engine::{Engine, Error, Input, Job, Request, State, Status, Wait};
use crate::os::{self, Interrupt, SIGTERM};
use crate::reply::{FrontDoor, Show};
use crate::store::visible;

/// Runs `request` to its end, prints its view and gives its exit status.
pub(super) fn run(
    engine: &Engine,
    mut request: Request,
    progress: Option<Progress>,
    door: &FrontDoor,
) -> Result<ExitCode, Failure> {
    let interrupt = Interrupt::on_termination().map_err(Failure::Signals)?;
    request.tied = true;
    // With no input either way, it is the same call as a server's, and one approval fits both.
    if request.input == Input::Inherited && os::has_null_input() {
        request.input = Input::Closed;
    }
    if engine.config().verbose {
        explain(engine, &request)?;
    }
    let can_ask = prompt::keyboard().is_some();
    let mut job = loop {
        let error = match engine.start_asking(&request, can_ask) {
            Ok(job) => break job,
            Err(error) => error,
        };
        let Some(question) = error.question() else {
            return Err(error.into());
        };
        let answer = prompt::ask(engine, question, &interrupt)?;
        if let Some(code) = interrupt.signal().and_then(exit_code_for) {
            return Ok(code);
        }
        prompt::record(engine, question, answer)?;
    };

    let shown = progress.as_ref();
    let shows_steps = shown.is_some() && !job.status().steps.is_empty();
    let patience = (!shows_steps).then_some(engine.config().jobs.wait);
    wait(&mut job, &interrupt, patience, shown)?;
    if is_live(&job) && !interrupt.is_raised() {
        // A host that kills a slow command still gets its output, and an id to ask about.
        let so_far = job.outcome(Show::Unseen, door)?;
        shown.inspect(|it| it.erase());
        print::view(&so_far.output, so_far.status_line.as_deref())?;
        wait(&mut job, &interrupt, None, shown)?;
    }
    drop(progress);

    let signal = interrupt.signal();
    if signal.is_some() {
        job.signal(SIGTERM)?;
    }
    let outcome = job.outcome(Show::Unseen, door)?;
    if let Some(directory) = &job.status().whole.last_directory {
        print::last_directory(directory);
    }
    let printed = print::view(&outcome.output, outcome.status_line.as_deref());
    match signal.and_then(exit_code_for) {
        // After HUP there may be no terminal left to print to.
        Some(code) => Ok(code),
        None => printed.map(|()| outcome.process_exit_code().into()),
    }
}

pub(super) fn exit_code_for(signal: i32) -> Option<ExitCode> {
    u8::try_from(128 + signal).ok().map(ExitCode::from)
}

/// Prints every finding, and the rule that would allow its part.
fn explain(engine: &Engine, request: &Request) -> Result<(), Error> {
    for (step, finding) in engine.judge(request)?.findings() {
        let step = match step {
            "" => String::new(),
            id => format!("step {id}: "),
        };
        print::note(&visible(&format!(
            "oarlock: {step}{} `{}`: {} ({})",
            finding.decision, finding.part, finding.reason, finding.source
        )));
        if let Some(rule) = &finding.suggestion {
            print::note(&visible(&format!("oarlock: suggested rule: {rule}")));
        }
    }
    Ok(())
}

/// Waits for the job's end, an interrupt or `limit`, and not for a prompt: nobody here can answer.
fn wait(
    job: &mut Job,
    interrupt: &Interrupt,
    limit: Option<Duration>,
    progress: Option<&Progress>,
) -> Result<(), Error> {
    let started = Instant::now();
    let draw = |status: &Status| _ = progress.inspect(|it| it.draw_steps(status));
    let shows_steps = progress.is_some() && !job.status().steps.is_empty();
    draw(job.status());
    while is_live(job) && !interrupt.is_raised() {
        let left = limit.map(|limit| limit.saturating_sub(started.elapsed()));
        if left == Some(Duration::ZERO) {
            break;
        }
        let waited = job.wait(&Wait {
            limit: left
                .into_iter()
                .chain(progress.map(|_| Progress::TICK))
                .min(),
            interrupt: Some(interrupt),
            on_steps: shows_steps.then_some(&draw),
            asks: true,
            ..Wait::default()
        });
        if let Some(progress) = progress {
            // A tick sets no limit on the time that the view may take.
            job.reply_by = None;
            if waited.is_err() {
                progress.erase();
            } else if is_live(job) && !interrupt.is_raised() {
                job.refresh()?;
                progress.tick(job);
            }
        }
        match waited.as_ref().err().and_then(Error::question) {
            Some(question) => {
                let answer = prompt::ask(job.engine, question, interrupt)?;
                prompt::record(job.engine, question, answer)?;
                job.refresh()?;
            }
            None => waited?,
        }
    }
    Ok(())
}

fn is_live(job: &Job) -> bool {
    matches!(job.status().whole.state, State::Pending | State::Running)
}
