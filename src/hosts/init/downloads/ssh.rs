//! Finds the host that ssh connects to for a name. `ssh -G` is not used, since `Match exec` runs commands.

use std::path::Path;

use regex::Regex;

use super::address::{self, Address};
use super::files::{entries, text_of};

const MOST_FILES: usize = 64;

/// The lines of the user's settings, each as a keyword in lower case and its words.
#[derive(Default)]
pub struct Aliases {
    lines: Vec<(String, Vec<String>)>,
    files: usize,
}

impl Aliases {
    pub fn of(home: &Path) -> Self {
        let mut aliases = Self::default();
        aliases.read(&home.join(".ssh/config"), home);
        aliases
    }

    fn read(&mut self, path: &Path, home: &Path) {
        self.files += 1;
        if self.files > MOST_FILES {
            return;
        }
        for line in text_of(path).unwrap_or_default().lines() {
            let (keyword, rest) = line.trim().split_once([' ', '\t', '=']).unwrap_or_default();
            let words = shlex::split(rest.trim_start_matches([' ', '\t', '='])).unwrap_or_default();
            if !keyword.eq_ignore_ascii_case("include") {
                self.lines.push((keyword.to_lowercase(), words));
                continue;
            }
            for word in words {
                let path = match word.strip_prefix("~/") {
                    Some(below) => home.join(below),
                    None => home.join(".ssh").join(word),
                };
                let wanted = path.file_name().unwrap_or_default().to_string_lossy();
                for entry in entries(&path.with_file_name("")) {
                    if fits(&wanted, &entry.file_name().to_string_lossy()) {
                        self.read(&entry.path(), home);
                    }
                }
            }
        }
    }

    /// With a jump host, that is the only one which this machine connects to.
    pub fn resolve(&self, given: Address) -> Address {
        let jumps = self
            .setting(&given.name, "proxyjump")
            .filter(|it| *it != "none");
        let first = jumps.and_then(|it| it.trim_start_matches("ssh://").split(',').next());
        let jump = first.and_then(|it| address::of_remote(&format!("ssh://{it}")));
        let Address { name, port, is_ssh } = jump.unwrap_or(given);
        Address {
            port: port.or_else(|| self.setting(&name, "port")?.parse().ok()),
            name: (self.setting(&name, "hostname").unwrap_or("%h")).replace("%h", &name),
            is_ssh,
        }
    }

    /// The first value that applies wins.
    fn setting(&self, name: &str, wanted: &str) -> Option<&str> {
        let mut applies = true;
        for (keyword, words) in &self.lines {
            match keyword.as_str() {
                "host" => {
                    let excludes =
                        |it: &String| it.strip_prefix('!').is_some_and(|it| fits(it, name));
                    applies = words.iter().any(|it| fits(it, name)) && !words.iter().any(excludes);
                }
                "match" => applies = false,
                _ if applies && keyword == wanted => return words.first().map(String::as_str),
                _ => {}
            }
        }
        None
    }
}

fn fits(wildcards: &str, name: &str) -> bool {
    if !wildcards.contains(['*', '?']) {
        return wildcards == name;
    }
    let pattern = regex::escape(wildcards)
        .replace(r"\*", ".*")
        .replace(r"\?", ".");
    Regex::new(&format!("^{pattern}$")).is_ok_and(|it| it.is_match(name))
}
