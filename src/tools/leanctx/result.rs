//! LeanCTX's replies. Some hosts show only `structuredContent`, so it always holds the text too.

use serde_json::{Value, json};

use crate::engine::State;
use crate::reply::Outcome;
use crate::tools::{Call, CallError, Reply};

/// Makes the reply for the call that started the command and waited for it.
pub(super) fn foreground(outcome: &Outcome) -> Reply {
    if outcome.state == State::Running {
        return Reply {
            new_job: Some(outcome.id.clone()),
            ..job(outcome)
        };
    }
    let (code, text) = (outcome.process_exit_code(), text(outcome));
    // `grep` and `diff` answer with 1, and a time limit leaves output that is still of use.
    let is_answer = matches!(code, 1 | 124) && !outcome.output.trim().is_empty();
    let is_error = code != 0 && !is_answer;
    Reply {
        structured: is_error.then(|| json!({"exitCode": code, "summary": text})),
        is_error,
        text,
        ..Reply::from(outcome)
    }
}

pub(super) fn job(outcome: &Outcome) -> Reply {
    let state = match outcome.state {
        State::Pending | State::Running => "running",
        State::Killed => "cancelled",
        _ if outcome.exit_code == Some(0) => "completed",
        _ => "failed",
    };
    let text = text(outcome);
    let mut structured = json!({"state": state, "jobId": outcome.id, "summary": text});
    if !outcome.state.is_live() {
        structured["exitCode"] = outcome.process_exit_code().into();
        structured["archiveId"] = outcome.id.as_str().into();
    }
    Reply {
        text,
        structured: Some(structured),
        ..Reply::from(outcome)
    }
}

pub(super) fn unknown_job(id: &str, is_error: bool) -> Reply {
    let reason =
        "there is no such job; it may have expired. `ctx_expand` with action=list lists them";
    let code = "background_job_not_found_or_expired";
    Reply {
        structured: Some(json!({"jobId": id, "errorCode": code, "reason": reason})),
        is_error,
        ..Reply::text(reason.to_owned())
    }
}

pub(super) fn failure(call: &Call<'_>, error: CallError) -> Reply {
    let is_blocked = matches!(&error, CallError::Engine(cause) if cause.is_refusal());
    let reply = call.failure(error);
    let blocked = || -> Value { json!({"blocked": true, "summary": reply.text}) };
    Reply {
        structured: is_blocked.then(blocked),
        ..reply
    }
}

fn text(outcome: &Outcome) -> String {
    let code = outcome.process_exit_code();
    let has_failed = !outcome.state.is_live() && code != 0;
    let mut text = outcome.output.clone();
    let exit = has_failed.then(|| format!("[exit:{code}]"));
    for line in outcome.remarks().map(str::to_owned).into_iter().chain(exit) {
        push_line(&mut text, &line);
    }
    Reply::text(text).text
}

pub(super) fn push_line(text: &mut String, line: &str) {
    if !text.is_empty() && !text.ends_with('\n') {
        text.push('\n');
    }
    text.push_str(line);
}
