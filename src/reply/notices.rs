//! The words for each notice, as clauses of a status line.

use super::history;
use super::phrases::plural;
use crate::sandbox::ProtectedChange;
use crate::store::mask::MASK;
use crate::store::{Notice, summarize, visible};
use crate::view::count;

const MOST_CALLS: usize = 5;

pub fn clauses(notice: &Notice) -> Vec<String> {
    vec![match notice {
        Notice::NotStored { directory, error } => format!(
            "the job could not be stored ({error}), so only this server knows of it: see that {} is writable and has room",
            directory.display()
        ),
        Notice::SecretsMasked => format!("secrets are shown as {MASK}"),
        Notice::SandboxShortfall { cause } => cause.clone(),
        Notice::RefusedCalls { calls } => refused_calls(calls),
        Notice::TooManyRefusedCalls { most } => {
            format!("strict mode allows {most} refused calls a minute")
        }
        Notice::TooManyProcesses { most } => {
            format!("it had more than the {most} processes that the sandbox allows")
        }
        Notice::ProtectedChanges { first, count } => return protected_changes(first, *count),
        Notice::Held { ids } => {
            let commands = Vec::from_iter(ids.iter().map(|id| format!("`oarlock approve {id}`")));
            format!(
                "what was held back needs a person's approval, and {} applies it",
                commands.join(" or ")
            )
        }
        Notice::LeftoversStopped => "the processes that it left behind were stopped".into(),
        Notice::ProcessesRemain => {
            "some of its processes could not be stopped; look for them with `ps -ef`".into()
        }
        Notice::ProcessesMayRemain => {
            "processes that cleared their environment may be left; look for them with `ps -ef`"
                .into()
        }
        Notice::SupervisorSilent => {
            "its supervisor is suspended or stuck, so this may be out of date".into()
        }
        Notice::SearchUnfinished { bytes } => format!(
            "wait_for had no time to search the last {} bytes",
            count(*bytes)
        ),
        Notice::KeptDirectory { path } => {
            format!("kept directory: {}", visible(&path.to_string_lossy()))
        }
        Notice::NothingKept => "nothing new was kept: the shell was stopped, replaced or given an \
                                EXIT trap, or its variables pass 64 KiB"
            .into(),
        Notice::CredentialsNotKept { names } => {
            format!("a credential is not kept: {}", summarize(&names.join(", ")))
        }
        Notice::KeepsAtEnd => "its directory and variables are kept once it ends".into(),
        Notice::EndsWithCall => {
            "the directory and variables end with this call; keep=true makes them last".into()
        }
        Notice::AwaitsHistory => "it starts once history has its copy of the workspace".into(),
        Notice::NotUndoable { obstacle } => {
            format!("cannot be undone: {}", history::obstacle(obstacle))
        }
        Notice::WorkLost { loss } => return history::loss(loss),
        Notice::HistoryPushedOut { jobs } => format!(
            "it pushed out the history of {}; `history.total_bytes` gives more room",
            plural(*jobs, "recent job")
        ),
        Notice::Unknown(notice) => {
            let kind = visible(&summarize(notice["kind"].as_str().unwrap_or("something")));
            format!("a newer oarlock noted `{kind}`; upgrade oarlock to read that")
        }
    }]
}

fn refused_calls(calls: &[(String, u64)]) -> String {
    let named = calls
        .iter()
        .take(MOST_CALLS)
        .map(|(call, count)| match count {
            1 => call.clone(),
            _ => format!("{call} ({count} times)"),
        });
    let more = (calls.len() > MOST_CALLS).then(|| format!("and {} more", calls.len() - MOST_CALLS));
    format!(
        "the sandbox refused {}",
        Vec::from_iter(named.chain(more)).join(", ")
    )
}

fn protected_changes(first: &[ProtectedChange], count: u64) -> Vec<String> {
    let named = first.iter().map(|change| visible(&change.to_string()));
    let more = count.saturating_sub(first.len() as u64);
    let more = (more > 0)
        .then(|| format!("and {more} more changes to protected files: see `oarlock audit`"));
    named.chain(more).collect()
}
