//! zo's result: one JSON object as text, for a command that ran and for one that was refused.

use serde::Serialize;

use super::Invocation;
use crate::approval::Refusal;
use crate::engine::{Engine, Error, Job, State};
use crate::policy::{Source, gates};
use crate::reply::FrontDoor;
use crate::tools::Reply;

const RETRY_REASON: &str = "this command was refused before, so nothing was run and nobody was \
asked. Go on without it, or ask the user to add a rule for it with `oarlock allow`";

/// Why a command was refused.
#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum RefusalKind {
    UnsupportedShellSyntax,
    ShellNotAllowed,
    PolicyDenied,
    ApprovalDenied,
    UserDenied,
    RetryGuard,
}

impl RefusalKind {
    /// Gives nothing for a call that was never judged, such as one whose `cwd` is missing.
    pub fn of(engine: &Engine, invocation: &Invocation, error: &Error) -> Option<Self> {
        match error.refusal() {
            None => error.is_missing_shell().then_some(Self::ShellNotAllowed),
            Some(Refusal::Denied(_)) => Some(Self::of_denial(engine, invocation)),
            Some(Refusal::Declined(_)) => Some(Self::UserDenied),
            Some(_) => Some(Self::ApprovalDenied),
        }
    }

    fn of_denial(engine: &Engine, invocation: &Invocation) -> Self {
        let verdict = engine.check(&invocation.request(), invocation.step.action.clone());
        let findings = verdict.map(|it| it.findings).unwrap_or_default();
        if findings.iter().any(gates::is_rejection) {
            Self::UnsupportedShellSyntax
        } else if (findings.iter()).any(|it| it.source == Source::Setting("shell.allowed_shells")) {
            Self::ShellNotAllowed
        } else {
            Self::PolicyDenied
        }
    }
}

#[derive(Default, Serialize)]
struct Report<'a> {
    ok: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    kind: Option<RefusalKind>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<&'a str>,
    normalized_command: &'a str,
    cwd: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    shell: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    exit_code: Option<i32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    duration_ms: Option<u128>,
    timed_out: bool,
    output_truncated: bool,
    stdout: &'a str,
    stderr: &'a str,
    /// The status line, which zo lacks.
    #[serde(skip_serializing_if = "Option::is_none")]
    note: Option<&'a str>,
    /// A command for each stream that was cut, which reads all of it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    full_output: Vec<String>,
}

impl<'a> Report<'a> {
    fn on(invocation: &'a Invocation) -> Self {
        Self {
            normalized_command: &invocation.command,
            cwd: invocation.cwd(),
            shell: invocation.step.shell.as_deref(),
            ..Self::default()
        }
    }

    fn text(&self) -> String {
        serde_json::to_string(self).unwrap_or_default()
    }
}

pub(super) fn ran(
    invocation: &Invocation,
    job: &mut Job<'_>,
    door: &FrontDoor,
) -> Result<Reply, Error> {
    let (outcome, [stdout, stderr]) = job.outcome_by_stream(invocation.max_output, door)?;
    let cut = [(&stdout, ""), (&stderr, ".stderr")].into_iter();
    let full_output = cut
        .filter(|(stream, _)| stream.is_cut)
        .map(|(_, ending)| format!("oarlock expand {}{ending}", outcome.id));
    let report = Report {
        ok: outcome.state == State::Exited && !job.status().whole.never_started,
        exit_code: outcome.exit_code,
        duration_ms: Some(outcome.duration.as_millis()),
        timed_out: outcome.state == State::TimedOut,
        output_truncated: stdout.is_cut || stderr.is_cut,
        stdout: &stdout.text,
        stderr: &stderr.text,
        note: outcome.remarks(),
        full_output: full_output.collect(),
        ..Report::on(invocation)
    };
    Ok(Reply {
        text: report.text(),
        ..Reply::from(&outcome)
    })
}

pub(super) fn refused(
    invocation: &Invocation,
    kind: Option<RefusalKind>,
    mut reply: Reply,
) -> Reply {
    if kind == Some(RefusalKind::RetryGuard) {
        (reply.text, reply.question) = (RETRY_REASON.to_owned(), None);
    }
    let report = Report {
        kind,
        reason: Some(&reply.text),
        ..Report::on(invocation)
    };
    Reply {
        text: report.text(),
        ..reply
    }
}
