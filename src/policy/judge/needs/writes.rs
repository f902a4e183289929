//! The paths that a call plainly writes, so that it can ask before it starts.

use std::path::{Path, PathBuf};

use super::{MOST_PATHS, git};
use crate::catalog::{Names, Writer, Writes};
use crate::os::RealPath;
use crate::policy::judge::Judge;
use crate::policy::judge::call::KnownCall;
use crate::policy::judge::options::Options;
use crate::policy::judge::value::Value;
use crate::policy::{Change, paths};

impl Judge<'_> {
    pub(super) fn survey_writes(&mut self, named: &KnownCall<'_>) {
        // After a `cd` that cannot succeed, the call is not reached.
        let is_reached = |judge: &Self| judge.directories.known.iter().any(|it| it.is_dir());
        let changes = match named.program.writer {
            Some(&Writer { writes, valued }) => self.file_changes(named, writes, valued),
            None if named.name == "git" => self.git_changes(named),
            None if matches!(named.name, "chmod" | "chown" | "chgrp") => {
                (self.changes_permissions_of(named).iter())
                    .map(|path| (real(path), Change::Permissions))
                    .collect()
            }
            None => (self.installed_in(named).into_iter().flatten())
                .map(|path| (real(&path), Change::WriteWithParents))
                .collect(),
        };
        if !changes.is_empty() && is_reached(self) {
            for (path, change) in changes {
                self.want_change(&path, change, named.part);
            }
        }
    }

    fn file_changes(
        &self,
        named: &KnownCall<'_>,
        writes: Writes,
        valued: Names,
    ) -> Vec<(PathBuf, Change)> {
        let options = Options::anywhere(named.arguments, valued);
        let operands = &options.operands[..];
        let written = |values: &[&Value], change| -> Vec<(PathBuf, Change)> {
            let values = values.iter().take(MOST_PATHS);
            let paths = values.flat_map(|value| self.written_paths(value));
            paths.map(|path| (path, change)).collect()
        };
        let replaced = |values: &[&Value]| -> Vec<(PathBuf, Change)> {
            let changes = values.iter().take(MOST_PATHS).flat_map(|value| {
                let change = if value.has_glob {
                    Change::Write
                } else {
                    Change::Replace
                };
                let entries = self.entries(value).into_iter().filter(|_| !value.has_unset);
                entries.map(move |path| (path, change))
            });
            changes
                .filter(|(path, _)| path.symlink_metadata().is_ok())
                .collect()
        };
        match writes {
            Writes::Operands => written(operands, Change::Write),
            Writes::Values(names) => written(&Vec::from_iter(options.values(names)), Change::Write),
            Writes::Removed => replaced(operands),
            Writes::InPlace if options.has(&["-i", "--in-place"]) => {
                let scripts = usize::from(!options.has(&["-e", "-f", "--expression", "--file"]));
                replaced(operands.get(scripts..).unwrap_or_default())
            }
            Writes::InPlace => Vec::new(),
            Writes::Directories => {
                let has_parents = options.has(&["-p", "--parents"]);
                let change = if has_parents {
                    Change::WriteWithParents
                } else {
                    Change::Write
                };
                let mut changes = written(operands, change);
                changes.retain(|(path, _)| !path.exists());
                changes
            }
            Writes::Destination if named.name == "install" && options.has(&["-d"]) => {
                written(operands, Change::WriteWithParents)
            }
            Writes::Destination => {
                let (target, sources) = match (
                    options.values(&["-t", "--target-directory"]).last(),
                    operands,
                ) {
                    (Some(target), sources) => (target, sources),
                    (None, [sources @ .., target]) if !sources.is_empty() => (*target, sources),
                    _ => return Vec::new(),
                };
                let mut changes = match named.name {
                    "install" if options.has(&["-D"]) => {
                        written(&[target], Change::WriteWithParents)
                    }
                    _ => written(&[target], Change::Write),
                };
                if named.name != "cp" && changes.iter().any(|(path, _)| path.is_file()) {
                    changes = replaced(&[target]);
                }
                if named.name == "mv" {
                    changes.extend(replaced(sources));
                }
                changes
            }
        }
    }

    fn written_paths(&self, value: &Value) -> Vec<PathBuf> {
        let is_file = |text: &&str| !matches!(*text, "" | "-") && !paths::is_standard_device(text);
        let text = value.likely().filter(is_file);
        let text = text.filter(|_| !value.has_unset && !value.has_glob);
        text.map_or_else(Vec::new, |text| self.directories.resolve(text).known)
    }

    fn git_changes(&self, named: &KnownCall<'_>) -> Vec<(PathBuf, Change)> {
        if !git::surely_writes_config(named) {
            return Vec::new();
        }
        let arguments = named.after_subcommand();
        let change = git::config_change(arguments).filter(|_| named.subcommand() == "config");
        let runs_code = change.as_ref().is_some_and(|change| change.runs_code);
        let files = match change.map(|change| change.options) {
            Some(options) if options.has(&["--global"]) => Vec::from_iter(self.global_git_config()),
            Some(options) if options.has(&["--system"]) => vec![real("/etc/gitconfig".as_ref())],
            Some(options) if options.has(&["-f", "--file"]) => (options.values(&["-f", "--file"]))
                .flat_map(|file| self.written_paths(file))
                .collect(),
            _ => {
                // Any job may write a harmless setting in a repository within its reach.
                let places = self.git_directories(named).known;
                let existing = places.iter().filter(|place| place.is_dir());
                let files = existing.filter_map(|place| git::config_file(place));
                files
                    .filter(|file| runs_code || !self.is_within_reach(file))
                    .collect()
            }
        };
        files.into_iter().map(|it| (it, Change::Replace)).collect()
    }

    fn global_git_config(&self) -> Option<PathBuf> {
        let usual = self.place("HOME")?.join(".gitconfig");
        let base = self.place("XDG_CONFIG_HOME");
        let other = base.or(self.in_home(".config"))?.join("git/config");
        let found = if !usual.exists() && other.exists() {
            other
        } else {
            usual
        };
        Some(real(&self.place("GIT_CONFIG_GLOBAL").unwrap_or(found)))
    }

    /// Returns the directories that a package manager's global install writes.
    fn installed_in(&self, named: &KnownCall<'_>) -> Option<Vec<PathBuf>> {
        if !["cargo", "npm", "go", "pip", "pip3", "pipx", "uv"].contains(&named.name) {
            return None;
        }
        let options = Options::anywhere(named.arguments, &["--root", "--prefix"]);
        let given = options.values(&["--root", "--prefix"]).last();
        let given = given.map(|value| self.written_paths(value).pop());
        let verb = named.after_subcommand().first().map_or("", Value::start);
        let (root, below) = match (named.name, named.subcommand()) {
            _ if options.has(&["--list", "--help", "-h", "--dry-run"]) => return None,
            ("cargo", "install" | "uninstall") => {
                let set = self
                    .place("CARGO_INSTALL_ROOT")
                    .or(self.place("CARGO_HOME"));
                (
                    given.unwrap_or(set.or(self.in_home(".cargo"))),
                    &[".", "bin"][..],
                )
            }
            ("npm", "i" | "install" | "add" | "uninstall" | "rm" | "update")
                if options.has(&["-g", "--global"]) =>
            {
                let set = self
                    .place("NPM_CONFIG_PREFIX")
                    .or(self.place("npm_config_prefix"));
                (
                    given.unwrap_or(set.or_else(|| self.node_prefix())),
                    &["lib/node_modules", "bin"][..],
                )
            }
            ("go", "install") => match self.place("GOBIN") {
                Some(directory) => (Some(directory), &["."][..]),
                None => (self.place("GOPATH").or(self.in_home("go")), &["bin"][..]),
            },
            ("pip" | "pip3", "install") if options.has(&["--user"]) => {
                (self.in_home(".local"), &["lib", "bin"][..])
            }
            ("pipx", "install") => (
                self.in_home(".local"),
                &["share/pipx", "state/pipx", "bin"][..],
            ),
            ("uv", "tool") if verb == "install" => {
                (self.in_home(".local"), &["share/uv/tools", "bin"][..])
            }
            _ => return None,
        };
        root.map(|root| below.iter().map(|name| root.join(name)).collect())
    }

    fn node_prefix(&self) -> Option<PathBuf> {
        let mut places = std::env::split_paths(self.proposal.variables.get("PATH")?.0);
        let node = places.find_map(|place| place.join("node").real_path().ok())?;
        node.ancestors().nth(2).map(Path::to_owned)
    }

    /// Returns the path that a variable holds.
    fn place(&self, name: &str) -> Option<PathBuf> {
        let text = self.guess(name).text.filter(|text| !text.is_empty())?;
        self.directories.resolve(&text).known.pop()
    }

    fn in_home(&self, name: &str) -> Option<PathBuf> {
        Some(self.place("HOME")?.join(name))
    }
}

fn real(path: &Path) -> PathBuf {
    paths::resolve(Path::new(""), &path.to_string_lossy())
}
