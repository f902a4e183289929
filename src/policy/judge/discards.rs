//! Git commands that discard the whole tree. They ask only where there is work to lose.

use super::Judge;
use super::call::KnownCall;
use super::needs::has_plain_global_options;
use super::options::Options;
use super::value::Value;
use crate::policy::{Discard, Uncommitted};

impl Judge<'_> {
    /// `arguments` are the likely words after the subcommand.
    pub(super) fn discards_work(&self, named: &KnownCall<'_>, arguments: &[Value]) -> bool {
        let Some((work, pathspecs)) = self.discarded(named, arguments) else {
            return false;
        };
        let places = self.git_directories(named);
        let is_plain = |value: &Value| value.text().is_some() || value.likely() == Some("*");
        // A branch's name may be unknown, but not what narrows or widens the loss.
        let is_scope_known = (matches!(work, Uncommitted::Tracked) && pathspecs.is_empty())
            || named.arguments.iter().all(is_plain);
        let is_place_known = !places.is_open
            && !self.is_tampered
            && !self.may_run_elsewhere
            && self.repeats == 0
            && has_plain_global_options(named);
        let history = self.proposal.history;
        let is_clean = |directory| {
            history.has_nothing_to_lose(&Discard {
                directory,
                pathspecs: pathspecs.clone(),
                work,
            })
        };
        !(is_scope_known
            && is_place_known
            && history.is_kept()
            && places.known.into_iter().all(is_clean))
    }

    /// Returns the kind of work that the call takes, and the pathspecs that limit it.
    fn discarded(
        &self,
        named: &KnownCall<'_>,
        arguments: &[Value],
    ) -> Option<(Uncommitted, Vec<String>)> {
        let options = Options::anywhere(
            arguments,
            match named.subcommand() {
                "clean" => &["-e", "--exclude"],
                "restore" => &["-s", "--source"],
                "checkout" => &["-b", "-B"],
                "switch" => &["-c", "-C"],
                _ => &[],
            },
        );
        let operands = options.operands.iter().filter_map(|it| it.likely());
        let mut paths = Vec::from_iter(operands.map(str::to_owned));
        let names_everything = || paths.iter().any(|path| self.is_whole_tree(path));
        let is_forced = options.has(&["-f", "--force"]);
        let whole = Some((Uncommitted::Tracked, Vec::new()));
        let work = match named.subcommand() {
            "reset" if options.has(&["--hard"]) => return whole,
            "switch" if is_forced || options.has(&["--discard-changes"]) => return whole,
            "checkout" if is_forced => return whole,
            // With one operand, no commit is named, and the files come from the index.
            "checkout" if names_everything() && paths.len() == 1 => Uncommitted::Unstaged,
            "checkout" if names_everything() => Uncommitted::Tracked,
            "restore" if names_everything() => {
                let is_staged = options.has(&["-S", "--staged"]);
                if is_staged && !options.has(&["-W", "--worktree"]) {
                    return None;
                }
                match is_staged || options.has(&["-s", "--source"]) {
                    true => Uncommitted::Tracked,
                    false => Uncommitted::Unstaged,
                }
            }
            "clean" if is_forced && !options.has(&["-n", "--dry-run"]) => {
                // In a directory that is untracked itself, git reports that and not its files.
                let is_at_top = |place: &std::path::PathBuf| place.join(".git").exists();
                let directories = options.has(&["-d"])
                    || !paths.is_empty()
                    || !self.git_directories(named).known.iter().all(is_at_top);
                if paths.is_empty() {
                    paths.push(".".into());
                }
                Uncommitted::Untracked {
                    unignored: !options.has(&["-X"]),
                    ignored: options.has(&["-x", "-X"]),
                    directories,
                }
            }
            _ => return None,
        };
        Some((work, paths))
    }

    fn is_whole_tree(&self, path: &str) -> bool {
        let is_workspace = |real: &std::path::PathBuf| real == self.proposal.workspace;
        [".", "*", "./*", ":", ":/", ":/*", ":/.", "..", "../.."]
            .contains(&path.strip_suffix('/').unwrap_or(path))
            || (path.contains('/')
                && self
                    .directories
                    .resolve(path)
                    .known
                    .iter()
                    .any(is_workspace))
    }
}
