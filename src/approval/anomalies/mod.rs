//! Records, in the audit log and in the job's notices, what a job did that its user should know of.

mod alerts;

use super::audit::AuditLog;

use crate::store::{Notice, Status, StopCause};
use crate::supervisor::wire::Plan;
use crate::supervisor::{JobEvent, Observer};
use alerts::Alerts;

#[derive(Default)]
pub struct Anomalies {
    alerts: Alerts,
    calls: Vec<(String, u64)>,
}

impl Observer for Anomalies {
    fn on_event(
        &mut self,
        plan: &Plan,
        event: JobEvent<'_>,
        status: &mut Status,
    ) -> Option<StopCause> {
        match event {
            JobEvent::RefusedCall { step, call } => self.refused_call(plan, step, call, status),
            _ => None,
        }
    }
}

impl Anomalies {
    fn refused_call(
        &mut self,
        plan: &Plan,
        step: usize,
        call: &'static str,
        status: &mut Status,
    ) -> Option<StopCause> {
        let settings = Some(&plan.anomalies).filter(|settings| settings.enabled)?;
        let mut baseline = settings.baseline_syscalls.iter();
        let is_expected = baseline.any(|name| name.trim().eq_ignore_ascii_case(call));
        let is_past_rate = self.alerts.count(plan, step, call, is_expected);
        if is_expected {
            return None;
        }
        match self.calls.iter_mut().find(|(name, _)| name == call) {
            Some((_, count)) => *count += 1,
            None => self.calls.push((call.to_owned(), 1)),
        }
        status.note(Notice::RefusedCalls {
            calls: self.calls.clone(),
        });
        (is_past_rate && settings.strict_mode).then(|| {
            status.note(Notice::TooManyRefusedCalls {
                most: settings.max_denied_events_per_minute,
            });
            StopCause::Sandbox
        })
    }
}

fn audit(plan: &Plan, step: usize, kind: &str, detail: &str) {
    AuditLog::of(plan).anomaly(&plan.id, &plan.steps[step].summary, kind, detail);
}
