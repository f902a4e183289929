//! What a command needs of the sandbox, as far as its text shows.

mod git;
mod grants;
mod lone;
mod shape;
mod writes;

use std::path::{Path, PathBuf};

pub use git::has_plain_global_options;

use super::call::KnownCall;
use super::options::Options;
use super::value::Value;
use super::{Judge, built_in};
use crate::catalog::{Hazard, Names, Role};
use crate::os::{Access, RealPath};
use crate::policy::Lasting;
use crate::sandbox::{Grant, Needs};
use crate::syntax::List;

/// Each list keeps this many paths, because the sandbox looks at every one.
const MOST_PATHS: usize = 64;
/// Whatever their arguments, these write no file and run no program.
#[rustfmt::skip]
const COMPANIONS: Names = &[
    "cd", "echo", "true", "false", ":", "pwd", "ls", "cat", "head", "tail", "wc", "grep", "sleep",
    "exit",
];

/// A `Survey` is what has been seen of a command so far.
#[derive(Default)]
pub struct Survey {
    needs: Needs,
    /// Some call could run or write what its arguments name.
    is_open_ended: bool,
    /// These are the names of the programs that the command calls.
    programs: Vec<String>,
    calls: usize,
    wants: Vec<grants::Want>,
}

impl Judge<'_> {
    /// `program` is the call's first word.
    pub(super) fn survey_call(&mut self, program: &Value, named: &KnownCall<'_>) {
        if self.proposal.sandbox.is_none() {
            return;
        }
        self.survey.calls += 1;
        self.survey_writes(named);
        if named.program.hazard == Some(Hazard::ChangesUser) {
            let why = "changes user, which nothing in the sandbox can".to_owned();
            self.want(Grant::Unconfined, named.part, &built_in::GRANT, why);
        }
        let is_bounded = match named.name {
            "git" => self.survey_git(named),
            "gh" => {
                self.survey.needs.runs_git = true;
                false
            }
            name => COMPANIONS.contains(&name),
        };
        self.survey.is_open_ended |= !is_bounded || program.text() != Some(named.name);
        add_new(&mut self.survey.programs, [named.name.to_owned()]);
        if named.program.role == Role::ChangeDirectory {
            let target = Options::leading(named.arguments, &[]).rest.first();
            let places = target.map(|target| self.destinations(target).known);
            add_new(
                &mut self.survey.needs.directories,
                places.unwrap_or_default(),
            );
        }
        if matches!(named.name, "rm" | "rmdir" | "mv") {
            let options = Options::anywhere(
                named.arguments,
                &["-t", "-S", "--target-directory", "--suffix"],
            );
            let kept =
                usize::from(named.name == "mv" && !options.has(&["-t", "--target-directory"]));
            for operand in options.operands.iter().rev().skip(kept).take(MOST_PATHS) {
                let entries = self.entries(operand);
                add_new(&mut self.survey.needs.removes, entries);
            }
        }
    }

    /// Returns the directory entries that an operand names, so a link and not its target. For a
    /// glob, the directory that it looks in.
    fn entries(&self, operand: &Value) -> Vec<PathBuf> {
        let Some(text) = operand.likely().filter(|text| !text.is_empty()) else {
            return Vec::new();
        };
        let glob = text.find(['*', '?', '[']).filter(|_| operand.has_glob);
        let end = glob.map(|glob| text[..glob].rfind('/').map_or(0, |at| at + 1));
        self.directories.entries(&text[..end.unwrap_or(text.len())])
    }

    /// `tree` is the command's, if it is shell text that parses. Also gives what "always" would
    /// remember.
    pub(super) fn conclude_needs(&mut self, tree: Option<&List>) -> (Needs, Lasting) {
        let (grants, to_remember) = self.conclude_grants(tree);
        let needs = Needs {
            grants,
            ..std::mem::take(&mut self.survey.needs)
        };
        (needs, to_remember)
    }

    /// Tells whether a git configuration file is of a repository that jobs may write.
    fn is_within_reach(&self, file: &Path) -> bool {
        self.is_writable(&file.with_file_name("objects"))
    }

    fn is_writable(&self, path: &Path) -> bool {
        (self.proposal.sandbox).is_some_and(|it| it.layout.access(path) == Access::Write)
    }

    /// Tells whether nothing that a job could have written stands in for the shell or one of the
    /// programs.
    fn runs_as_written(&self) -> bool {
        let proposal = self.proposal;
        let is_planted = |path: &Path| {
            (path.real_path()).is_ok_and(|real| self.is_writable(path) || self.is_writable(&real))
        };
        let search_path = proposal.variables.exact_search_path();
        let is_shadowed = |name: &String| {
            let mut places = std::env::split_paths(&search_path);
            places.any(|place| is_planted(&proposal.cwd.join(place).join(name)))
        };
        !self.is_tampered
            && (proposal.env.iter().chain(proposal.kept))
                .all(|(name, _)| shape::is_inert_variable(name))
            && !is_planted(proposal.shell)
            && !self.survey.programs.iter().any(is_shadowed)
    }
}

fn add_new<T: PartialEq>(list: &mut Vec<T>, items: impl IntoIterator<Item = T>) {
    for item in items {
        if list.len() < MOST_PATHS && !list.contains(&item) {
            list.push(item);
        }
    }
}
