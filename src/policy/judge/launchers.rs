//! Programs that start another: finds the command inside, and has it judged.

use super::call::{Insight, KnownCall, ProgramCall};
use super::redirects::Stdin;
use super::value::{LONGEST_GUESS, UNKNOWN_WORD, Value};
use super::{Judge, built_in};
use crate::catalog::{self, Inner, Launch, Role};
use crate::policy::{Argument, Decision};

/// Judging a word costs this much, besides its text.
const WORD_BYTES: usize = 16;

impl Judge<'_> {
    pub(super) fn look_inside(&mut self, named: &KnownCall<'_>) -> Insight {
        let mut insight = Insight::default();
        let looks_through = self.policy.settings.allows_through_launchers;
        let outer = self.is_covered;
        self.is_covered |= !looks_through;
        let was_elsewhere = self.may_run_elsewhere;
        self.may_run_elsewhere |= named.program.hazard.is_some()
            || !matches!(
                named.program.role,
                Role::Launcher(_) | Role::Env | Role::Shell | Role::Eval
            );
        match named.program.role {
            Role::Launcher(_) => insight.is_transparent = self.launcher(named),
            Role::Env => insight.is_transparent = self.env(named),
            Role::Xargs => insight.is_transparent = self.xargs(named),
            Role::Find => self.find(named),
            Role::Fd => self.fd(named),
            Role::Git => self.git_commands(named),
            _ => insight = self.look_for_scripts(named),
        }
        self.carried_commands(named);
        self.is_covered = outer;
        self.may_run_elsewhere = was_elsewhere;
        insight.is_transparent &= looks_through;
        insight
    }

    /// With nothing of the user's to slip past, data is taken for the data that it seems to be.
    pub(super) fn trusts_data(&self) -> bool {
        self.policy.rules.is_empty()
            && self.policy.settings.blocked_commands.is_empty()
            && self.default_action() == Decision::Allow
    }

    /// Returns true if there was a command.
    fn launch(&mut self, values: &[Value], part: &str) -> bool {
        // Each launcher of a chain reads, and may copy, all the words after it.
        let bytes = values
            .iter()
            .map(|value| value.likely().unwrap_or(value.start()).len() + WORD_BYTES)
            .sum();
        let Some(left) = self.bytes_left.checked_sub(bytes) else {
            self.flag(&built_in::UNSEEN_SCRIPT, part);
            return true;
        };
        self.bytes_left = left;
        self.nested(part, |judge| {
            judge.call(ProgramCall {
                values,
                part,
                is_launched: true,
            })
        });
        !values.is_empty()
    }

    pub(super) fn runner(&mut self, values: &[Value], part: &str) {
        self.in_subshell(|judge| judge.covered(|judge| _ = judge.launch(values, part)));
    }

    fn launcher(&mut self, named: &KnownCall<'_>) -> bool {
        let launch = Launch::read(named.program, named.arguments);
        let (options, own, mut command) = (&launch.options, launch.operands, launch.command);
        if named.name == "command" && options.has(&["-v", "-V"]) {
            return false;
        }
        let may_shift = options.is_uncertain || own.iter().any(|operand| !operand.is_one_word);
        // An empty operand leaves its place to the next word.
        let vanishes = own.iter().any(|operand| operand.likely() == Some(""));
        if may_shift && (vanishes || !self.trusts_data()) {
            self.unseen(&built_in::UNKNOWN_PROGRAM, named.part);
        }
        if let Some(script) = launch.script() {
            return self.script_argument(script, named.part);
        }
        if named.program.hazard.is_some() {
            command = self.take_assignments(command, named.part);
            if options.has(&["-s", "-i", "--shell", "--login"]) && command.is_empty() {
                return self.launch(&[Value::known("sh")], named.part);
            }
        }
        options
            .values(&["--output"])
            .chain(options.values(&["-o"]).filter(|_| named.name == "time"))
            .for_each(|file| self.write_target(file, named.part));
        self.launch(command, named.part) || named.name == "exec"
    }

    fn take_assignments<'v>(&mut self, mut values: &'v [Value], part: &str) -> &'v [Value] {
        while let Some((first, rest)) = values.split_first() {
            let start = first
                .likely()
                .filter(|_| first.is_one_word && first.start().is_empty());
            let Some((name, _)) = start.unwrap_or(first.start()).split_once('=') else {
                break;
            };
            // If `X=$(cmd)` splits, its second word is the program.
            if !first.is_one_word && !self.trusts_data() {
                self.unseen(&built_in::UNKNOWN_PROGRAM, part);
            }
            self.assign_value(name, &first.after(name.len() + 1), part);
            values = rest;
        }
        values
    }

    fn env(&mut self, named: &KnownCall<'_>) -> bool {
        let Launch {
            options,
            command: rest,
            ..
        } = Launch::read(named.program, named.arguments);
        if options.is_uncertain {
            self.unseen(&built_in::UNKNOWN_PROGRAM, named.part);
        }
        if let Some(words) = options.values(&["-S", "--split-string"]).next() {
            let Some(words) = words
                .text()
                .filter(|words| !words.contains(['\\', '$', '"', '\'', '#']))
            else {
                self.unseen(&built_in::UNKNOWN_PROGRAM, named.part);
                return true;
            };
            let words = ["env"]
                .into_iter()
                .chain(words.split_whitespace())
                .map(Value::known);
            return self.launch(
                &words.chain(rest.iter().cloned()).collect::<Vec<_>>(),
                named.part,
            );
        }
        let command = self.take_assignments(rest, named.part);
        self.in_subshell(|judge| {
            if let Some(directory) = options.values(&["-C", "--chdir"]).last() {
                judge.directories = judge.destinations(directory);
                judge.is_tampered |= !judge.directories.are_within(judge.proposal.workspace);
            }
            judge.launch(command, named.part);
        });
        !command.is_empty()
    }

    fn xargs(&mut self, named: &KnownCall<'_>) -> bool {
        let options = Launch::read(named.program, named.arguments).options;
        if options.is_uncertain && !self.trusts_data() {
            self.unseen(&built_in::UNKNOWN_PROGRAM, named.part);
        }
        let given = options
            .values(&["-I", "-i", "--replace"])
            .last()
            .map(|placeholder| placeholder.text().unwrap_or_default());
        let placeholder = given.or(options.has(&["-i", "--replace"]).then_some("{}"));
        let mut command = match placeholder {
            _ if options.rest.is_empty() => vec![Value::known("echo")],
            Some(placeholder) => self.substitute(options.rest, placeholder),
            None => options.rest.to_vec(),
        };
        command.extend(placeholder.is_none().then(Value::anything));
        let program = command.first().and_then(Value::program);
        if program.is_some_and(|name| catalog::find(name).role == Role::Remove)
            && placeholder.is_none_or(|it| options.rest.iter().any(|word| word.text() == Some(it)))
            && let Some(paths) = &self.piped_paths
        {
            command.push(Value::guessed_words(paths));
        }
        let keeps_input = options.has(&["-a", "--arg-file"]);
        let outer = (!keeps_input).then(|| std::mem::replace(&mut self.stdin, Stdin::Nothing));
        self.in_subshell(|judge| _ = judge.launch(&command, named.part));
        if let Some(outer) = outer {
            self.stdin = outer;
        }
        true
    }

    fn find(&mut self, named: &KnownCall<'_>) {
        for (words, takes_many) in catalog::find_commands(named.arguments) {
            let mut command = self.substitute(words, "{}");
            if let Some(last) = command.last_mut().filter(|_| takes_many) {
                *last = Value::anything();
            }
            self.in_subshell(|judge| _ = judge.launch(&command, named.part));
        }
    }

    fn fd(&mut self, named: &KnownCall<'_>) {
        for words in catalog::fd_commands(named.arguments) {
            let mut command = words.to_vec();
            for placeholder in ["{}", "{/}", "{//}", "{.}", "{/.}"] {
                command = self.substitute(&command, placeholder);
            }
            command.push(Value::anything());
            self.in_subshell(|judge| _ = judge.launch(&command, named.part));
        }
    }

    /// A rule for git vouches for nothing that it is told to run, and unknown text always asks.
    fn git_commands(&mut self, named: &KnownCall<'_>) {
        for inner in catalog::listed_inner(named.program, named.arguments) {
            match inner {
                Inner::Command(words) => _ = self.launch(&words, named.part),
                Inner::Script(words) | Inner::Helper(words) => {
                    _ = self.joined_script(&words, named.part, false)
                }
            }
        }
    }

    /// Returns the arguments, with each that holds `placeholder` made unknown.
    fn substitute(&self, values: &[Value], placeholder: &str) -> Vec<Value> {
        let replace = |value: &Value| {
            let Some(script) = value.script().filter(|text| text.contains(placeholder)) else {
                return value.clone();
            };
            let text = value.text().unwrap_or_default();
            let mut value = Value::of(Argument::Unknown {
                prefix: text.split(placeholder).next().unwrap_or_default().into(),
                suffix: text.rsplit(placeholder).next().unwrap_or_default().into(),
            });
            if self.trusts_data() && !placeholder.is_empty() && script.len() <= LONGEST_GUESS {
                value.template = Some(script.replace(placeholder, UNKNOWN_WORD));
            }
            value
        };
        values.iter().map(replace).collect()
    }
}
