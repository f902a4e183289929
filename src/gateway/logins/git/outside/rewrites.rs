//! Asks before a push deletes a ref or rewrites its history.

use std::io::{self, BufReader};

use sha2::{Digest, Sha256};

use super::{Failure, Visit};
use crate::gateway::Need;
use crate::gateway::logins::git::Order;
use crate::gateway::logins::git::ancestry::Ancestry;
use crate::gateway::logins::git::packets::{Update, is_null};
use crate::gateway::logins::wire;

const MOST_NAMED: usize = 10;

impl Visit<'_> {
    pub(super) fn approve_rewrites(&self, updates: &[Update]) -> Result<(), Failure> {
        let (mut acts, mut exact) = (Vec::new(), Sha256::new());
        for Update { old, new, name } in updates {
            let (deletes, approved) = (is_null(new), &self.porter.briefing.forced);
            let act = match () {
                () if approved.iter().any(|it| it.covers(name, deletes)) => continue,
                () if deletes => format!("delete {name}"),
                () if is_null(old) || old == new => continue,
                () if name.starts_with("refs/tags/") => format!("move {name}"),
                () if self.is_fast_forward(old, new)? => continue,
                () => format!("rewrite the history of {name}"),
            };
            acts.push(format!("{act} (now at {})", &old[..10]));
            exact.update(format!("{old} {new} {name}\n"));
        }
        let (repository, count) = (self.remote.name(), acts.len());
        if count > MOST_NAMED {
            acts.truncate(MOST_NAMED);
            acts.push(format!(
                "delete or rewrite {} more refs",
                count - MOST_NAMED
            ));
        }
        if count > 0 {
            // An answer that is stored under the label must fit no other push.
            let exact = hex::encode(&exact.finalize()[..12]);
            let need = Need {
                grant: None,
                label: format!("a forced push to {repository} ({exact})"),
                act: format!("{} in {repository}", acts.join(", ")),
            };
            self.porter.obtain(need).map_err(|_| Failure::NotApproved)?;
        }
        for Update { old, new, name } in updates.iter().take(MOST_NAMED) {
            self.porter
                .log_use(&format!("push:{repository} {name} {old}..{new}"));
        }
        Ok(())
    }

    fn is_fast_forward(&self, old: &str, new: &str) -> io::Result<bool> {
        let mut ancestry = Ancestry::of(new);
        wire::write(
            &self.porter.job,
            &Order::ShowCommits {
                old: old.into(),
                new: new.into(),
            },
        )?;
        let mut shown = BufReader::new(&self.porter.job);
        while let Some(commit) = wire::read::<Option<String>>(&mut shown)? {
            ancestry.learn(&hex::decode(commit).unwrap_or_default());
        }
        Ok(ancestry.has(old))
    }
}
