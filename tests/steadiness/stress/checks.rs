//! What must hold after a round: the product's account against the commands' own evidence.

use std::collections::BTreeMap;
use std::fs;

use regex::Regex;
use serde_json::json;

use super::call::{Call, Kind};
use super::round::Round;
use crate::installation::{names_in, said};
use crate::support::{Client, Reply};

const STATE_FILES: &str =
    r"^(errands|history|init|jobs|live|neighbours|workspaces|probe|swept|audit(\.1)?\.jsonl)$";
const JOB_FILES: &str = r"^((record|views)\.jsonl|(output|step\d)\.(log|index))$";

impl Round<'_> {
    /// All that is wrong, and how many calls ended in each state.
    pub fn examine(&self) -> (Vec<String>, BTreeMap<String, usize>) {
        let (mut problems, mut states) = (self.leaks(), BTreeMap::new());
        let (jobs, mut client) = (self.jobs(), self.installation.serve());
        for call in &self.calls {
            let ids = jobs.get(&call.number).map_or(&[][..], Vec::as_slice);
            match self.check(call, ids, &mut client) {
                Ok(state) => *states.entry(state).or_default() += 1,
                Err(problem) => problems.push(format!("call {}: {problem}; {call:?}", call.number)),
            }
        }
        if states
            .get("lost")
            .is_some_and(|&lost| lost > self.killed.len())
        {
            problems.push("more jobs were lost than supervisors killed".into());
        }
        let deletions = self.deletions.iter();
        problems.extend(deletions.filter_map(|it| it.problem(self.installation)));
        client.close();
        crate::support::eventually("the examiner's supervisor leaves", || {
            self.installation.supervisors().is_empty()
        });
        (problems, states)
    }

    fn check(&self, call: &Call, ids: &[String], client: &mut Client) -> Result<String, String> {
        let steps = 0..call.step_count();
        let evidence = steps.map(|step| call.evidence(&self.installation.scratch, step));
        let evidence: Vec<_> = evidence.collect();
        if ids.len() > 1 || evidence.iter().any(|step| step.starts.len() > 1) {
            return Err("it ran twice".into());
        }
        let reply = self.replies.get(&call.number);
        let Some(id) = ids.first() else {
            let has_started = evidence.iter().any(|step| !step.starts.is_empty());
            return match (reply, has_started) {
                (None, false) => Ok("not started".into()),
                (None, true) if self.may_be_unstored(call) => Ok("not stored".into()),
                _ => Err(format!("it has no job, after {reply:?}")),
            };
        };
        let stored = client.ps(json!({"id": id}));
        let has_ended = evidence.iter().all(|step| step.has_ended);
        let is_true = |status: &Reply| match status.state() {
            "exited" => has_ended && status.exit_code() == Some(call.exit_code),
            "timed_out" => call.kind == Kind::Overdue,
            "killed" => call.is_cancelled,
            state => state == "lost",
        };
        let first = reply.filter(|it| !(call.is_backgrounded && it.state() == "running"));
        if let Some(status) = first.into_iter().chain([&stored]).find(|it| !is_true(it)) {
            return Err(format!("wrong status in {status:?}"));
        }
        let is_lost = first
            .into_iter()
            .chain([&stored])
            .any(|it| it.state() == "lost");
        if is_lost && !self.may_have_lost_its_supervisor(call) {
            return Err("lost, though its supervisor was not killed".into());
        }
        for (step, evidence) in evidence.iter().enumerate() {
            let (name, status) = match call.kind {
                Kind::Graph => (format!("{id}.{}", step + 1), &stored.meta()["steps"][step]),
                _ => (id.clone(), stored.meta()),
            };
            let has_exited = status["state"] == "exited";
            if (has_exited && !evidence.has_ended)
                || (status["state"] == "skipped" && !evidence.starts.is_empty())
            {
                return Err(format!("wrong status of step {step} in {stored:?}"));
            }
            let (expected, found) = (call.output(step), self.archive(call, &name, client));
            // The shell may report the end of a child that a stop reached first.
            let found = found.trim_end_matches("Terminated\n");
            if !expected.starts_with(found) || (has_exited && expected != found) {
                let end = &found[found.floor_char_boundary(found.len().saturating_sub(200))..];
                return Err(format!("wrong output of {name}, ending in {end:?}"));
            }
        }
        Ok(stored.state().into())
    }

    /// The server is quicker to ask, but only the command line gives a flood whole.
    fn archive(&self, call: &Call, name: &str, client: &mut Client) -> String {
        if call.kind == Kind::Flood {
            return said(self.installation.oarlock(&["logs", name]));
        }
        let output = client.ps(json!({"logs": name})).output();
        output.lines().map(|line| format!("{line}\n")).collect()
    }

    fn leaks(&self) -> Vec<String> {
        let scratch = &self.installation.scratch;
        let (state, mut leaks) = (scratch.state_dir(), Vec::new());
        let mut allow_only = |dir: std::path::PathBuf, is_allowed: &dyn Fn(&str) -> bool| {
            let strangers = names_in(&dir).into_iter().filter(|name| !is_allowed(name));
            leaks.extend(strangers.map(|name| format!("leaked file {:?}", dir.join(name))));
        };
        let [state_files, job_files] = [STATE_FILES, JOB_FILES].map(|it| Regex::new(it).unwrap());
        // Its supervisor and its server both died while it was being stored. It expires as jobs do.
        let is_unstored = |id: &str| {
            let dir = state.join("jobs").join(id);
            let record = fs::read(dir.join("record.jsonl")).unwrap_or_default();
            dir.exists() && record.is_empty()
        };
        allow_only(state.clone(), &|name| state_files.is_match(name));
        allow_only(state.join("live"), &is_unstored);
        allow_only(scratch.root().join("tmp"), &|_| false);
        for id in names_in(state.join("jobs")) {
            allow_only(state.join("jobs").join(id), &|name| {
                job_files.is_match(name)
            });
        }
        let processes = self.installation.processes().into_iter();
        leaks.extend(processes.map(|process| format!("leaked process {}", process.id())));
        if self.installation.keepers().len() > 1 {
            leaks.push("one workspace has several keepers".into());
        }
        leaks
    }
}
