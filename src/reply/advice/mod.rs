//! What stopped a command that would have worked outside, and the step that helps.

mod complaints;
mod obstacle;
mod places;
mod surroundings;
mod systems;

use std::ops::ControlFlow;

use complaints::Transcript;
use obstacle::Scene;
use places::ToolPlaces;

use super::FrontDoor;
use crate::engine::Job;
use crate::os::{self, ProcessId};
use crate::store::archive::{Chunk, Position};
use crate::store::visible;
use crate::store::{CommandFacts, State, StepStatus};
use crate::supervisor::process::tree;
use crate::syntax::{self, Form, Pipeline, Word};
use crate::view::View;

const LAST_BYTES: usize = 256 << 10;
const MOST_STEPS: usize = 3;
const MOST_PROCESSES: usize = 16;
/// A shell's status for a file that is not a program. Its message is "Permission denied" too.
const CANNOT_EXECUTE: i32 = 126;

impl Job<'_> {
    /// Clauses for each step that ran into something of ours, whatever its exit status.
    pub(super) fn advice(&self, view: &View, door: &FrontDoor) -> Vec<String> {
        let status = self.status();
        // We saw what stopped the command, so its own words need no guessing at.
        if !status.refusals.is_empty() {
            return Vec::new();
        }
        let indices = 0..status.steps.len().max(1);
        let printed: u64 = indices.clone().map(|it| status.part(it).output.bytes).sum();
        // Most calls succeed and show all that they printed, which spares reading it again.
        let is_news = complaints::has_sign(&view.bytes);
        let has_errors = status.errors.as_ref().is_some_and(|it| it.bytes > 0);
        let is_partial = view.is_cut || (view.bytes.is_empty() && printed > 0) || has_errors;
        let may_have_met = |step: &StepStatus| match step.state {
            State::Exited if step.exit_code == Some(CANNOT_EXECUTE) => {
                // macOS refuses a setuid program in other words.
                let lower = String::from_utf8_lossy(&view.bytes).to_lowercase();
                os::FAMILY == os::Family::MacOs && lower.contains(systems::NOT_PERMITTED)
            }
            State::Exited => has_failed(step) || is_news || is_partial,
            _ => is_news,
        };
        let steps = indices.filter(|&it| may_have_met(status.part(it)));
        let advised = steps.filter_map(|index| self.advice_on(index, door));
        let mut clauses: Vec<String> = Vec::new();
        for clause in advised.take(MOST_STEPS).flatten().map(|it| visible(&it)) {
            if !clauses.contains(&clause) {
                clauses.push(clause);
            }
        }
        clauses
    }

    fn advice_on(&self, index: usize, door: &FrontDoor) -> Option<Vec<String>> {
        let (engine, status) = (self.engine, self.status());
        if status.workspace != engine.config().workspace {
            return None;
        }
        let (step, output) = (status.part(index), self.end_of_output(index)?);
        let summary = CommandFacts {
            text: step.command.clone(),
            programs: crate::view::programs_of(&step.command),
            ..CommandFacts::default()
        };
        let transcript = &Transcript {
            output: &output,
            command: status.commands.get(index).unwrap_or(&summary),
            step,
            has_failed: has_failed(step),
        };
        let complaints = &transcript.complaints();
        let of_sandbox = || {
            let scene = Scene {
                job: step.confined.as_ref().filter(|_| !complaints.is_empty())?,
                sandbox: engine.sandbox().filter(|sandbox| sandbox.is_working)?,
                variables: engine.environment(),
                transcript,
                places: ToolPlaces::new(engine.environment()),
            };
            let signal = self.on_refused_signal(&step.command, &complaints.join("\n"), door);
            let (clause, repeats) = (signal.map(|clause| (clause, false)))
                .or_else(|| scene.obstacle(complaints, door))?;
            let has_run_more = is_chain(&transcript.command.text)
                || status.steps.iter().any(StepStatus::has_succeeded) && status.steps.len() > 1;
            Some(match repeats && has_run_more {
                true => format!(
                    "{clause}; other parts of this call may have run, so repeat only what did not"
                ),
                false => clause,
            })
        };
        let clauses = [
            of_sandbox(),
            surroundings::missing_program(engine, transcript, complaints, door),
            surroundings::withheld_variables(engine, transcript, complaints, door),
        ];
        Some(Vec::from_iter(clauses.into_iter().flatten())).filter(|it| !it.is_empty())
    }

    fn end_of_output(&self, index: usize) -> Option<String> {
        let mut bytes = Vec::new();
        for reader in [self.part_reader(index).ok(), self.errors_reader()]
            .iter()
            .flatten()
        {
            let from = match reader.end().offset > LAST_BYTES as u64 {
                true => reader.seek_back(LAST_BYTES as u64).ok()?,
                false => Position::default(),
            };
            let scanned = reader.scan(from, &mut |chunk| {
                if let Chunk::Bytes(more) = chunk {
                    bytes.extend_from_slice(&more[more.len().saturating_sub(LAST_BYTES)..]);
                    bytes.drain(..bytes.len().saturating_sub(2 * LAST_BYTES));
                }
                ControlFlow::Continue(())
            });
            scanned.ok()?;
        }
        Some(String::from_utf8_lossy(&bytes).into_owned())
    }

    /// Some shells leave the process out of the message, so the command is searched too.
    fn on_refused_signal(&self, command: &str, output: &str, door: &FrontDoor) -> Option<String> {
        let is_refusal = |line: &&str| line.contains("kill") && line.contains("not permitted");
        let lines: Vec<&str> = output.lines().filter(is_refusal).collect();
        lines.first()?;
        let words = (lines.into_iter().chain([command]))
            .flat_map(|text| text.split(|it: char| !it.is_ascii_digit()));
        let mut processes = words
            .filter_map(|word| word.parse().ok())
            .take(MOST_PROCESSES);
        processes.find_map(|process| {
            let job = self.other_job_of(process)?;
            Some(format!(
                "process {process} belongs to another job, which the sandbox keeps this one from \
                 signalling; {}",
                door.how_to_stop(&job)
            ))
        })
    }

    fn other_job_of(&self, process: ProcessId) -> Option<String> {
        let is_in = |job: &String| {
            os::has_variable(process, tree::MARKER, |value| {
                value.split(|&byte| byte == b'.').next() == Some(job.as_bytes())
            })
        };
        let mut live = self.engine.store().live_ids().into_iter();
        live.find(|job| job != self.id() && is_in(job))
    }
}

fn has_failed(step: &StepStatus) -> bool {
    step.state == State::Exited && (step.has_failed() || !step.failed_pipeline.is_empty())
}

/// Tells whether the text does several things in turn, of which some may be done already.
fn is_chain(text: &str) -> bool {
    let weight = |pipeline: &Pipeline| match pipeline.commands.first().map(|it| &it.form) {
        Some(Form::Simple { words, .. }) => {
            let name = words.first().and_then(Word::literal);
            let only_prepares = |it: &str| matches!(it, "cd" | "export" | "set" | "source" | ".");
            usize::from(!words.is_empty() && !name.is_some_and(|it| only_prepares(&it)))
        }
        _ => 2,
    };
    syntax::parse(text).is_ok_and(|tree| tree.pipelines.iter().map(weight).sum::<usize>() > 1)
}
