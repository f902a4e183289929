//! A tool's answer: one text for the model, and the same facts as data for programs.

use serde_json::{Value, json};

use super::{CallError, Handover};
use crate::engine::{Question, State};
use crate::reply::{FrontDoor, Outcome};

#[derive(Debug, Default)]
pub(crate) struct Reply {
    pub text: String,
    /// These text blocks follow the first.
    pub more_text: Vec<String>,
    /// This data is for the model. Some hosts show it instead of the text.
    pub structured: Option<Value>,
    /// The reply reports a refusal or a bad call. A command that fails is neither.
    pub is_error: bool,
    /// The state of the job that the reply is about.
    pub result: Option<Value>,
    /// A running job whose id only this reply reveals. If the reply is not delivered, nobody knows
    /// of the job, so it must be stopped.
    pub new_job: Option<String>,
    /// A task for `new_job` may be given in place of this reply.
    pub handover: Option<Handover>,
    /// The call did nothing, and can be repeated once a person has answered this.
    pub question: Option<Question>,
}

impl Reply {
    pub fn text(text: String) -> Self {
        let text = if text.is_empty() {
            "(no output)".to_owned()
        } else {
            text
        };
        Self {
            text,
            ..Self::default()
        }
    }

    /// The reply of the call that started the job.
    pub fn first(outcome: &Outcome) -> Self {
        Self {
            new_job: (outcome.state == State::Running).then(|| outcome.id.clone()),
            ..Self::from(outcome)
        }
    }

    pub fn error(text: String) -> Self {
        Self {
            text,
            is_error: true,
            ..Self::default()
        }
    }
}

impl From<&Outcome> for Reply {
    fn from(outcome: &Outcome) -> Self {
        let mut result = json!({
            "id": outcome.id,
            "state": outcome.state,
            "exit_code": outcome.exit_code,
            "signal": outcome.signal,
            "duration_ms": u64::try_from(outcome.duration.as_millis()).unwrap_or(u64::MAX),
            "changes": outcome.changes,
            "hosts": outcome.hosts,
        });
        if !outcome.steps.is_empty() {
            let steps = outcome.steps.iter();
            result["steps"] = steps
                .map(
                    |step| json!({"id": step.id, "state": step.state, "exit_code": step.exit_code}),
                )
                .collect();
        }
        Self {
            is_error: outcome.state == State::Refused,
            result: Some(result),
            ..Self::text(outcome.text())
        }
    }
}

impl Reply {
    pub fn failure(error: CallError, door: &FrontDoor) -> Self {
        let is_refusal = matches!(&error, CallError::Engine(cause) if cause.is_refusal());
        let result = is_refusal.then(|| {
            json!({"id": null, "state": State::Refused, "exit_code": null, "signal": null, "duration_ms": 0})
        });
        let (question, text) = match &error {
            CallError::Engine(cause) => (cause.question().cloned(), door.explain(cause)),
            _ => (None, error.to_string()),
        };
        Self {
            result,
            question,
            ..Self::error(text)
        }
    }
}
