//! The files that a job can read and that hold secrets: the workspace's `.env` files, and the settings in
//! which a tool keeps its token.

use std::collections::{BTreeSet, VecDeque};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, OnceLock, PoisonError};
use std::time::{Duration, Instant};

use super::Engine;
use crate::approval::JudgedStep;
use crate::catalog;
use crate::os;
use crate::sandbox;
use crate::store::mask::secrets_in;

/// The search goes down level by level until it has seen this many entries.
const MOST_ENTRIES: usize = 2000;
/// A search that saw more entries than this stands for a while, and is not repeated for each call.
const FEW_ENTRIES: usize = 200;
const A_WHILE: Duration = Duration::from_secs(2);
const MOST_FILES: usize = 64;
const MOST_BYTES: u64 = 256 << 10;
const MOST_VALUES: usize = 1000;
const OTHER_NAMES: [&str; 5] = [
    ".envrc",
    ".dev.vars",
    ".npmrc",
    ".yarnrc.yml",
    "gradle.properties",
];
/// These hold placeholders, which an agent has to see.
const EXAMPLES: [&str; 4] = ["example", "sample", "template", "dist"];

#[derive(Default)]
pub struct SecretFiles {
    of_tools: OnceLock<Vec<PathBuf>>,
    /// The last search of the workspace holds until this time.
    found: Mutex<Option<(Instant, Vec<PathBuf>)>>,
}

impl Engine {
    /// Reads the secrets that these steps could print from a file. A job can write some of those files,
    /// so the values must never hide anything from a person who is asked.
    pub(super) fn secrets_in_files(&self, steps: &[JudgedStep]) -> Vec<String> {
        if !self.config.masks_secrets {
            return Vec::new();
        }
        let known = &self.secret_files;
        let of_tools = (known.of_tools)
            .get_or_init(|| sandbox::token_files(&|name| self.environment().place(name)));
        // The search may not have come as far as a step's directory, or the files that it names.
        let mut near = BTreeSet::new();
        for step in steps {
            let words = step
                .command
                .split(|it: char| it.is_whitespace() || "\"'=<>;|&()".contains(it));
            let named = words.map(Path::new).filter(|it| holds_secrets(it));
            let names = Vec::from_iter(
                named
                    .take(MOST_FILES)
                    .chain([".env", ".env.local"].map(Path::new)),
            );
            for directory in step.verdict.directories().iter().chain([&step.cwd]) {
                near.extend(names.iter().map(|name| directory.join(name)));
            }
        }
        let found = known.in_workspace(&self.config.workspace);
        near.retain(|it| !found.contains(it));
        let files = of_tools
            .iter()
            .chain(&near)
            .chain(&found)
            .filter_map(|it| own_secrets(it));
        let values = files.take(MOST_FILES).flatten();
        values.take(MOST_VALUES).collect()
    }
}

impl SecretFiles {
    fn in_workspace(&self, workspace: &Path) -> Vec<PathBuf> {
        let mut found = self.found.lock().unwrap_or_else(PoisonError::into_inner);
        found.take_if(|(until, _)| *until <= Instant::now());
        found.get_or_insert_with(|| search(workspace)).1.clone()
    }
}

fn search(workspace: &Path) -> (Instant, Vec<PathBuf>) {
    let (mut files, mut seen) = (Vec::new(), 0);
    let mut directories = VecDeque::from([workspace.to_owned()]);
    while let Some(directory) = directories.pop_front().filter(|_| seen < MOST_ENTRIES) {
        // Opening a directory costs about as much as listing ten entries.
        seen += 10;
        let entries = directory.read_dir().into_iter().flatten().flatten();
        for entry in entries.take(MOST_ENTRIES.saturating_sub(seen)) {
            seen += 1;
            let name = entry.file_name();
            if !entry.file_type().is_ok_and(|it| it.is_dir()) {
                files.extend(holds_secrets(name.as_ref()).then(|| entry.path()));
            } else if name != ".git" && !catalog::has_remade_name(&entry.path()) {
                directories.push_back(entry.path());
            }
        }
    }
    let lasts = if seen > FEW_ENTRIES {
        A_WHILE
    } else {
        Duration::ZERO
    };
    (Instant::now() + lasts, files)
}

fn holds_secrets(path: &Path) -> bool {
    let name = path
        .file_name()
        .unwrap_or_default()
        .to_string_lossy()
        .to_ascii_lowercase();
    let is_dotenv = name.ends_with(".env")
        || [".env.", ".env-", ".env_"]
            .iter()
            .any(|it| name.starts_with(it));
    (is_dotenv && !name.split(['.', '-', '_']).any(|it| EXAMPLES.contains(&it)))
        || OTHER_NAMES.contains(&name.as_str())
}

/// A value that was copied from the example beside the file is a placeholder.
fn own_secrets(path: &Path) -> Option<Vec<String>> {
    let mut values = secrets_in(&read(path)?);
    let examples = EXAMPLES
        .iter()
        .map(|it| path.with_file_name(format!(".env.{it}")));
    for example in examples.filter_map(|it| read(&it)) {
        values.retain(|it| !example.contains(it));
    }
    Some(values)
}

fn read(path: &Path) -> Option<String> {
    let mut bytes = Vec::new();
    os::open_regular(path)
        .ok()?
        .take(MOST_BYTES)
        .read_to_end(&mut bytes)
        .ok()?;
    Some(String::from_utf8_lossy(&bytes).into_owned())
}
