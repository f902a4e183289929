//! A command that runs alone. Only such a one can share a remembered grant with nothing else.

use std::path::Path;

use super::shape;
use crate::catalog;
use crate::policy::judge::Judge;
use crate::policy::judge::call::{Insight, KnownCall};
use crate::policy::judge::ruling::suggest;
use crate::policy::judge::value::Value;
use crate::policy::rules::{self, Rule};
use crate::policy::{Argument, Rules, Sandbox};
use crate::syntax::{Form, Link, List, Pipeline, Word};

const OPEN_END: &str = " **";

pub struct LoneCall {
    name: String,
    arguments: Vec<Value>,
    /// The call's arguments name nothing more to run, so a rule need not spell them all out.
    is_self_contained: bool,
}

impl Judge<'_> {
    fn is_in_workspace(&self, path: &Path) -> bool {
        let is_in_worktree =
            |it: Sandbox<'_>| (it.layout.worktrees().iter()).any(|root| path.starts_with(root));
        path.starts_with(self.proposal.workspace)
            || self.proposal.sandbox.is_some_and(is_in_worktree)
    }

    pub(super) fn lone_call(&self, tree: &List) -> Option<LoneCall> {
        let (last, before) = tree.pipelines.split_last()?;
        let enters_workspace = |pipeline: &Pipeline| match words_of(pipeline) {
            Some([name, directory]) if name.literal().as_deref() == Some("cd") => {
                let is_named = |text: &str| !text.starts_with('-');
                directory.literal().is_some_and(|text| is_named(&text))
                    && pipeline.next == Link::And
            }
            _ => false,
        };
        let is_alone = before.len() <= 1
            && before.iter().all(enters_workspace)
            && last.next == Link::Sequence
            && (self.survey.needs.directories.iter())
                .chain([&self.proposal.cwd])
                .all(|directory| self.is_in_workspace(directory))
            && shape::is_literal(tree)
            && self.runs_as_written();
        let (name, words) = words_of(last).filter(|_| is_alone)?.split_first()?;
        let name = name.literal().filter(|name| !name.contains('/'))?;
        let arguments: Vec<Value> = words.iter().map(|word| self.value(word, true)).collect();
        let is_known = arguments.iter().all(|it| it.text().is_some());
        let is_self_contained = match name.as_ref() {
            "git" => !self.survey.is_open_ended,
            _ => is_known && self.survey.calls == tree.pipelines.len(),
        };
        (is_known || is_self_contained).then(|| LoneCall {
            name: name.into_owned(),
            arguments,
            is_self_contained,
        })
    }
}

impl LoneCall {
    pub fn meets(&self, line: &str) -> bool {
        let arguments: Vec<Argument> = (self.arguments.iter())
            .map(|value| value.argument.clone())
            .collect();
        let rules: Rules = Rule::parse(line, String::new()).into_iter().collect();
        (self.is_self_contained || !line.ends_with(OPEN_END))
            && rules.find(&self.name, &arguments).certain.is_some()
    }

    /// Returns the rule to remember the call's grants with.
    pub fn rule(&self) -> Option<String> {
        let has_global_option =
            (self.arguments.first()).is_some_and(|it| it.start().starts_with(['-', '+']));
        let line = if self.is_self_contained && !has_global_option {
            let named = KnownCall {
                name: &self.name,
                word: &self.name,
                program: catalog::find(&self.name),
                arguments: &self.arguments,
                plain: &self.arguments,
                part: "",
            };
            suggest(&named, &Insight::default())
        } else {
            let texts: Option<Vec<&str>> = self.arguments.iter().map(Value::text).collect();
            rules::allow_line(&self.name, &texts?, false)
        };
        line.filter(|line| self.meets(line))
    }
}

fn words_of(pipeline: &Pipeline) -> Option<&[Word]> {
    match &pipeline.commands[..] {
        [only] => match &only.form {
            Form::Simple { words, .. } => Some(words),
            _ => None,
        },
        _ => None,
    }
}
