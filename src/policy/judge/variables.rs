//! Variables: what the command assigns, what it names, and which of them change what runs.

use std::path::Path;

use super::redirects::is_stream;
use super::scope::{Guess, is_plain};
use super::spelled::Choice;
use super::value::{LONGEST_GUESS, Value};
use super::{Judge, built_in};
use crate::catalog::Names;
use crate::policy::{Sharing, Source};
use crate::syntax::{Part, Word};

/// These change which code a program's name stands for.
#[rustfmt::skip]
const LOADERS: Names = &[
    "PATH", "CDPATH", "IFS", "HOME", "ENV", "BASH_ENV", "SHELLOPTS", "BASHOPTS", "ZDOTDIR",
    "XDG_CONFIG_HOME", "GCONV_PATH", "NODE_OPTIONS", "PYTHONHOME", "PYTHONSTARTUP", "PERL5OPT",
    "RUBYOPT", "JAVA_TOOL_OPTIONS", "GIT_EXEC_PATH", "GIT_DIR", "GIT_WORK_TREE", "GIT_TEMPLATE_DIR",
    "RIPGREP_CONFIG_PATH",
];
const LOADER_PREFIXES: [&str; 3] = ["LD_", "DYLD_", "GIT_CONFIG"];
/// Other programs run these as commands.
#[rustfmt::skip]
const COMMANDS: Names = &[
    "PAGER", "GIT_PAGER", "MANPAGER", "GH_PAGER", "SYSTEMD_PAGER", "EDITOR", "VISUAL", "GIT_EDITOR",
    "GIT_SEQUENCE_EDITOR", "GIT_SSH", "GIT_SSH_COMMAND", "GIT_ASKPASS", "SSH_ASKPASS",
    "SUDO_ASKPASS", "GIT_EXTERNAL_DIFF", "GIT_PROXY_COMMAND", "BROWSER", "PROMPT_COMMAND",
    "RUSTC_WRAPPER", "LESSOPEN", "NULLCMD", "READNULLCMD",
];
/// The shell expands these again, substitutions included.
const EXPANDED_AGAIN: Names = &["PS0", "PS1", "PS2", "PS4", "ENV", "BASH_ENV"];
/// The shell sets these itself, whatever our own environment says.
#[rustfmt::skip]
const SET_BY_SHELL: Names = &[
    "_", "OLDPWD", "SHLVL", "RANDOM", "SRANDOM", "SECONDS", "LINENO", "PPID", "UID", "EUID",
    "REPLY", "OPTARG", "OPTIND", "IFS", "PS0", "PS1", "PS2", "PS4", "ENV", "SHELLOPTS", "HOSTNAME",
    "OSTYPE", "EPOCHSECONDS", "PIPESTATUS", "FUNCNAME", "MAPFILE", "OARLOCK_JOB",
    "OARLOCK_SANDBOX",
];
/// The shell evaluates what is assigned to these as arithmetic.
const INTEGERS: Names = &["RANDOM", "SRANDOM", "OPTIND", "HISTCMD", "SECONDS"];
/// These are zsh's tables of what a name runs.
const ZSH_TABLES: Names = &["functions", "commands", "aliases", "galiases", "saliases"];

impl Judge<'_> {
    pub(super) fn home(&self) -> Option<&Path> {
        self.proposal
            .variables
            .get("HOME")
            .map(|(home, _)| Path::new(home))
    }

    pub(super) fn guess(&self, name: &str) -> Guess {
        let is_sure = self.repeats == 0 && !self.scope.is_assigned("IFS");
        if let Some(guess) = self.scope.get(name) {
            return Guess {
                is_sure: is_sure && guess.is_sure,
                ..guess
            };
        }
        if ["1", "2", "3", "4", "5", "6", "7", "8", "9"].contains(&name)
            && self.repeats == 0
            && !self.scope.has_arguments
        {
            return Guess {
                text: Some(String::new()),
                is_unset: true,
                ..Guess::default()
            };
        }
        let is_special = !name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
            || is_set_by_shell(name);
        let given = self.proposal.variables.get(name);
        let given = given.filter(|&(_, sharing)| {
            sharing != Sharing::Withheld || self.policy.settings.passes_named_variables
        });
        let mut is_plain_word = [
            "$", "!", "?", "#", "RANDOM", "PPID", "UID", "EUID", "BASHPID",
        ]
        .contains(&name);
        let (text, is_unset) = match given {
            _ if name == "PWD" => (self.directories.only(), false),
            _ if is_special => (None, false),
            // A guess can end up in a finding.
            Some((value, Sharing::Credential)) => {
                is_plain_word = !value.is_empty() && is_plain(value);
                (None, false)
            }
            // The shell gets bytes that are not UTF-8, which this text only stands for.
            Some((value, _)) if value.contains(char::REPLACEMENT_CHARACTER) => (None, false),
            Some((value, _)) => (Some(value), value.is_empty()),
            None => (Some(""), true),
        };
        Guess {
            text: text.map(str::to_owned),
            is_unset,
            is_sure,
            is_plain_word,
        }
    }

    pub(super) fn take_call_variables(&mut self) {
        for (name, value) in self.proposal.kept {
            self.take_call_variable(name, value.clone());
        }
        for (name, value) in &self.proposal.env {
            let value = self.expand_braced_names(value);
            self.take_call_variable(name, value);
        }
    }

    fn take_call_variable(&mut self, name: &str, value: String) {
        let seen = match self.holds_credential(&value) {
            true => Value::guessed(None),
            false => Value::known(&value),
        };
        self.assign_value(name, &seen, &format!("env {name}"));
        let text = seen.text().filter(|text| text.len() <= LONGEST_GUESS);
        let choices = text.map(|text| vec![Choice::Text(text.to_owned())]);
        self.scope.spelled.spell(name, choices);
        self.scope.flows.note_text(&value);
        self.scope.given.insert(name.to_owned(), value);
    }

    fn holds_credential(&self, text: &str) -> bool {
        self.scope.passed_on.keys().any(|name| {
            matches!(self.proposal.variables.get(name), Some((secret, Sharing::Credential)) if !secret.is_empty() && text.contains(secret))
        })
    }

    /// Replaces each `${NAME}`. One that is unset, or stays withheld, gives nothing.
    fn expand_braced_names(&mut self, value: &str) -> String {
        let is_name = |text: &str| {
            !text.is_empty()
                && text
                    .bytes()
                    .all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
        };
        let mut pieces = value.split("${");
        let mut expanded = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            let Some((name, rest)) = piece.split_once('}').filter(|(name, _)| is_name(name)) else {
                expanded.extend(["${", piece]);
                continue;
            };
            self.name_variable(name);
            let scope = &self.scope;
            let own = scope
                .given
                .get(name)
                .or(scope.passed_on.get(name))
                .map(String::as_str);
            let passed = self
                .proposal
                .variables
                .get(name)
                .filter(|&(_, sharing)| sharing == Sharing::Passed);
            expanded.extend([
                own.or(passed.map(|(value, _)| value)).unwrap_or_default(),
                rest,
            ]);
            if expanded.len() > super::MAX_COMMAND_BYTES {
                self.flag(&built_in::TOO_LONG, value);
                return String::new();
            }
        }
        expanded
    }

    /// Notes that the command reads this variable.
    pub(super) fn name_variable(&mut self, name: &str) {
        if self.scope.is_assigned(name)
            || self.scope.passed_on.contains_key(name)
            || name == "PWD"
            || is_set_by_shell(name)
        {
            return;
        }
        match self.proposal.variables.get(name) {
            Some((value, Sharing::Credential)) => {
                let rule = &built_in::CREDENTIAL;
                let reason = format!(
                    "{}. To pass it without asking, add it to `environment.pass`",
                    rule.meaning
                );
                self.add(
                    rule.decision,
                    &format!("${name}"),
                    reason,
                    Source::BuiltIn(rule.name),
                );
                self.scope.passed_on.insert(name.into(), value.into());
            }
            Some((value, Sharing::Withheld)) if self.policy.settings.passes_named_variables => {
                self.scope.passed_on.insert(name.into(), value.into());
            }
            _ => {}
        }
    }

    pub(super) fn assign_word(&mut self, name: &str, word: &Word, part: &str) {
        self.scope.flows.assign_word(name, word);
        let choices = self.assigned_choices(word);
        self.assign(name, &self.value(word, false), part);
        self.scope.spelled.spell(name, choices);
        let is_plain_word = match &word.parts[..] {
            [Part::Command { list, .. }] => super::substitutions::makes_temporary_name(list),
            [Part::Parameter { parameter, .. }] => {
                matches!(&*parameter.name, "$" | "!" | "?")
                    && parameter.prefix.is_none()
                    && parameter.operation.is_none()
            }
            _ => false,
        };
        if is_plain_word {
            self.scope.set_plain_word(name);
        }
    }

    pub(super) fn assign_text(&mut self, name: &str, text: &str, part: &str) {
        self.assign_value(name, &Value::known(text), part);
    }

    pub(super) fn assign_value(&mut self, name: &str, value: &Value, part: &str) {
        self.scope.flows.assign_text(name, value.text());
        self.assign(name, value, part);
    }

    pub(super) fn assign(&mut self, name: &str, value: &Value, part: &str) {
        let is_first = !self.scope.is_assigned(name) && self.proposal.variables.get(name).is_none();
        let guess = Guess {
            text: value
                .likely()
                .filter(|text| text.len() <= LONGEST_GUESS)
                .map(str::to_owned),
            is_unset: value.has_unset || value.text() == Some(""),
            is_sure: is_first && !is_set_by_shell(name) && value.text().is_some(),
            is_plain_word: false,
        };
        self.scope.set(name, guess);
        if INTEGERS.contains(&name) {
            self.evaluate_variable(name, part);
        }

        let name = &*self.policy.settings.family.variable_name(name);
        let may_substitute = || {
            value.text().is_none_or(|text| {
                text.contains("$(")
                    || text.contains("\\0")
                    || text.contains("\\1")
                    || text.contains(['`', '['])
            })
        };
        if ["BASH_FUNC_", "BASH_CMDS", "BASH_ALIASES"]
            .iter()
            .any(|start| name.starts_with(start))
            || (EXPANDED_AGAIN.contains(&name) && name != "ENV" && may_substitute())
            || (name == "BASH_ENV" && is_stream(value))
            || (self.dialect.is_zsh() && ZSH_TABLES.contains(&name))
        {
            self.flag(&built_in::CODE_IN_VARIABLE, part);
        }
        // These name files that even git's reading subcommands write.
        self.effects.only_reads &= !name.starts_with("GIT_TRACE") && name != "GIT_INDEX_FILE";
        if COMMANDS.contains(&name) {
            self.command_setting(value);
        }
        self.is_tampered |= LOADERS.contains(&name)
            || self.is_windows_loader(name)
            || LOADER_PREFIXES
                .iter()
                .any(|prefix| name.starts_with(prefix));
    }

    /// Judges a pager, editor or the like, which some program may run.
    pub(super) fn command_setting(&mut self, value: &Value) {
        if matches!(value.text(), Some("" | "cat" | "true" | ":")) {
            return;
        }
        if let Some(text) = value.text() {
            self.covered(|judge| {
                judge.inner_script(text.trim_start_matches(['|', '!']), judge.dialect, false)
            });
        }
        self.is_tampered = true;
    }
}

pub fn is_set_by_shell(name: &str) -> bool {
    name.starts_with("BASH") || SET_BY_SHELL.contains(&name)
}
