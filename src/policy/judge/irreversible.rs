//! Calls whose effect undo cannot reach, as the catalog lists them.

use std::path::{Path, PathBuf};

use super::Judge;
use super::built_in::{self, BuiltIn};
use super::call::KnownCall;
use super::options::Options;
use super::value::Value;
use crate::catalog::{self, Loss};
use crate::os::Access;

impl Judge<'_> {
    pub(super) fn irreversible(&self, named: &KnownCall<'_>) -> Option<&'static BuiltIn> {
        if named.program.destroys.is_empty() {
            return None;
        }
        let words = Vec::from_iter(named.arguments.iter().flat_map(Value::likely_words));
        match catalog::loss(named.program, &words, self.stdin.likely())? {
            Loss::Database => Some(&built_in::WIPE_DATABASE),
            Loss::Infrastructure => Some(&built_in::DESTROY_RESOURCE),
            Loss::Files => (self.deletes_large_file(named)).then_some(&built_in::DELETE_LARGE),
            Loss::Permissions => self.permission_change(named.arguments),
        }
    }

    /// Gives the files whose mode or owner the call changes.
    pub(super) fn changes_permissions_of(&self, named: &KnownCall<'_>) -> Vec<PathBuf> {
        let options = permission_options(named.arguments);
        let is_such = self
            .irreversible(named)
            .is_some_and(|it| it.name == built_in::PERMISSIONS_OUTSIDE.name);
        let files = changed_files(&options)
            .filter(|_| is_such)
            .unwrap_or_default();
        Vec::from_iter(files.iter().flat_map(|it| self.destinations(it).known))
    }

    fn permission_change(&self, arguments: &[Value]) -> Option<&'static BuiltIn> {
        let options = permission_options(arguments);
        let files = changed_files(&options)?;
        let is_everything = |file: &&Value| {
            (self.loss(file)).is_some_and(|rule| rule.name == built_in::DELETE_ROOT.name)
        };
        if options.has(&["-R", "--recursive"]) && files.iter().any(is_everything) {
            return Some(&built_in::PERMISSIONS_ROOT);
        }
        // Where not even the first directory of a path exists, the call can only fail.
        let is_possible = |path: &PathBuf| {
            let top = PathBuf::from_iter(path.components().take(2));
            top.exists() || top.to_string_lossy().contains('*')
        };
        let mut paths = files.iter().flat_map(|it| self.destinations(it).known);
        paths
            .any(|path| !self.is_among_writable_paths(&path) && is_possible(&path))
            .then_some(&built_in::PERMISSIONS_OUTSIDE)
    }

    fn is_among_writable_paths(&self, path: &Path) -> bool {
        path.starts_with(self.proposal.workspace)
            || match self.proposal.sandbox {
                Some(sandbox) => sandbox.layout.base.access(path) == Access::Write,
                None => self.is_temporary(path),
            }
    }
}

fn permission_options(arguments: &[Value]) -> Options<'_> {
    Options::anywhere(arguments, &["--reference", "--from"])
}

fn changed_files<'a, 'b>(options: &'a Options<'b>) -> Option<&'a [&'b Value]> {
    // A mode such as `-x` reads as an option, and then every operand is a file.
    let has_no_setting = options.has(&["--reference", "-r", "-w", "-x", "-X", "-s", "-t"]);
    options.operands.get(usize::from(!has_no_setting)..)
}
