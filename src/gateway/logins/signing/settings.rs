//! The person's own settings for git: those of the system and the global file, and what they include.

use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::gateway::logins::Porter;
use crate::gateway::logins::errand::Errand;

const LIMIT: Duration = Duration::from_secs(10);

pub struct Settings {
    entries: Vec<(String, String)>,
    home: PathBuf,
}

impl Settings {
    pub fn read(
        porter: &Porter,
        errand: &Errand,
        git_directory: Option<&Path>,
    ) -> io::Result<Self> {
        let mut git = porter.command("git")?;
        // `git config` runs nothing that a repository names, and says where each entry comes from.
        git.args([
            "config",
            "--list",
            "--null",
            "--show-scope",
            "--show-origin",
        ]);
        git.envs(git_directory.map(|it| ("GIT_DIR", it)));
        let ran = errand.run(&mut git, &[], LIMIT)?;
        if ran.code != 0 {
            return Err(io::Error::other(
                "git cannot read its settings: see `git config --list`",
            ));
        }
        let text = ran.text();
        let mut entries = Vec::new();
        for record in Vec::from_iter(text.split('\0')).chunks(3) {
            let &["system" | "global", origin, entry] = record else {
                continue;
            };
            let (key, value) = entry.split_once('\n').unwrap_or((entry, ""));
            let is_include = key.starts_with("include");
            let is_planted =
                || porter.could_be_planted(Path::new(origin.trim_start_matches("file:")));
            if is_include && is_planted() {
                // A job may have chosen the files that follow.
                break;
            } else if key.starts_with("gpg.") && !is_planted() {
                entries.push((key.to_owned(), value.to_owned()));
            }
        }
        let home = porter.variable("HOME").unwrap_or("/").into();
        Ok(Self { entries, home })
    }

    /// Gives the last value of any key that passes a test.
    pub fn path(&self, is_wanted: impl Fn(&str) -> bool) -> Option<PathBuf> {
        let (_, value) = self.entries.iter().rfind(|it| is_wanted(&it.0))?;
        Some(
            value
                .strip_prefix("~/")
                .map_or(value.into(), |it| self.home.join(it)),
        )
    }
}
