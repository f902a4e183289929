//! Optional strictness about a command's shape, whatever the rules say.

mod shape;
mod text;
mod tree;

use std::collections::BTreeSet;
use std::path::Path;

pub use shape::{Gate, Reject};
use shape::{REJECT_TABLE, SHAPES, Shape};
use tree::Walk;
pub use tree::spelling;

use super::{Action, Decision, Finding, Proposal, Source, paths};
use crate::syntax::{self, List};

const PART_CHARS: usize = 200;

/// `Gates` holds the shapes that are turned on.
#[derive(Clone, Debug, Default)]
pub struct Gates(BTreeSet<Shape>);

impl Gates {
    pub fn all() -> Self {
        Self(SHAPES.iter().map(|&(shape, ..)| shape).collect())
    }

    pub fn set(&mut self, shape: impl Into<Shape>, is_on: bool) {
        if is_on {
            self.0.insert(shape.into());
        } else {
            self.0.remove(&shape.into());
        }
    }

    /// Returns each setting's key, and whether it is on.
    pub fn settings(&self) -> impl Iterator<Item = (&'static str, bool)> {
        (SHAPES.iter()).map(|(shape, key, _)| (*key, self.0.contains(shape)))
    }

    /// Returns denials for rejected shapes and asks for gated ones. `tree` is absent for a program
    /// with its arguments, and for text that does not parse.
    pub fn findings(&self, proposal: &Proposal<'_>, tree: Option<&List>) -> Vec<Finding> {
        if self.0.is_empty() {
            return Vec::new();
        }
        let mut found = Found::default();
        let whole = match proposal.action {
            Action::Script(text) => {
                found.script(text, tree);
                text.chars().take(PART_CHARS).collect()
            }
            Action::Program(words) | Action::Declared(super::Declared { argv: words, .. }) => {
                found.program(words);
                words.join(" ").chars().take(PART_CHARS).collect::<String>()
            }
        };
        let is_on = |gate: Gate| self.0.contains(&gate.into());
        if is_on(Gate::OutsidePaths) || is_on(Gate::HiddenPaths) {
            found.locate_paths(proposal);
        }
        let shapes = SHAPES.iter();
        let met =
            shapes.filter(|(shape, ..)| self.0.contains(shape) && found.shapes.contains(shape));
        met.map(|&(shape, key, reason)| Finding {
            decision: match shape {
                Shape::Rejected(_) => Decision::Deny,
                Shape::Gated(_) => Decision::Ask,
            },
            part: whole.clone(),
            reason: reason.into(),
            source: Source::Setting(key),
            suggestion: None,
        })
        .collect()
    }
}

/// `Found` records what one command has, whichever settings are on.
#[derive(Default)]
struct Found {
    shapes: BTreeSet<Shape>,
    paths: BTreeSet<String>,
}

impl Found {
    fn note(&mut self, shape: impl Into<Shape>) {
        self.shapes.insert(shape.into());
    }

    /// Keeps `word` if it looks like a path.
    fn path(&mut self, word: String) {
        if word == "." || word == ".." || word.contains(std::path::is_separator) {
            self.paths.insert(word);
        }
    }

    fn script(&mut self, text: &str, tree: Option<&List>) {
        let is_multiline = text.contains('\n');
        if is_multiline {
            self.note(Reject::Multiline);
        }
        // Further lines may be a heredoc's body, which only the tree tells from code.
        if !is_multiline || tree.is_none() {
            text::scan(text, self);
        }
        if let Some(tree) = tree {
            Walk { text, found: self }.list(tree);
        }
    }

    /// A shell with exactly `-c` and a script counts as that script.
    fn program(&mut self, words: &[String]) {
        match words {
            [shell, flag, text] if is_shell(shell) && (flag == "-c" || flag == "-lc") => {
                self.script(text, syntax::parse(text).ok().as_ref());
            }
            _ => words.iter().for_each(|word| self.path(word.clone())),
        }
    }

    fn locate_paths(&mut self, proposal: &Proposal<'_>) {
        self.locate(&proposal.cwd, proposal.workspace);
        for word in std::mem::take(&mut self.paths) {
            if word.starts_with('~') {
                self.note(Gate::OutsidePaths);
            } else {
                self.locate(&paths::resolve(&proposal.cwd, &word), proposal.workspace);
            }
        }
    }

    fn locate(&mut self, real: &Path, workspace: &Path) {
        match real.strip_prefix(workspace) {
            Err(_) => self.note(Gate::OutsidePaths),
            Ok(inside)
                if inside
                    .iter()
                    .any(|name| name.as_encoded_bytes().starts_with(b".")) =>
            {
                self.note(Gate::HiddenPaths);
            }
            Ok(_) => {}
        }
    }
}

fn is_shell(program: &str) -> bool {
    matches!(
        &*crate::os::FAMILY.program_name(program),
        "sh" | "bash" | "dash" | "zsh"
    )
}

pub fn is_rejection(finding: &Finding) -> bool {
    matches!(finding.source, Source::Setting(key) if key.starts_with(REJECT_TABLE))
}
