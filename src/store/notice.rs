//! What a job's caller should know beyond its state. These are facts: `reply` makes words of them.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::{Loss, Obstacle};
use crate::sandbox::ProtectedChange;

/// A new kind needs no new version of the record, since a reader keeps one that it does not know.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Notice {
    /// The job's record could not be written in `directory`.
    NotStored {
        directory: PathBuf,
        error: String,
    },
    SecretsMasked,
    /// The sandbox lacked something that this machine usually gives it.
    SandboxShortfall {
        cause: String,
    },
    /// The sandbox refused each of these rare system calls so many times.
    RefusedCalls {
        calls: Vec<(String, u64)>,
    },
    /// The job was stopped for making more refused calls in a minute than this.
    TooManyRefusedCalls {
        most: u32,
    },
    /// The job was stopped for having more processes than this.
    TooManyProcesses {
        most: u64,
    },
    /// `count` protected files changed, of which these came first.
    ProtectedChanges {
        first: Vec<ProtectedChange>,
        count: u64,
    },
    /// Changes to protected files were held back, and wait as the questions with these ids.
    Held {
        ids: Vec<String>,
    },
    /// The command had ended, and the processes that it left were stopped.
    LeftoversStopped,
    /// Some processes outlasted a stop.
    ProcessesRemain,
    /// A lost job was stopped, and only its supervisor knew all of its processes. Only a caller
    /// notes this.
    ProcessesMayRemain,
    /// The supervisor does not answer, so the status may be out of date. Only a caller notes this.
    SupervisorSilent,
    /// `wait_for` ran out of time before it had searched this many bytes. Only a caller notes this.
    SearchUnfinished {
        bytes: u64,
    },
    /// The client's calls start here, which is relative to the workspace if it lies in it. Only a
    /// caller notes this, and the four that follow.
    KeptDirectory {
        path: PathBuf,
    },
    /// The shell ended without a report of its directory and variables.
    NothingKept,
    CredentialsNotKept {
        names: Vec<String>,
    },
    /// The job still runs, and is kept from when it has ended.
    KeepsAtEnd,
    /// All that the command changed was its own shell.
    EndsWithCall,
    /// The command waits while history copies the workspace. The notice goes when it starts.
    AwaitsHistory,
    NotUndoable {
        obstacle: Obstacle,
    },
    WorkLost {
        loss: Loss,
    },
    /// This job's changes left no room for those of so many recent jobs.
    HistoryPushedOut {
        jobs: u64,
    },
    /// A later release noted this.
    #[serde(untagged)]
    Unknown(serde_json::Value),
}

#[cfg(test)]
mod tests {
    use super::Notice;

    #[test]
    fn a_kind_that_is_not_known_is_kept_as_it_was() {
        let text = r#"[{"kind":"secrets_masked"},{"kind":"weather","degrees":3}]"#;
        let notices: Vec<Notice> = serde_json::from_str(text).unwrap();
        assert!(matches!(
            notices[..],
            [Notice::SecretsMasked, Notice::Unknown(_)]
        ));
        assert_eq!(serde_json::to_string(&notices).unwrap(), text);
    }
}
