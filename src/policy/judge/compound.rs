//! Groups, branches, loops, functions and `[[ … ]]`.

use super::value::Value;
use super::{Judge, built_in};
use crate::syntax::{Command, Form, Link, Pipeline, Word};

const MOST_LOOP_WORDS: usize = 32;

impl Judge<'_> {
    pub(super) fn compound(&mut self, form: &Form, text: &str, part: &str) {
        match form {
            Form::Simple { .. } => {}
            Form::Subshell(list) => self.in_subshell(|judge| judge.branch(list, text)),
            Form::Group(list) => self.nested(part, |judge| judge.list(list, text)),
            Form::If {
                branches,
                otherwise,
            } => {
                let lists = branches
                    .iter()
                    .flat_map(|(condition, body)| [condition, body]);
                lists
                    .chain(otherwise)
                    .for_each(|list| self.branch(list, text));
            }
            Form::While { condition, body } => self.repeated(|judge| {
                judge.branch(condition, text);
                judge.branch(body, text);
            }),
            Form::For { name, words, body } => {
                let mark = self.scope.mark();
                self.loop_variable(name, words.as_deref(), text, part);
                self.repeated(|judge| judge.branch(body, text));
                self.scope.doubt_since(mark);
            }
            Form::ArithmeticFor { header, body } => {
                self.arithmetic(header, text);
                self.repeated(|judge| judge.branch(body, text));
            }
            Form::Case { subject, arms } => {
                self.word(subject, text);
                for (patterns, body) in arms {
                    patterns.iter().for_each(|pattern| self.word(pattern, text));
                    self.branch(body, text);
                }
            }
            Form::Function { name, body } => self.function(name, body, text, part),
            Form::Coprocess(command) => {
                // It sets a variable whose name the tree leaves out.
                self.scope.spelled.distrust_all();
                self.fed_by_pipe(|judge| judge.command(command, text))
            }
            Form::Test(words) => self.test(words, text, part),
            Form::Arithmetic(word) => self.arithmetic(word, text),
        }
    }

    fn repeated(&mut self, judge: impl FnOnce(&mut Self)) {
        self.repeats += 1;
        judge(self);
        self.repeats -= 1;
        if self.repeats == 0 {
            self.scope.spelled.leave_loops();
        }
    }

    /// Judges text that may run at any later time.
    pub(super) fn deferred(&mut self, judge: impl FnOnce(&mut Self)) {
        self.scope.spelled.deferred += 1;
        self.repeated(judge);
        self.scope.spelled.deferred -= 1;
    }

    fn function(&mut self, name: &str, body: &Command, text: &str, part: &str) {
        if forks_itself(name, body) {
            self.flag(&built_in::FORK_BOMB, part);
        }
        self.functions.entry(name.to_owned()).or_insert(false);
        // A function's caller decides what it reads.
        self.deferred(|judge| judge.fed_by_pipe(|judge| judge.command(body, text)));
    }

    fn loop_variable(&mut self, name: &str, words: Option<&[Word]>, text: &str, part: &str) {
        if words.is_none() {
            self.scope.flows.assign_text(name, None);
        }
        for word in words.unwrap_or_default() {
            self.word(word, text);
            self.scope.flows.assign_word(name, word);
            if self.value(word, true).has_glob {
                self.scope.flows.assign_text(name, None);
            }
        }
        // Of the variable's values, this is the one to raise an alarm on.
        let values = words
            .unwrap_or_default()
            .iter()
            .take(MOST_LOOP_WORDS)
            .map(|word| self.value(word, true));
        let precious = values
            .filter(|value| value.text().is_some())
            .find(|value| self.loss(value).is_some());
        let guess = precious.and_then(|value| value.text().map(str::to_owned));
        // `select` can also leave its variable empty.
        let listed = words.filter(|_| part.starts_with("for"));
        let choices = listed.and_then(|words| self.loop_choices(words));
        self.assign(name, &Value::guessed(guess), part);
        self.scope.spelled.spell(name, choices);
        let is_plain = |word: &Word| {
            word.literal()
                .is_some_and(|text| !text.is_empty() && super::scope::is_plain(&text))
        };
        if words.is_some_and(|words| words.iter().all(is_plain)) {
            self.scope.set_plain_word(name);
        }
    }

    fn test(&mut self, words: &[Word], text: &str, part: &str) {
        for (index, word) in words.iter().enumerate() {
            self.parts(word, text);
            let (before, after) = (
                index.checked_sub(1).and_then(|at| words.get(at)),
                words.get(index + 1),
            );
            match word.literal().as_deref() {
                Some("-v") => after
                    .into_iter()
                    .for_each(|name| self.evaluate_name(name, part)),
                Some("-eq" | "-ne" | "-lt" | "-le" | "-gt" | "-ge") => {
                    before
                        .into_iter()
                        .chain(after)
                        .for_each(|side| self.evaluate_word(side, part));
                }
                _ => {}
            }
        }
    }
}

/// Tells whether a function calls itself twice over, in a pipeline or in the background.
fn forks_itself(name: &str, body: &Command) -> bool {
    let (Form::Group(list) | Form::Subshell(list)) = &body.form else {
        return false;
    };
    let is_own_call = |command: &&Command| match &command.form {
        Form::Simple { words, .. } => {
            words.first().and_then(Word::literal).as_deref() == Some(name)
        }
        _ => false,
    };
    let calls = |pipeline: &Pipeline| pipeline.commands.iter().filter(is_own_call).count();
    let forks = |pipeline: &Pipeline| {
        calls(pipeline) > 1 || (calls(pipeline) == 1 && pipeline.next == Link::Background)
    };
    list.pipelines.iter().any(forks) && list.pipelines.iter().map(calls).sum::<usize>() > 1
}
