//! One program with its arguments: what it is, what it runs in turn, and the ruling on it.

use super::built_in::{self, BuiltIn};
use super::options::Options;
use super::value::Value;
use super::{Judge, hazards};
use crate::catalog::{self, GitKey, Names, Program, Role};

/// These global options name the directory to work in.
#[rustfmt::skip]
const DIRECTORY_OPTIONS: Names = &[
    "-C", "--git-dir", "--work-tree", "--directory", "--project", "--prefix", "--cwd", "--dir",
    "--manifest-path",
];
/// These global options can make a program run anything.
#[rustfmt::skip]
const CONFIGURING_OPTIONS: Names = &[
    "--config", "--config-env", "--config-file", "--userconfig", "--exec-path", "--file", "-f",
];

#[derive(Clone, Copy)]
pub struct ProgramCall<'a> {
    /// The program comes first, then its arguments.
    pub values: &'a [Value],
    pub part: &'a str,
    /// Another program starts this one, so it is no shell function.
    pub is_launched: bool,
}

/// A `KnownCall` is a call whose program is known.
pub struct KnownCall<'a> {
    pub name: &'a str,
    /// This is the name as the command spells it, with any directory.
    pub word: &'a str,
    pub program: &'static Program,
    pub arguments: &'a [Value],
    /// These are the arguments from the subcommand on, without global options.
    pub plain: &'a [Value],
    pub part: &'a str,
}

impl KnownCall<'_> {
    pub fn subcommand(&self) -> &str {
        self.plain
            .first()
            .and_then(Value::likely)
            .unwrap_or_default()
    }

    pub fn after_subcommand(&self) -> &[Value] {
        self.plain.get(1..).unwrap_or_default()
    }
}

/// An `Insight` is what looking into a call showed.
#[derive(Default)]
pub struct Insight {
    /// The call does nothing but run what was judged in its place.
    pub is_transparent: bool,
    pub built_in: Option<&'static BuiltIn>,
    /// The call's global options could change what its subcommand does.
    pub has_doubtful_options: bool,
    /// The call is plainly read-only. This is worked out only where it decides.
    pub only_reads: bool,
}

impl Judge<'_> {
    pub(super) fn call(&mut self, call: ProgramCall<'_>) {
        let Some((first, arguments)) = call.values.split_first() else {
            return;
        };
        let Some(spelled) = first.program() else {
            return self.unseen(&built_in::UNKNOWN_PROGRAM, call.part);
        };
        let name = &*self.policy.settings.family.program_name(spelled);
        if let Some((program, subcommand)) = catalog::undashed(name) {
            let words = [program, subcommand].map(Value::known).into_iter();
            let values: Vec<Value> = words.chain(arguments.iter().cloned()).collect();
            self.runner(&values, call.part);
        }
        let program = catalog::find(name);
        let has_subcommands = matches!(program.role, Role::Subcommands | Role::Git | Role::Oarlock);
        let has_toolchain = program.takes_toolchain
            && arguments
                .first()
                .is_some_and(|first| first.start().starts_with('+'));
        let global = has_subcommands
            .then(|| Options::leading(&arguments[usize::from(has_toolchain)..], program.valued));
        let named = KnownCall {
            name,
            word: spelled,
            program,
            arguments,
            plain: global.as_ref().map_or(arguments, |options| options.rest),
            part: call.part,
        };

        let was_tampered = self.is_tampered;
        let has_doubtful_options = global
            .as_ref()
            .is_some_and(|options| self.check_global_options(&named, options));
        let mut insight = self.look_inside(&named);
        self.note_effects(first, &named, &insight);
        self.is_tampered =
            was_tampered || (self.is_tampered && matches!(program.role, Role::Eval | Role::Alias));
        insight.has_doubtful_options = has_doubtful_options;
        insight.is_transparent |= !call.is_launched
            && first.text().and_then(|name| self.functions.get(name)) == Some(&true);
        let hazard = hazards::find(self, &named);
        insight.built_in = insight
            .built_in
            .into_iter()
            .chain(hazard)
            .max_by_key(|rule| rule.decision);
        insight.only_reads = self.is_unguarded() && self.only_reads(first, &named);
        self.survey_call(first, &named);
        self.rule_on(&named, &insight, was_tampered);

        match program.role {
            // `CD` is never the shell's own, even where it finds a program.
            Role::ChangeDirectory if spelled.ends_with(name) => {
                self.change_directory(name, arguments)
            }
            Role::Downloader => self.downloads += 1,
            _ => {}
        }
    }

    /// A shell that the catalog does not read as one could be any program, so it is ruled on as
    /// `SHELL -c TEXT`. Only one from the workspace also needs to be allowed.
    pub(super) fn rule_on_foreign_shell(&mut self, text: &str) {
        let shell = self.proposal.shell;
        let name = &*self
            .policy
            .settings
            .family
            .program_name(super::base_name(shell));
        let arguments = &["-c", text].map(Value::known);
        let named = KnownCall {
            name,
            word: name,
            program: catalog::find(name),
            arguments,
            plain: arguments,
            part: &format!("{name} -c {text}"),
        };
        let insight = Insight {
            is_transparent: !shell.starts_with(self.proposal.workspace),
            built_in: hazards::find(self, &named),
            ..Insight::default()
        };
        self.rule_on(&named, &insight, false);
    }

    /// Returns true if an allow rule for the subcommand should not vouch for them.
    fn check_global_options(&mut self, named: &KnownCall<'_>, options: &Options<'_>) -> bool {
        let mut is_doubtful = options.is_uncertain || options.has(CONFIGURING_OPTIONS);
        if !self.policy.rules.is_empty() {
            let is_outside = |directory: &Value| {
                !self
                    .destinations(directory)
                    .are_within(self.proposal.workspace)
            };
            is_doubtful |= options.values(DIRECTORY_OPTIONS).any(is_outside);
        }
        if named.program.role != Role::Git {
            return is_doubtful;
        }
        for setting in options.values(&["-c", "--config-env"]) {
            let key = setting.start().split('=').next().unwrap_or_default();
            let (value, key) = (setting.after(key.len() + 1), key.to_ascii_lowercase());
            let effect = GitKey::of(&key, value.start());
            if key.starts_with("alias.") {
                self.flag(&built_in::UNKNOWN_PROGRAM, named.part);
            } else if effect == GitKey::RunsCode {
                let transport = value.start().starts_with("ext::").then_some("ext::".len());
                self.command_setting(&value.after(transport.unwrap_or(0)));
                // `cat` is harmless as a command, but not as the name of a directory of hooks.
                is_doubtful |= self.is_tampered || key.ends_with("path") || key.ends_with("dir");
            } else {
                is_doubtful |= effect != GitKey::Cosmetic;
            }
        }
        is_doubtful
    }

    /// Flags something that will run and that we cannot read.
    pub(super) fn unseen(&mut self, rule: &BuiltIn, part: &str) {
        self.flag(
            if self.has_download_in_words {
                &built_in::RUN_DOWNLOAD
            } else {
                rule
            },
            part,
        );
    }

    pub(super) fn covered(&mut self, judge: impl FnOnce(&mut Self)) {
        let outer = std::mem::replace(&mut self.is_covered, true);
        judge(self);
        self.is_covered = outer;
    }
}
