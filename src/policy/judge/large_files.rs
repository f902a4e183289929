//! Deletions of files that are too large for history to keep. The look for them is bounded.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};

use ignore::gitignore::{Gitignore, GitignoreBuilder};

use super::Judge;
use super::call::KnownCall;
use super::options::Options;
use super::value::Value;
use crate::catalog::{self, Names, Role};

/// One command has this many directory entries looked at.
pub const MOST_ENTRIES: usize = 20_000;
/// With only these in its expression, `find` takes what its names match, or a part of that.
#[rustfmt::skip]
const FOLLOWED_TESTS: Names = &[
    "-name", "-iname", "-type", "-delete", "-depth", "-mindepth", "-maxdepth", "-xdev", "-print",
    "-o", "-mtime", "-mmin", "-size",
];

impl Judge<'_> {
    pub(super) fn deletes_large_file(&self, named: &KnownCall<'_>) -> bool {
        let is_found = match named.program.role {
            Role::Find => self.find_takes_large_file(named.arguments),
            _ => {
                let options = Options::anywhere(named.arguments, &[]);
                let targets = options.operands.iter().flat_map(|it| self.matched(it));
                let is_recursive = options.has(&["-r", "-R", "--recursive"]);
                let depth = if is_recursive { usize::MAX } else { 0 };
                self.holds_large_file(targets.collect(), depth, |_| true)
            }
        };
        is_found && self.proposal.history.is_kept()
    }

    fn find_takes_large_file(&self, arguments: &[Value]) -> bool {
        let is_root = |value: &&Value| !value.start().starts_with(['-', '(', '!']);
        let (roots, expression) = arguments.split_at(arguments.iter().take_while(is_root).count());
        let words = Vec::from_iter(expression.iter().map(|it| it.likely().unwrap_or_default()));
        let action = words.iter().position(|it| it.starts_with("-exec"));
        let tests = &words[..action.unwrap_or(words.len())];
        let runs_rm = action.is_some_and(|at| words.get(at + 1) == Some(&"rm"));
        let is_followed =
            |word: &&str| FOLLOWED_TESTS.contains(word) || !word.starts_with(['-', '!']);
        if !(runs_rm || tests.contains(&"-delete")) || !tests.iter().all(is_followed) {
            return false;
        }
        let values = |test: &'static str| {
            let pairs = tests.windows(2).filter(move |pair| pair[0] == test);
            pairs.map(|pair| pair[1])
        };
        let takes_files = values("-type").all(|kind| kind.contains('f'))
            && values("-size").all(|size| size.starts_with('+'));
        let takes_trees = runs_rm && values("-type").all(|kind| kind.contains('d'));
        let patterns = Vec::from_iter(values("-name").chain(values("-iname")));
        let names = matcher(&patterns, tests.contains(&"-iname"));
        let is_named = |path: &Path| patterns.is_empty() || has_name(&names, path);
        let depth = values("-maxdepth").find_map(|depth| depth.parse().ok());
        let here = [Value::known(".")];
        let roots = if roots.is_empty() { &here } else { roots };
        roots.iter().flat_map(|it| self.matched(it)).any(|root| {
            let is_taken = |file: &Path| {
                let mut above = (file.ancestors().skip(1)).take_while(|it| it.starts_with(&root));
                (takes_files && is_named(file)) || (takes_trees && above.any(is_named))
            };
            self.holds_large_file(vec![root.clone()], depth.unwrap_or(usize::MAX), is_taken)
        })
    }

    /// Returns the entries that an operand likely stands for.
    fn matched(&self, operand: &Value) -> Vec<PathBuf> {
        let Some(text) = operand.likely().filter(|text| !text.is_empty()) else {
            return Vec::new();
        };
        let wild = text.find(['*', '?', '[']);
        let Some(wild) = wild.filter(|_| operand.has_glob || operand.splits()) else {
            return self.directories.entries(text);
        };
        let (fixed, rest) = text.split_at(text[..wild].rfind('/').map_or(0, |at| at + 1));
        let mut found = self.directories.resolve(fixed).known;
        for pattern in rest.split('/').filter(|pattern| !pattern.is_empty()) {
            let names = matcher(&[pattern], false);
            let is_match = |path: &PathBuf| {
                (pattern.starts_with('.') || !super::base_name(path).starts_with('.'))
                    && has_name(&names, path)
            };
            let entries = found.iter().flat_map(|it| self.listing(it));
            found = entries.filter(is_match).collect();
        }
        found.retain(|path| !text.ends_with('/') || path.is_dir());
        found
    }

    fn listing(&self, directory: &Path) -> Vec<PathBuf> {
        let entries = directory.read_dir().into_iter().flatten().flatten();
        let paths = Vec::from_iter(entries.take(self.entries_left.get()).map(|it| it.path()));
        self.entries_left.update(|left| left - paths.len());
        paths
    }

    /// Looks `depth` levels below the targets, the nearest first.
    fn holds_large_file(
        &self,
        targets: Vec<PathBuf>,
        depth: usize,
        is_taken: impl Fn(&Path) -> bool,
    ) -> bool {
        let (workspace, most) = (self.proposal.workspace, self.proposal.history.file_bytes());
        let is_precious = |file: &Path| {
            let mut above = file.ancestors().skip(1).take_while(|it| *it != workspace);
            !above.any(|it| it.ends_with("objects/pack") || catalog::is_remade(it))
        };
        let inside = targets.into_iter().filter(|it| it.starts_with(workspace));
        let mut queue = VecDeque::from_iter(inside.map(|path| (path, depth)));
        while let Some((path, depth)) = queue.pop_front() {
            let Ok(file) = path.symlink_metadata() else {
                continue;
            };
            if file.is_file() && file.len() > most && is_taken(&path) && is_precious(&path) {
                return true;
            }
            if file.is_dir() && depth > 0 && (path == workspace || !catalog::is_remade(&path)) {
                queue.extend(self.listing(&path).into_iter().map(|it| (it, depth - 1)));
            }
        }
        false
    }
}

fn matcher(patterns: &[&str], ignores_case: bool) -> Gitignore {
    let mut builder = GitignoreBuilder::new("");
    // A pattern that cannot be read matches nothing.
    let _ = builder.case_insensitive(ignores_case);
    for pattern in patterns {
        let _ = builder.add_line(None, &format!("/{pattern}"));
    }
    builder.build().unwrap_or_else(|_| Gitignore::empty())
}

fn has_name(names: &Gitignore, path: &Path) -> bool {
    (path.file_name()).is_some_and(|name| names.matched(name, true).is_ignore())
}
