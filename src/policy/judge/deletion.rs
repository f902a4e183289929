//! What a recursive deletion would take with it.

use std::path::Path;

use super::Judge;
use super::built_in::{self, BuiltIn};
use super::options::Options;
use super::value::{MOST_WORDS, Value};
use crate::catalog::Names;
use crate::policy::paths;

#[rustfmt::skip]
const SYSTEM_DIRECTORIES: Names = &[
    "/bin", "/boot", "/dev", "/etc", "/home", "/lib", "/lib64", "/opt", "/root", "/sbin", "/srv",
    "/usr", "/usr/bin", "/usr/lib", "/var", "/var/lib", "/Users", "/System", "/Applications",
    "/Library", "/private", "/private/etc", "/private/var",
];
/// These globs leave nothing, or nothing visible, in a directory.
const EVERYTHING: Names = &["*", "**", ".*", ".[!.]*", ".[^.]*", ".??*", "?*"];
/// These words of a `find` expression narrow nothing down.
#[rustfmt::skip]
const UNSELECTIVE: Names = &[
    "-delete", "-depth", "-mindepth", "-maxdepth", "-xdev", "-mount", "-print", "-type", "-print0",
];

impl Judge<'_> {
    pub(super) fn removal(&self, arguments: &[Value]) -> Option<&'static BuiltIn> {
        let options = Options::anywhere(arguments, &[]);
        let may_be_flag = |operand: &&Value| {
            operand.text().is_none()
                && operand
                    .likely()
                    .is_some_and(|text| text.starts_with('-') && text.contains(['r', 'R']))
        };
        let is_recursive =
            options.has(&["-r", "-R", "--recursive"]) || options.operands.iter().any(may_be_flag);
        let rules = options
            .operands
            .iter()
            .filter(|_| is_recursive)
            .filter_map(|operand| self.loss(operand));
        rules.max_by_key(|rule| rule.decision)
    }

    pub(super) fn removal_by_find(&self, arguments: &[Value]) -> Option<&'static BuiltIn> {
        let is_option = |value: &&Value| value.start().starts_with(['-', '(', '!']);
        let arguments = &arguments[arguments
            .iter()
            .take_while(|value| matches!(value.start(), "-H" | "-L" | "-P"))
            .count()..];
        let (roots, expression) = arguments.split_at(
            arguments
                .iter()
                .take_while(|value| !is_option(value))
                .count(),
        );
        let deletes = expression
            .iter()
            .any(|word| word.text() == Some("-delete") || word.program() == Some("rm"));
        let tests = expression
            .split(|word| matches!(word.start(), "-exec" | "-execdir"))
            .next()
            .unwrap_or_default();
        let value_of = |name: &str| {
            let pair = tests.windows(2).find(|pair| pair[0].text() == Some(name))?;
            pair[1].text()
        };
        let name = value_of("-name");
        let narrows = |word: &Value| match word.start() {
            "-name" => !matches!(name, Some("*" | ".git")),
            option => !UNSELECTIVE.contains(&option),
        };
        let is_narrow = tests.iter().filter(is_option).any(narrows)
            || tests
                .iter()
                .filter(|word| word.text() == Some("-name"))
                .count()
                > 1
            || value_of("-type").is_some_and(|kind| matches!(kind, "l" | "p" | "s"));
        if !deletes || is_narrow {
            return None;
        }
        let here = [Value::known(".")];
        let roots = if roots.is_empty() { &here } else { roots };
        let rule = roots
            .iter()
            .filter_map(|root| self.loss(root))
            .max_by_key(|rule| rule.decision)?;
        if name == Some(".git") {
            return Some(&built_in::DELETE_WORKSPACE);
        }
        // This deletes no more than `rm *` does.
        let is_shallow = value_of("-maxdepth") == Some("1") && value_of("-type") == Some("f");
        (!is_shallow || rule.name != built_in::DELETE_WORKSPACE.name).then_some(rule)
    }

    pub(super) fn loss(&self, operand: &Value) -> Option<&'static BuiltIn> {
        let text = operand.likely().filter(|path| !path.is_empty())?;
        // What an unquoted variable holds is split and globbed.
        let pieces = text
            .split_whitespace()
            .take(if operand.splits() { MOST_WORDS } else { 0 });
        let has_glob = operand.has_glob || operand.splits();
        let rules = pieces
            .chain([text])
            .filter_map(|path| self.loss_of_path(path, has_glob));
        let rule = rules.max_by_key(|rule| rule.decision)?;
        Some(if operand.has_unset {
            &built_in::DELETE_UNSET
        } else {
            rule
        })
    }

    fn loss_of_path(&self, mut written: &str, has_glob: bool) -> Option<&'static BuiltIn> {
        // `/*/*` leaves as little as `/*`.
        while has_glob && written.ends_with("/*/*") && written.starts_with("/*") {
            written = &written[..written.len() - 2];
        }
        let home = self
            .home()
            .map(|home| paths::resolve(Path::new(""), &home.to_string_lossy()));
        let workspace = self.proposal.workspace;
        let (parent, name) = written.split_at(
            written
                .trim_end_matches('/')
                .rfind('/')
                .map_or(0, |at| at + 1),
        );
        let targets = match name {
            _ if has_glob && EVERYTHING.contains(&name.trim_end_matches('/')) => {
                self.directories.resolve(parent).known
            }
            _ if has_glob && name.contains('*') => {
                let (parents, repository) = (
                    self.directories.resolve(parent).known,
                    workspace.join(".git"),
                );
                let precious = home
                    .iter()
                    .chain([&repository])
                    .flat_map(|path| path.ancestors());
                precious
                    .chain(SYSTEM_DIRECTORIES.iter().copied().map(Path::new))
                    .filter(|path| parents.iter().any(|parent| path.parent() == Some(parent)))
                    .filter(|path| glob_takes(name.trim_end_matches('/'), path))
                    .map(Path::to_owned)
                    .collect()
            }
            _ if name.ends_with('/') || matches!(name, "" | "." | "..") => {
                self.directories.resolve(written).known
            }
            // A link is removed, not followed.
            _ => self
                .directories
                .resolve(parent)
                .known
                .iter()
                .map(|parent| crate::os::as_stored(parent.join(name)))
                .collect(),
        };
        let rule = |target: &Path| {
            if target.parent().is_none()
                || home.as_ref().is_some_and(|home| home.starts_with(target))
            {
                return Some(&built_in::DELETE_ROOT);
            }
            let is_repository = (target.ends_with(".git") || target.ends_with(".git/objects"))
                && target.starts_with(workspace);
            let is_system = SYSTEM_DIRECTORIES.contains(&&*target.to_string_lossy());
            (workspace.starts_with(target) || is_repository || is_system)
                .then_some(&built_in::DELETE_WORKSPACE)
        };
        targets
            .iter()
            .filter_map(|target| rule(target))
            .max_by_key(|rule| rule.decision)
    }
}

/// Tells whether a pattern, whose only wildcard is `*`, matches the last name of a path.
fn glob_takes(pattern: &str, path: &Path) -> bool {
    let name = super::base_name(path);
    let mut pieces = pattern.split('*');
    let (first, last) = (
        pieces.next().unwrap_or_default(),
        pieces.next_back().unwrap_or_default(),
    );
    let middle = name
        .strip_prefix(first)
        .and_then(|rest| rest.strip_suffix(last));
    name.starts_with('.') == pattern.starts_with('.')
        && middle
            .and_then(|middle| {
                pieces.try_fold(middle, |rest, piece| Some(rest.split_once(piece)?.1))
            })
            .is_some()
}
