//! Records what a job did that its user should know about.

mod alerts;

use crate::engine::audit::AuditLog;
use crate::engine::plan::Plan;
use crate::engine::visible;
use crate::store::Status;
use alerts::Alerts;

const MOST_NAMED: usize = 5;
const MOST_LOGGED_CHANGES: usize = 100;
const CHANGE_CHARS: usize = 300;

#[derive(Default)]
pub struct Anomalies {
    alerts: Alerts,
    calls: Vec<(&'static str, u64)>,
    calls_note: Option<usize>,
    changes: usize,
    changes_note: Option<usize>,
    has_stopped_job: bool,
}

impl Anomalies {
    /// The sandbox refused a rare system call. True if the job must be stopped for it.
    pub fn refused_call(
        &mut self,
        plan: &Plan,
        step: usize,
        call: &'static str,
        status: &mut Status,
    ) -> bool {
        let settings = &plan.anomalies;
        if !settings.enabled {
            return false;
        }
        let mut baseline = settings.baseline_syscalls.iter();
        let is_expected = baseline.any(|name| name.trim().eq_ignore_ascii_case(call));
        let is_past_rate = self.alerts.count(plan, step, call, is_expected);
        if is_expected {
            return false;
        }
        match self.calls.iter_mut().find(|(name, _)| *name == call) {
            Some((_, count)) => *count += 1,
            None => self.calls.push((call, 1)),
        }
        let note = self.describe_calls();
        set_note(&mut self.calls_note, note, status);
        let must_stop = is_past_rate && settings.strict_mode && !self.has_stopped_job;
        if must_stop {
            self.has_stopped_job = true;
            status.notes.push(format!(
                "strict mode allows {} refused calls a minute",
                settings.max_denied_events_per_minute
            ));
        }
        must_stop
    }

    /// `change` is a clause about a protected file.
    pub fn protected_change(
        &mut self,
        plan: &Plan,
        step: usize,
        change: String,
        status: &mut Status,
    ) {
        self.changes += 1;
        if self.changes <= MOST_LOGGED_CHANGES {
            audit(plan, step, "protected_file", &change);
        }
        if self.changes <= MOST_NAMED {
            let mut note = visible(&plan.secrets.mask(&change));
            if let Some((end, _)) = note.char_indices().nth(CHANGE_CHARS) {
                note.replace_range(end.., "…");
            }
            status.notes.push(note);
        } else {
            let more = self.changes - MOST_NAMED;
            let note = format!("and {more} more changes to protected files: see `oarlock audit`");
            set_note(&mut self.changes_note, note, status);
        }
    }

    fn describe_calls(&self) -> String {
        let named = self.calls.iter().take(MOST_NAMED);
        let mut names: Vec<String> = named
            .map(|&(call, count)| match count {
                1 => call.to_owned(),
                _ => format!("{call} ({count} times)"),
            })
            .collect();
        if self.calls.len() > MOST_NAMED {
            names.push(format!("and {} more", self.calls.len() - MOST_NAMED));
        }
        format!("the sandbox refused {}", names.join(", "))
    }
}

/// Adds a note, or rewrites the one that was added at `place`.
fn set_note(place: &mut Option<usize>, note: String, status: &mut Status) {
    match place.and_then(|place| status.notes.get_mut(place)) {
        Some(old) => *old = note,
        None => {
            *place = Some(status.notes.len());
            status.notes.push(note);
        }
    }
}

fn audit(plan: &Plan, step: usize, kind: &str, detail: &str) {
    let log = AuditLog {
        state_dir: plan.store.root(),
        workspace: &plan.workspace,
        secrets: &plan.secrets,
    };
    log.anomaly(&plan.id, &plan.steps[step].summary, kind, detail);
}
