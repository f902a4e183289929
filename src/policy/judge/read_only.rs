//! Plain read-only calls, which need no prompt even where no sandbox works.

use std::path::Path;

use super::Judge;
use super::call::KnownCall;
use super::needs::has_plain_global_options;
use super::options::Options;
use super::value::Value;
use crate::catalog::{Names, Reader, Reads};
use crate::os::{Family, RealPath};

/// Outside the workspace, nothing in these is private.
#[rustfmt::skip]
const PUBLIC: Names = &[
    "/usr", "/bin", "/sbin", "/lib", "/lib64", "/dev/null", "/etc/os-release", "/proc/cpuinfo",
    "/proc/meminfo",
];
const MOST_GLOB_ENTRIES: usize = 2000;

impl Judge<'_> {
    /// `program` is the call's first word.
    pub(super) fn only_reads(&self, program: &Value, named: &KnownCall<'_>) -> bool {
        self.reader(program, named).is_some_and(|reads| {
            let mut arguments = named.arguments.iter();
            matches!(reads, Reads::Nothing)
                || (self.names_nothing_private(&Value::known("."))
                    && arguments.all(|it| self.names_nothing_private(it)))
        })
    }

    /// Returns what the call reads, if it changes nothing.
    pub(super) fn reader(&self, program: &Value, named: &KnownCall<'_>) -> Option<Reads> {
        let is_git = named.name == "git";
        let is_for_call =
            |row: &&Reader| row.under.is_empty() || row.under.contains(&named.subcommand());
        let row = named.program.readers.iter().find(is_for_call);
        let arguments = if is_git {
            named.after_subcommand()
        } else {
            named.arguments
        };
        let row = row.filter(|_| program.text() == Some(named.name))?;
        let options = Options::anywhere(arguments, row.valued);
        // An unknown word could be one of the unsafe options.
        let is_no_option = |value: &Value| {
            value.text().is_some()
                || (!value.splits() && value.start().starts_with(|first| first != '-'))
        };
        let is_unsafe = |value: &Value| {
            value
                .text()
                .is_some_and(|it| row.unsafe_options.contains(&it))
        };
        let has_safe_options = row.unsafe_options.is_empty()
            || (arguments.iter().all(is_no_option)
                && !arguments.iter().any(is_unsafe)
                && !options.has(row.unsafe_options));
        let first = options.operands.first();
        let has_safe_operands = match row.reads {
            Reads::Nothing | Reads::Files => true,
            Reads::OneFile => {
                options.operands.len() <= 1 && arguments.iter().all(|it| it.is_one_word)
            }
            Reads::Listing(verbs) => first.is_none_or(|it| verbs.contains(&it.start())),
            Reads::ByVerb(verbs) => arguments
                .first()
                .is_some_and(|it| verbs.contains(&it.start())),
            Reads::BySedScript => first.and_then(|it| it.text()).is_some_and(only_prints),
        };
        (has_safe_options && has_safe_operands && (!is_git || has_plain_global_options(named)))
            .then_some(row.reads)
    }

    /// Any argument may be a path, or end in one, as `--file=PATH` and `-fPATH` do.
    fn names_nothing_private(&self, value: &Value) -> bool {
        let are_public = |text: &str| {
            let places = self.directories.resolve(text);
            !places.is_open && places.known.iter().all(|path| self.is_public(path))
        };
        let Some(text) = value.text() else {
            return value.is_pipe || self.is_public_glob(value);
        };
        let after_equals = text.split_once('=').map(|(_, path)| path);
        let attached = (2..text.len().min(8)).filter_map(|at| text.get(at..));
        let attached = attached.filter(|_| text.starts_with('-') && !text.starts_with("--"));
        [text]
            .into_iter()
            .chain(after_equals)
            .chain(attached)
            .all(are_public)
    }

    /// Recognises a glob within one directory, none of whose entries leads anywhere private.
    fn is_public_glob(&self, value: &Value) -> bool {
        let (start, Some(whole)) = (value.start(), value.likely()) else {
            return false;
        };
        let (directory, name) = whole.split_at(whole.rfind('/').map_or(0, |at| at + 1));
        let has_public_entries = |directory: &std::path::PathBuf| {
            let mut entries = directory.read_dir().into_iter().flatten().flatten();
            let are_public = entries.by_ref().take(MOST_GLOB_ENTRIES).all(|entry| {
                (entry.path().real_path().ok()).is_none_or(|real| self.is_public(&real))
            });
            are_public && entries.next().is_none()
        };
        let places = self.directories.resolve(directory);
        let is_first_wildcard = |rest: &str| rest.starts_with(['*', '?', '[']);
        value.has_glob
            && !value.splits()
            && value.template.is_none()
            && start.starts_with(directory)
            && whole.strip_prefix(start).is_some_and(is_first_wildcard)
            && !name.starts_with('.')
            && places.are_within(self.proposal.workspace)
            && places.known.iter().all(has_public_entries)
    }

    fn is_public(&self, path: &Path) -> bool {
        // Credential stores are among the home directory's hidden entries.
        let is_near_credentials = self.home().is_some_and(|home| {
            let home = home.real_path().unwrap_or_else(|_| home.to_owned());
            let is_hidden = |rest: &Path| rest.as_os_str().as_encoded_bytes().starts_with(b".");
            home.starts_with(path)
                || (home.starts_with(self.proposal.workspace)
                    && path.strip_prefix(&home).is_ok_and(is_hidden))
        });
        let is_known = path.starts_with(self.proposal.workspace)
            || PUBLIC
                .iter()
                .copied()
                .any(|public| path.starts_with(public));
        let is_in_home = self.home().is_some_and(|home| path.starts_with(home));
        // What does not exist is more likely a pattern than a path. /proc differs for each process.
        let is_no_path = || !is_in_home && !path.starts_with("/proc") && !path.exists();
        // Git Bash has mounts of its own, so a path that we cannot find may yet exist.
        let sees_all_paths = self.policy.settings.family != Family::Windows;
        !is_near_credentials && (is_known || (sees_all_paths && is_no_path()))
    }
}

/// Recognises a sed script of addresses and `p`, such as `10,20p` or `/start/,/end/p`.
fn only_prints(script: &str) -> bool {
    let mut outside_patterns = script.split('/').step_by(2);
    !script.contains(['\\', '[', '\n'])
        && outside_patterns.all(|piece| piece.chars().all(|it| "0123456789,$+~;!pq= ".contains(it)))
}
