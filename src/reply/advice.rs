//! What to do about a failure that the sandbox caused.

use std::ops::ControlFlow;

use super::FrontDoor;
use super::obstacle::Scene;
use crate::engine::Job;
use crate::os::{self, ProcessId};
use crate::store::archive::Chunk;
use crate::store::visible;
use crate::store::{State, StepStatus};
use crate::supervisor::process::tree;

const LAST_LINES: u64 = 40;
const LAST_BYTES: usize = 16 << 10;
const MOST_STEPS: usize = 3;
const MOST_PROCESSES: usize = 16;
/// A shell's status for a file that is not a program. Its message is "Permission denied" too.
const CANNOT_EXECUTE: i32 = 126;

impl Job<'_> {
    /// A clause for each failed step that ran into the sandbox.
    pub(super) fn advice(&self, door: &FrontDoor) -> Vec<String> {
        let status = self.status();
        let has_failed = |step: &StepStatus| {
            step.state == State::Exited
                && step.exit_code != Some(CANNOT_EXECUTE)
                && (step.has_failed() || !step.failed_pipeline.is_empty())
        };
        let failed = (0..status.steps.len().max(1)).filter(|&it| has_failed(status.part(it)));
        let mut clauses: Vec<String> = (failed.filter_map(|index| self.advice_on(index, door)))
            .take(MOST_STEPS)
            .map(|clause| visible(&clause))
            .collect();
        clauses.dedup();
        clauses
    }

    fn advice_on(&self, index: usize, door: &FrontDoor) -> Option<String> {
        let (engine, step) = (self.engine, self.status().part(index));
        let is_ours = self.status().workspace == engine.config().workspace;
        let scene = Scene {
            job: step.confined.as_ref().filter(|_| is_ours)?,
            sandbox: engine.sandbox().filter(|sandbox| sandbox.is_working)?,
            variables: engine.environment(),
            door,
        };
        let output = self.end_of_output(index)?;
        self.on_refused_signal(&step.command, &output, door)
            .or_else(|| scene.obstacle(&output))
    }

    fn end_of_output(&self, index: usize) -> Option<String> {
        let mut bytes = Vec::new();
        for reader in [self.part_reader(index).ok(), self.errors_reader()]
            .iter()
            .flatten()
        {
            let from = self.start_of_last(reader, LAST_LINES).ok()?;
            let scanned = reader.scan(from, &mut |chunk| {
                if let Chunk::Bytes(more) = chunk {
                    bytes.extend_from_slice(&more[more.len().saturating_sub(LAST_BYTES)..]);
                    bytes.drain(..bytes.len().saturating_sub(LAST_BYTES));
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
