//! Visits every command of a tree. `text` is always what the tree was parsed from.

use super::arithmetic::POSITIONAL;
use super::call::ProgramCall;
use super::directories::Directories;
use super::options::Options;
use super::redirects::Stdin;
use super::scope::Mark;
use super::value::Value;
use super::{Judge, built_in};
use crate::syntax::{Assignment, Command, Form, Link, List, Pipeline, Span, Word};

pub fn written<'t>(text: &'t str, span: &Span) -> &'t str {
    text.get(span.clone()).unwrap_or(text)
}

impl Judge<'_> {
    pub(super) fn list(&mut self, list: &List, text: &str) {
        // The shell is in these directories if a chain of `&&` and `||` stops early.
        let mut stopped_in = Directories::default();
        let mut is_conditional = false;
        let mut follows_or = false;
        // Assignments since these may not hold once the chain is over.
        let (mut chain_start, mut first_end) = (Mark::default(), Mark::default());
        for pipeline in &list.pipelines {
            let before = self.directories.clone();
            if !is_conditional {
                chain_start = self.scope.mark();
            }
            self.pipeline(pipeline, text);
            if !is_conditional {
                first_end = self.scope.mark();
            }
            match pipeline.next {
                Link::And if !follows_or => {}
                Link::Background => self.scope.doubt_since(chain_start),
                _ => self.scope.doubt_since(first_end),
            }
            follows_or = pipeline.next == Link::Or;
            if let [
                Command {
                    form: Form::Function { name, .. },
                    ..
                },
            ] = &pipeline.commands[..]
            {
                self.functions.insert(
                    name.clone(),
                    self.depth == 1 && !is_conditional && pipeline.next != Link::Background,
                );
            }
            if is_conditional {
                stopped_in.merge(&before);
            }
            let is_chain_end = pipeline.next != Link::And;
            let is_last = list
                .pipelines
                .last()
                .is_some_and(|last| std::ptr::eq(last, pipeline));
            if self.directories != before
                && !is_last
                && !self.directories.known.iter().all(|path| path.is_dir())
            {
                stopped_in.merge(&before);
            }
            if pipeline.next == Link::Background {
                self.directories.merge(&before);
            }
            if is_chain_end {
                self.directories.merge(&std::mem::take(&mut stopped_in));
            }
            is_conditional = matches!(pipeline.next, Link::And | Link::Or);
        }
    }

    fn pipeline(&mut self, pipeline: &Pipeline, text: &str) {
        if let [only] = &pipeline.commands[..] {
            return self.command(only, text);
        }
        let (outer, downloads) = (self.stdin.clone(), self.downloads);
        let outer_paths = self.piped_paths.clone();
        for command in &pipeline.commands {
            let is_last = (pipeline.commands.last()).is_some_and(|it| std::ptr::eq(it, command));
            if is_last && self.dialect.is_zsh() {
                // zsh runs the last stage itself, so a `cd` there lasts.
                let before = self.directories.clone();
                self.perhaps(|judge| judge.command(command, text));
                self.directories.merge(&before);
            } else {
                self.in_subshell(|judge| judge.command(command, text));
            }
            self.piped_paths = self.guess_piped(command);
            self.stdin = Stdin::Pipe {
                is_download: self.downloads > downloads,
                likely: self.likely_output(command),
            };
        }
        (self.stdin, self.piped_paths) = (outer, outer_paths);
    }

    pub(super) fn in_subshell(&mut self, judge: impl FnOnce(&mut Self)) {
        let outer = self.directories.clone();
        self.perhaps(judge);
        self.directories = outer;
    }

    /// Judges something whose assignments cannot be relied on afterwards.
    fn perhaps(&mut self, judge: impl FnOnce(&mut Self)) {
        let mark = self.scope.mark();
        judge(self);
        self.scope.doubt_since(mark);
    }

    /// Judges a list that may not run.
    pub(super) fn branch(&mut self, list: &List, text: &str) {
        let before = self.directories.clone();
        self.perhaps(|judge| judge.nested(text, |judge| judge.list(list, text)));
        self.directories.merge(&before);
    }

    pub(super) fn command(&mut self, command: &Command, text: &str) {
        let part = written(text, &command.span);
        if self.dialect.misreads_command(command, text) {
            self.flag(&built_in::OTHER_DIALECT, part);
        }
        let downloads = self.downloads;
        if let Form::Simple { assignments, words } = &command.form {
            assignments
                .iter()
                .for_each(|assignment| self.word(&assignment.value, text));
            words.iter().for_each(|word| self.word(word, text));
        }
        let has_download = self.downloads > downloads;
        let outer = self
            .redirects(&command.redirects, text)
            .map(|stdin| std::mem::replace(&mut self.stdin, stdin));
        let mark = self.scope.mark();
        match &command.form {
            Form::Simple { assignments, words } => {
                self.simple(assignments, words, text, part, has_download)
            }
            form => self.compound(form, text, part),
        }
        // A redirect that fails skips the command.
        if !command.redirects.is_empty() {
            self.scope.doubt_since(mark);
        }
        let is_exec = matches!(&command.form, Form::Simple { words, .. } if words.iter().all(|word| word.literal().is_some_and(|text| matches!(&*text, "exec" | "command" | "builtin" | "--"))) && !words.is_empty());
        if let Some(outer) = outer.filter(|_| !is_exec) {
            self.stdin = outer;
        }
    }

    pub(super) fn fed_by_pipe(&mut self, judge: impl FnOnce(&mut Self)) {
        let outer = std::mem::replace(
            &mut self.stdin,
            Stdin::Pipe {
                is_download: self.downloads > 0,
                likely: None,
            },
        );
        let before = self.directories.clone();
        self.perhaps(judge);
        self.directories.merge(&before);
        self.stdin = outer;
    }

    fn simple(
        &mut self,
        assignments: &[Assignment],
        words: &[Word],
        text: &str,
        part: &str,
        has_download: bool,
    ) {
        let calls: Vec<Vec<Value>> = match self.command_readings(words) {
            Some(readings) => readings.iter().map(|it| self.values(it)).collect(),
            None => vec![self.values(words)],
        };
        let (was_tampered, mark) = (self.is_tampered, self.scope.mark());
        for assignment in assignments {
            if let Some(subscript) = &assignment.subscript {
                self.subscript(&assignment.name, subscript, text);
            }
            self.assign_word(&assignment.name, &assignment.value, part);
            if assignment.appends || assignment.subscript.is_some() {
                self.assign(&assignment.name, &Value::anything(), part);
            }
        }
        if words.is_empty() {
            return;
        }
        let outer = has_download.then(|| std::mem::replace(&mut self.has_download_in_words, true));
        let is_tampered_here = self.is_tampered && !was_tampered;
        match &calls[..] {
            [only] => self.written_call(only, words, part),
            several => self.one_of(several, words, part),
        }
        self.has_download_in_words = outer.unwrap_or(self.has_download_in_words);
        // Where the words come to nothing, the assignments last.
        self.is_tampered &= !is_tampered_here || calls.iter().any(Vec::is_empty);
        self.scope.doubt_since(mark);
        self.builtin_with_variables(words, part);
    }

    fn values(&mut self, words: &[Word]) -> Vec<Value> {
        let mut values = Vec::with_capacity(words.len());
        words.iter().for_each(|word| self.expand(word, &mut values));
        if let Some(program) = words.first().and_then(|word| self.assigned_program(word)) {
            values[0] = program;
        }
        values
    }

    /// Judges the readings of one command, any of which may be the one that runs.
    fn one_of(&mut self, calls: &[Vec<Value>], words: &[Word], part: &str) {
        let (start, known) = (self.directories.clone(), self.findings.len());
        let mut ends = Directories::default();
        for values in calls {
            self.perhaps(|judge| judge.written_call(values, words, part));
            ends.merge(&std::mem::replace(&mut self.directories, start.clone()));
        }
        self.directories = ends;
        for finding in self.findings.split_off(known) {
            match self.findings[known..].contains(&finding) {
                true => self.counts[finding.decision as usize] -= 1,
                false => self.findings.push(finding),
            }
        }
    }

    fn written_call(&mut self, values: &[Value], words: &[Word], part: &str) {
        let Some(name) = values.first() else {
            return;
        };
        if name
            .text()
            .is_some_and(|name| name == "set" || self.functions.contains_key(name))
        {
            // A variable may hold both the name and its arguments.
            words[usize::from(words[0].literal().is_some())..]
                .iter()
                .for_each(|word| self.scope.flows.assign_word(POSITIONAL, word));
        }
        self.scope.has_arguments |=
            name.text() == Some("set") && !Options::leading(&values[1..], &["-o"]).rest.is_empty();
        self.call(ProgramCall {
            values,
            part,
            is_launched: false,
        });
    }
}
