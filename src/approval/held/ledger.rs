//! What was settled while other jobs ran, and which contents of a protected file are known to be the
//! person's.
//!
//! A job that starts while another's change is in place must not take that for the person's, nor one
//! that runs while a change is approved take that back.

use std::collections::BTreeSet;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::LIFETIME;
use crate::history::Name;
use crate::os;
use crate::sandbox::protected::content::Content;
use crate::sandbox::protected::git_config::Entry;

const SETTLED: &str = "protected/v1/settled";
const VETTED: &str = "protected/v1/vetted";

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Settled {
    Content(Content),
    Settings {
        allowed: BTreeSet<Entry>,
        held: BTreeSet<Entry>,
    },
}

#[derive(Serialize, Deserialize)]
struct Record {
    /// A job that started before this knows better what the files held.
    from: SystemTime,
    files: Vec<(Name, Settled)>,
}

pub struct Ledger<'a>(pub &'a Path);

impl Ledger<'_> {
    /// Notes what a job that started at `from` settled. A failure only makes another job hold more.
    pub fn settle(&self, from: SystemTime, files: Vec<(Name, Settled)>) {
        if !files.is_empty() {
            let text = serde_json::to_vec(&Record { from, files }).unwrap_or_default();
            self.add(SETTLED, &name_of(SystemTime::now()), &text);
        }
    }

    /// Lists what was settled since a job started and bears on a step that started at `step`.
    pub fn since(&self, job: SystemTime, step: SystemTime) -> Vec<(Name, Settled)> {
        let first = name_of(job);
        let mut paths = Vec::from_iter(
            self.list(SETTLED)
                .filter(|it| it.file_name() >= Some(first.as_ref())),
        );
        paths.sort();
        let records = paths
            .iter()
            .filter_map(|it| serde_json::from_slice::<Record>(&fs::read(it).ok()?).ok());
        records
            .filter(|it| it.from <= step)
            .flat_map(|it| it.files)
            .collect()
    }

    pub fn vet(&self, path: &Path, content: &Content) {
        if let Some(name) = digest(path, content) {
            self.add(VETTED, &name, &[]);
        }
    }

    pub fn is_vetted(&self, path: &Path, content: &Content) -> bool {
        digest(path, content).is_some_and(|name| self.0.join(VETTED).join(name).exists())
    }

    /// Deletes what no job can need any more.
    pub fn sweep(&self) {
        let age = |path: &Path| path.metadata().ok()?.modified().ok()?.elapsed().ok();
        for path in self.list(SETTLED).chain(self.list(VETTED)) {
            if age(&path).is_some_and(|age| age > LIFETIME) {
                let _ = fs::remove_file(path);
            }
        }
    }

    fn list(&self, directory: &str) -> impl Iterator<Item = PathBuf> {
        fs::read_dir(self.0.join(directory))
            .into_iter()
            .flatten()
            .flatten()
            .map(|it| it.path())
    }

    fn add(&self, directory: &str, name: &str, text: &[u8]) {
        let directory = self.0.join(directory);
        let _ = os::create_private_dir(&directory)
            .and_then(|()| {
                os::private_file()
                    .write(true)
                    .truncate(true)
                    .open(directory.join(name))
            })
            .and_then(|mut file| file.write_all(text));
    }
}

/// Names sort by time.
fn name_of(time: SystemTime) -> String {
    format!(
        "{:020}",
        time.duration_since(SystemTime::UNIX_EPOCH)
            .unwrap_or_default()
            .as_nanos()
    )
}

fn digest(path: &Path, content: &Content) -> Option<String> {
    let kind = [0, u8::from(matches!(content, Content::Link { .. }))];
    let start = Sha256::new_with_prefix(path.as_os_str().as_encoded_bytes()).chain_update(kind);
    Some(hex::encode(start.chain_update(content.bytes()?).finalize()))
}

#[cfg(test)]
mod tests {
    use super::*;

    const CONFIG: &str = "/var/tmp/ada/project/.git/config";

    fn stored() -> PathBuf {
        Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/formats/v2/state")
    }

    #[test]
    fn a_stored_setting_was_held_and_then_allowed() {
        let settled = Ledger(&stored()).since(
            SystemTime::UNIX_EPOCH,
            SystemTime::UNIX_EPOCH + std::time::Duration::from_secs(1_798_714_119),
        );
        let counts = settled.iter().map(|(name, settled)| match settled {
            Settled::Settings { allowed, held } if *name == Name::of(CONFIG.as_ref()) => {
                (allowed.len(), held.len())
            }
            _ => panic!("{name:?} has no settings"),
        });
        assert_eq!(Vec::from_iter(counts), [(0, 1), (1, 0)]);
    }

    #[test]
    fn a_stored_digest_vouches_for_one_content() {
        let is_vetted = |pager: &str| {
            let text = format!(
                "[core]\n\trepositoryformatversion = 0\n\tfilemode = true\n\tbare = false\n\
                 \tlogallrefupdates = true\n\n[core]\n\tpager = \"{pager}\"\n"
            );
            let content = Content::File {
                bytes: text.into(),
                mode: 0o644,
                owner: (0, 0),
            };
            Ledger(&stored()).is_vetted(CONFIG.as_ref(), &content)
        };
        assert!(is_vetted("less") && !is_vetted("more"));
    }
}
