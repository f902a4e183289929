//! Keeps what a job could have written from deciding what runs outside.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use super::Porter;
use crate::sandbox::Reach;

/// ssh itself stops at this depth.
const DEEPEST_INCLUDE: usize = 16;

impl Porter {
    pub(super) fn reach(&self) -> Reach<'_> {
        Reach {
            layout: &self.briefing.layout,
            grants: &self.briefing.grants,
        }
    }

    pub fn could_be_planted(&self, path: &Path) -> bool {
        self.reach().covers(path)
    }

    pub fn refuse_planted(&self, file: &Path) -> io::Result<()> {
        match file != "/dev/null" && self.could_be_planted(file) {
            true => Err(io::Error::other(format!(
                "the user's set-up relies on {}, which jobs can write. Ask them to move it, or to list it in `sandbox.read_only`",
                file.display()
            ))),
            false => Ok(()),
        }
    }

    /// Refuses a command of the person's that names a file which a job could have written.
    pub fn check_line(&self, line: &str) -> io::Result<()> {
        let words = shlex::split(line.trim_start_matches('!')).unwrap_or_default();
        for (index, word) in words.iter().enumerate() {
            let path = self.expand(word.rsplit('=').next().unwrap_or(word));
            // A job could put back a program, or its script, that is missing just now.
            if path.is_absolute() && (path.is_file() || (index < 2 && !path.is_dir())) {
                self.refuse_planted(&path)?;
            }
        }
        Ok(())
    }

    /// Even `ssh -G` runs what a `Match exec` says, so this comes before ssh reads its files.
    pub fn check_ssh_settings(&self) -> io::Result<()> {
        self.check_ssh_file(&self.expand("~/.ssh/config"), &mut Vec::new(), 0)
    }

    fn check_ssh_file(&self, file: &Path, seen: &mut Vec<PathBuf>, depth: usize) -> io::Result<()> {
        self.refuse_planted(file)?;
        if depth > DEEPEST_INCLUDE || !file.is_file() || seen.iter().any(|it| it == file) {
            return Ok(());
        }
        seen.push(file.to_owned());
        for line in String::from_utf8_lossy(&fs::read(file).unwrap_or_default()).lines() {
            let (key, rest) = line.trim().split_once([' ', '\t', '=']).unwrap_or_default();
            let words = shlex::split(rest.trim_start_matches([' ', '\t', '='])).unwrap_or_default();
            if key.eq_ignore_ascii_case("match") {
                words.iter().try_for_each(|it| self.check_line(it))?;
            }
            for word in words.iter().filter(|_| key.eq_ignore_ascii_case("include")) {
                let path = self.expand("~/.ssh").join(self.expand(word));
                let is_pattern = |it: &Path| it.to_string_lossy().contains(['*', '?', '[']);
                let fixed = path.ancestors().find(|it| !is_pattern(it)).unwrap_or(&path);
                // All the files of a directory stand in for those that a pattern would choose.
                let entries = fs::read_dir(fixed).into_iter().flatten().flatten();
                let files = entries.map(|it| it.path()).filter(|it| it.is_file());
                for file in files.chain([fixed.to_owned()]) {
                    self.check_ssh_file(&file, seen, depth + 1)?;
                }
            }
        }
        Ok(())
    }

    pub fn expand(&self, word: &str) -> PathBuf {
        let in_home = ["~/", "$HOME/", "${HOME}/"]
            .iter()
            .find_map(|it| word.strip_prefix(it));
        match in_home.zip(self.variable("HOME")) {
            Some((rest, home)) => Path::new(home).join(rest),
            None => word.into(),
        }
    }
}
