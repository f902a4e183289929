//! Visits every command of a tree.

use super::{Command, Form, List, Part, Pipeline, Word};

type Visit<'v> = dyn FnMut(&Pipeline, &Command) + 'v;

impl List {
    /// Visits each command before those inside it, in substitutions and functions too.
    pub fn for_each_command(&self, visit: &mut dyn FnMut(&Command)) {
        self.for_each_stage(&mut |_, command| visit(command));
    }

    /// Does the same, and also gives the pipeline that each command is a stage of.
    pub fn for_each_stage(&self, visit: &mut Visit<'_>) {
        for pipeline in &self.pipelines {
            for command in &pipeline.commands {
                visit(pipeline, command);
                in_command(command, visit);
            }
        }
    }
}

fn in_command(command: &Command, visit: &mut Visit<'_>) {
    match &command.form {
        Form::Simple { assignments, words } => {
            in_words(assignments.iter().map(|it| &it.value).chain(words), visit);
        }
        Form::Subshell(body) | Form::Group(body) => body.for_each_stage(visit),
        Form::If {
            branches,
            otherwise,
        } => {
            let lists = branches.iter().flat_map(|(test, body)| [test, body]);
            lists
                .chain(otherwise)
                .for_each(|list| list.for_each_stage(visit));
        }
        Form::While { condition, body } => {
            condition.for_each_stage(visit);
            body.for_each_stage(visit);
        }
        Form::For { words, body, .. } => {
            in_words(words.iter().flatten(), visit);
            body.for_each_stage(visit);
        }
        Form::ArithmeticFor { header, body } => {
            in_word(header, visit);
            body.for_each_stage(visit);
        }
        Form::Case { subject, arms } => {
            in_word(subject, visit);
            for (patterns, body) in arms {
                in_words(patterns, visit);
                body.for_each_stage(visit);
            }
        }
        Form::Function { body, .. } | Form::Coprocess(body) => in_command(body, visit),
        Form::Test(words) => in_words(words, visit),
        Form::Arithmetic(word) => in_word(word, visit),
    }
    in_words(command.redirects.iter().map(|it| &it.target), visit);
}

fn in_words<'w>(words: impl IntoIterator<Item = &'w Word>, visit: &mut Visit<'_>) {
    words.into_iter().for_each(|word| in_word(word, visit));
}

fn in_word(word: &Word, visit: &mut Visit<'_>) {
    for part in &word.parts {
        match part {
            Part::Command { list, .. } | Part::Process { list, .. } => list.for_each_stage(visit),
            Part::Parameter { parameter, .. } => {
                let operand = parameter.operation.iter().map(|(_, operand)| operand);
                in_words(parameter.subscript.iter().chain(operand), visit);
            }
            Part::Arithmetic(word) => in_word(word, visit),
            Part::Array(words) => in_words(words, visit),
            Part::Text { .. } | Part::Bytes => {}
        }
    }
}
