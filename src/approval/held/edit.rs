//! A change that was held back: how a person reads it, and applying it once they approve.

use std::collections::BTreeSet;
use std::io;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::ledger::{Ledger, Settled};
use crate::approval::{Question, text};
use crate::history::Name;
use crate::sandbox::Protection;
use crate::sandbox::protected::content::{Content, MOST_BYTES};
use crate::sandbox::protected::git_config::{self, Entry};
use crate::store::visible;
use crate::supervisor::wire::Plan;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Edit {
    pub(super) path: Name,
    pub(super) protection: Protection,
    pub(super) difference: Difference,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Difference {
    Whole {
        before: Content,
        after: Content,
    },
    Settings {
        added: BTreeSet<Entry>,
        replaced: BTreeSet<Entry>,
    },
}

#[derive(Debug, thiserror::Error)]
pub enum ApplyError {
    #[error("{} has changed since, so nothing was applied. Run the command again", visible(&.0.to_string_lossy()))]
    ChangedSince(PathBuf),
    #[error("cannot write {}: {source}. Mend that, and approve again", visible(&.path.to_string_lossy()))]
    Unwritten { path: PathBuf, source: io::Error },
}

impl Edit {
    /// Applies none of the edits if one no longer fits. Applying them twice does no harm.
    pub fn apply_all(edits: &[Self], state_dir: &Path) -> Result<(), ApplyError> {
        let result = |edit: &Self| {
            edit.result()
                .ok_or_else(|| ApplyError::ChangedSince(edit.path.to_path_buf()))
        };
        edits.iter().try_for_each(|edit| result(edit).map(drop))?;
        let ledger = Ledger(state_dir);
        // The ledger comes first, since a running job may end at any moment.
        ledger.settle(
            SystemTime::UNIX_EPOCH,
            edits.iter().map(Self::approved).collect(),
        );
        for edit in edits {
            let content = result(edit)?;
            if Content::read(&edit.path, MOST_BYTES) != content {
                let path = edit.path.to_path_buf();
                content
                    .write(&path)
                    .map_err(|source| ApplyError::Unwritten { path, source })?;
            }
            ledger.vet(&edit.path, &content);
        }
        Ok(())
    }

    fn result(&self) -> Option<Content> {
        let now = Content::read(&self.path, MOST_BYTES);
        match &self.difference {
            Difference::Whole { before, after } => {
                (now.acts_as(before) || now.acts_as(after)).then(|| after.clone())
            }
            Difference::Settings { added, replaced } => {
                let text = str::from_utf8(now.bytes()?).ok()?;
                now.with_bytes(git_config::edit(text, &(replaced | added), added).into())
            }
        }
    }

    fn approved(&self) -> (Name, Settled) {
        let settled = match &self.difference {
            Difference::Whole { after, .. } => Settled::Content(after.clone()),
            Difference::Settings { added, .. } => Settled::Settings {
                allowed: added.clone(),
                held: BTreeSet::new(),
            },
        };
        (self.path.clone(), settled)
    }

    fn lines(&self) -> Vec<String> {
        let path = self.path.display();
        let (heading, text) = match &self.difference {
            Difference::Settings { added, .. } => {
                let entries = added
                    .iter()
                    .map(|it| format!("{} = {}\n", it.key, it.value));
                (format!("{path} gains:"), entries.collect())
            }
            Difference::Whole { after, .. } => {
                let heading = match after {
                    Content::File { .. } => format!("{path} becomes:"),
                    Content::Link { .. } => format!("{path} becomes a link to:"),
                    Content::Absent | Content::Unkept => format!("{path} is removed"),
                };
                (
                    heading,
                    String::from_utf8_lossy(after.bytes().unwrap_or_default()).into_owned(),
                )
            }
        };
        std::iter::once(heading)
            .chain(text.lines().map(|line| format!("  {line}")))
            .collect()
    }
}

pub fn question(plan: &Plan, command: &str, edits: Vec<Edit>) -> Question {
    let lines = edits
        .iter()
        .flat_map(Edit::lines)
        .map(|line| visible(&line));
    let description = plan.secrets.mask(&Vec::from_iter(lines).join("\n"));
    let reasons: BTreeSet<_> = edits
        .iter()
        .map(|it| format!("  {}", it.protection.reason()))
        .collect();
    Question {
        digest: hex::encode(Sha256::digest(
            serde_json::to_vec(&edits).unwrap_or_default(),
        )),
        summary: format!("held back after: {command}"),
        asks: text::field(&format!(
            "Apply what `{command}` changed in protected files?"
        )),
        why: text::field(&Vec::from_iter(reasons.iter().map(|it| it.trim())).join("; ")),
        description: format!(
            "This changed while {} ran, and was held back.\n{description}",
            plan.id
        ),
        reasons: Vec::from_iter(reasons).join("\n"),
        held: edits,
        ..Question::default()
    }
}
