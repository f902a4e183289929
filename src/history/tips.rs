//! Who first brought each commit into the workspace's repositories.
//!
//! `tips.jsonl` has a line for each commit that a ref has named, in the order in which they were seen.
//! A commit came with the first of them that is itself or a descendant.

use std::collections::HashSet;
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::git;
use crate::os;

const FILE: &str = "tips.jsonl";
pub const MOST_BYTES: u64 = 16 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Bringer {
    /// No job was running.
    Person,
    /// A job's files say that it was fetched, which only the remote can confirm.
    Fetch,
    Job,
}

pub struct Tips {
    path: PathBuf,
    known: Option<HashSet<String>>,
}

pub fn names_commits(path: &Path) -> bool {
    let inside = git::directory_of(path).and_then(|it| path.strip_prefix(it).ok());
    inside.is_some_and(|path| {
        let has = |wanted: &str| path.iter().any(|name| name == wanted);
        let is_head = path.as_os_str().as_encoded_bytes().ends_with(b"HEAD");
        (has("refs") || is_head || path.ends_with("packed-refs")) && !has("logs")
    })
}

/// Lists the tips of a store, oldest first.
pub fn read_tips(store: &Path) -> Vec<(String, Bringer)> {
    read(&store.join(FILE))
}

fn read(path: &Path) -> Vec<(String, Bringer)> {
    let text = fs::read_to_string(path).unwrap_or_default();
    text.lines()
        .filter_map(|line| serde_json::from_str(line).ok())
        .collect()
}

impl Tips {
    pub fn new(store: &Path) -> Self {
        Self {
            path: store.join(FILE),
            known: None,
        }
    }

    /// Takes in the files of refs that one scan read.
    pub fn note<'a>(
        &mut self,
        files: impl Iterator<Item = (&'a Path, Vec<u8>)>,
        has_job: bool,
    ) -> io::Result<()> {
        let mut named = Vec::new();
        for (path, bytes) in files {
            // A clone writes its refs packed.
            let bringer = match has_job {
                false => Bringer::Person,
                true if path.ends_with("FETCH_HEAD") || path.ends_with("packed-refs") => {
                    Bringer::Fetch
                }
                true => Bringer::Job,
            };
            let text = String::from_utf8_lossy(&bytes);
            let words = text
                .lines()
                .filter_map(|line| line.trim_start_matches('^').split_whitespace().next());
            let ids = words.filter(|it| {
                matches!(it.len(), 40 | 64) && it.bytes().all(|it| it.is_ascii_hexdigit())
            });
            named.extend(ids.map(|id| (id.to_ascii_lowercase(), bringer)));
        }
        if named.is_empty() {
            return Ok(());
        }
        named.sort_by_key(|&(_, bringer)| bringer);
        let known = self
            .known
            .get_or_insert_with(|| read(&self.path).into_iter().map(|it| it.0).collect());
        let mut lines = Vec::new();
        for tip in named.iter().filter(|(id, _)| known.insert(id.clone())) {
            // Each starts its own line, so a write that was cut short spoils no other.
            lines.push(b'\n');
            serde_json::to_writer(&mut lines, tip)?;
        }
        os::private_file()
            .append(true)
            .open(&self.path)?
            .write_all(&lines)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn stored_tips_say_who_brought_them() {
        let store = "tests/formats/v2/state/history/v1/3d47124d24aa8d58";
        let tips = read_tips(&Path::new(env!("CARGO_MANIFEST_DIR")).join(store));
        let found = Vec::from_iter(tips.iter().map(|(commit, by)| (&commit[..7], *by)));
        assert_eq!(
            found,
            [("77e762a", Bringer::Person), ("6467d17", Bringer::Job)]
        );
    }
}
