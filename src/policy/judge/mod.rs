//! Judges every part of a command: each simple command, however it is reached, and each redirect.
//!
//! One `Judge` goes through these phases, and each may add findings. The strictest finding wins.
//!
//! | Phase | What it does | Files |
//! |---|---|---|
//! | 1. Limits | Refuses text that is too long, and a shell that is not allowed | `mod` |
//! | 2. Parse | Turns text into a tree, and notes what another shell would read differently | `scripts`, `dialect`, `old_bash`, `windows` |
//! | 3. Walk | Visits every command in order, and tracks directories, variables and input | `walk`, `compound`, `redirects`, `directories`, `scope`, `spelled`, `variables`, `declarations` |
//! | 4. Expand | Turns each word into a `Value`, which is what is certain or likely of it | `readings`, `words`, `expansions`, `substitutions`, `traversal`, `value` |
//! | 5. Look inside | Finds the program's row in the catalog, and sends any command that it runs back to phase 2 or 5 | `call`, `options`, `launchers`, `carried`, `sed`, `scripts` |
//! | 6. Classify | Finds the call's built-in rule, and whether it only reads | `hazards`, `deletion`, `discards`, `irreversible`, `large_files`, `read_only`, `effects`, `listed`, `built_in` |
//! | 7. Rule | Weighs the built-in rule, the user's rules and the default action | `ruling` |
//! | 8. Conclude | Checks arithmetic, turns what the calls need of the sandbox into grants, and applies the gates | `arithmetic`, `needs/` |
//!
//! Phases 3 to 7 run for each command as the walk reaches it.

mod arithmetic;
mod built_in;
mod call;
mod carried;
mod compound;
mod declarations;
mod deletion;
mod dialect;
mod directories;
mod discards;
mod effects;
mod expansions;
mod hazards;
mod irreversible;
mod large_files;
mod launchers;
mod listed;
mod needs;
mod old_bash;
mod options;
mod read_only;
mod readings;
mod redirects;
mod ruling;
mod scope;
mod scripts;
mod sed;
mod spelled;
mod substitutions;
mod traversal;
mod value;
mod variables;
mod walk;
mod windows;
mod words;

use std::cell::Cell;
use std::collections::HashMap;
use std::path::Path;

use built_in::BuiltIn;
pub use built_in::{OPEN_RUNS, OPEN_UNCONFINED, asks_for_grant, built_in_rules};
use call::ProgramCall;
use dialect::Dialect;
use directories::Directories;
use redirects::Stdin;
use scope::Scope;
use spelled::Distrust;
use value::Value;

use super::{
    Action, Decision, Declared, Effects, Finding, Permit, Policy, Proposal, Script, Source, Verdict,
};
use crate::os::{Family, RealPath};
use crate::syntax::{self, List};

const MAX_COMMAND_BYTES: usize = 1 << 20;
/// At most this much text is read in all, scripts within scripts included.
const MAX_JUDGED_BYTES: usize = 4 * MAX_COMMAND_BYTES;
const PART_BYTES: usize = 300;
/// Each decision keeps this many findings. More would change nothing, and nobody would read them.
const MOST_FINDINGS: usize = 200;

struct Judge<'a> {
    policy: &'a Policy,
    proposal: &'a Proposal<'a>,
    findings: Vec<Finding>,
    counts: [usize; 3],
    scope: Scope,
    survey: needs::Survey,
    effects: Effects,
    directories: Directories,
    stdin: Stdin,
    /// These are the paths that the command before this one in a pipeline likely prints.
    piped_paths: Option<String>,
    dialect: Dialect,
    /// This holds each function's name, and whether it is certainly defined from here on.
    functions: HashMap<String, bool>,
    /// This counts how many downloading commands have been met.
    downloads: usize,
    /// The call being judged has a downloading command inside its words.
    has_download_in_words: bool,
    /// This counts how many lists and launchers enclose this point.
    depth: usize,
    /// This counts the enclosing loops and functions, in which later text can run earlier.
    repeats: usize,
    bytes_left: usize,
    /// Something has changed what a program's name stands for, so no allow rule vouches for it.
    is_tampered: bool,
    /// An enclosing command answers for what no rule decides here.
    is_covered: bool,
    /// An enclosing program chooses the directory, as `git submodule foreach` does.
    may_run_elsewhere: bool,
    /// The look for large files may read this many more directory entries.
    entries_left: Cell<usize>,
}

pub fn judge(policy: &Policy, proposal: Proposal<'_>) -> Verdict {
    let mut distrust = Distrust::default();
    loop {
        match judge_without(policy, &proposal, distrust.clone()) {
            Ok(verdict) => return verdict,
            Err(spoiled) if distrust == Distrust::default() => distrust = spoiled,
            // No variable is used in the third round, so none can spoil it.
            Err(_) => distrust.is_total = true,
        }
    }
}

/// Fails with the variables whose spelled-out values were used, and then proved not to hold.
fn judge_without(
    policy: &Policy,
    proposal: &Proposal<'_>,
    distrust: Distrust,
) -> Result<Verdict, Distrust> {
    let family = policy.settings.family;
    let dialect = Dialect::of_call(proposal, family);
    let mut judge = Judge {
        policy,
        proposal,
        findings: Vec::new(),
        counts: [0; 3],
        scope: Scope::without(distrust),
        survey: needs::Survey::default(),
        effects: Effects {
            only_reads: !matches!(dialect, Dialect::Foreign | Dialect::Windows)
                && !proposal.shell.starts_with(proposal.workspace),
            named: Vec::new(),
        },
        directories: Directories::at(&proposal.cwd),
        stdin: Stdin::of(proposal),
        piped_paths: None,
        dialect,
        functions: HashMap::new(),
        downloads: 0,
        has_download_in_words: false,
        depth: 0,
        repeats: 0,
        bytes_left: MAX_JUDGED_BYTES,
        is_tampered: false,
        is_covered: false,
        may_run_elsewhere: false,
        entries_left: Cell::new(large_files::MOST_ENTRIES),
    };
    let is_within_limits = judge.check_limits();
    let tree = if is_within_limits {
        judge.action()
    } else {
        None
    };
    if judge.scope.spelled.spoiled != Distrust::default() {
        return Err(judge.scope.spelled.spoiled);
    }
    let (needs, to_remember) = judge.conclude_needs(tree.as_ref());
    // In a loop, what was tampered with last is in force for the first call too.
    judge.effects.only_reads &= !judge.is_tampered;
    let Judge {
        mut findings,
        effects,
        scope,
        ..
    } = judge;
    if is_within_limits {
        findings.extend(policy.settings.gates.findings(proposal, tree.as_ref()));
    }

    let (argv, script) = match proposal.action {
        Action::Program(words) | Action::Declared(Declared { argv: words, .. }) => {
            (Some(words.clone()), None)
        }
        Action::Script(text) => {
            let script = Script {
                shell: proposal.shell.to_owned(),
                text: text.clone(),
                has_pipeline: tree.as_ref().is_none_or(List::has_pipeline),
                manner: proposal.manner,
            };
            // Git Bash has programs of its own, and rewrites the paths that it passes on.
            let reads_as_bash = dialect.has_words_of_bash() && family != Family::Windows;
            (
                tree.as_ref()
                    .filter(|_| reads_as_bash)
                    .and_then(List::literal_argv),
                Some(script),
            )
        }
    };
    Ok(Verdict {
        findings,
        is_parsed: tree.is_some() || (is_within_limits && script.is_none()),
        to_remember,
        effects,
        permit: Permit {
            argv,
            script,
            cwd: proposal.cwd.clone(),
            needs,
            is_declared: false,
            env: scope.passed_on.into_iter().chain(scope.given).collect(),
        },
    })
}

impl Judge<'_> {
    fn check_limits(&mut self) -> bool {
        let words = match self.proposal.action {
            Action::Script(text) => std::slice::from_ref(text),
            Action::Program(words) | Action::Declared(Declared { argv: words, .. }) => {
                words.as_slice()
            }
        };
        let start = words.first().map_or("", String::as_str);
        if words.iter().map(String::len).sum::<usize>() > MAX_COMMAND_BYTES {
            self.flag(&built_in::TOO_LONG, start);
        } else if words.iter().any(|word| word.contains('\0')) {
            self.flag(&built_in::NUL, start);
        }
        self.findings.is_empty()
    }

    fn action(&mut self) -> Option<List> {
        let proposal = self.proposal;
        self.take_call_variables();
        let tree = match proposal.action {
            Action::Program(words) | Action::Declared(Declared { argv: words, .. }) => {
                let part = &words.join(" ");
                self.check_shell_settings(part, false);
                for word in words {
                    self.check_traversal(word, || word.clone());
                }
                let values: Vec<Value> = words.iter().map(Value::known).collect();
                self.call(ProgramCall {
                    values: &values,
                    part,
                    is_launched: true,
                });
                None
            }
            Action::Script(text) => {
                self.check_shell_settings(text, true);
                if self.dialect == Dialect::Foreign {
                    self.rule_on_foreign_shell(text);
                }
                self.script(text)
            }
        };
        self.check_arithmetic();
        tree
    }

    fn check_shell_settings(&mut self, part: &str, uses_shell: bool) {
        let (settings, shell) = (&self.policy.settings, self.proposal.shell);
        if !settings.shell_enabled {
            self.add(
                Decision::Deny,
                part,
                "the shell is turned off",
                Source::Setting("security.shell_enabled"),
            );
        }
        let is_same = |allowed: &Path| {
            let real = |path: &Path| path.real_path().ok();
            allowed == shell
                || (base_name(allowed) == base_name(shell)
                    && real(allowed).is_some()
                    && real(allowed) == real(shell))
        };
        let allowed = &settings.allowed_shells;
        if uses_shell && !allowed.is_empty() && !allowed.iter().any(|allowed| is_same(allowed)) {
            let reason = format!("the shell {} is not among those allowed", shell.display());
            self.add(
                Decision::Deny,
                part,
                reason,
                Source::Setting("shell.allowed_shells"),
            );
        }
    }

    /// Goes one level deeper, unless that is past the limit.
    fn nested(&mut self, part: &str, judge: impl FnOnce(&mut Self)) {
        // The parser holds each text to the limit; this bounds texts within texts.
        if self.depth > 2 * syntax::MAX_DEPTH {
            return self.flag(&built_in::TOO_DEEP, part);
        }
        self.depth += 1;
        judge(self);
        self.depth -= 1;
    }

    fn flag(&mut self, rule: &BuiltIn, part: &str) {
        self.add(
            rule.decision,
            part,
            rule.meaning,
            Source::BuiltIn(rule.name),
        );
    }

    fn add(&mut self, decision: Decision, part: &str, reason: impl Into<String>, source: Source) {
        self.add_suggesting(decision, part, reason.into(), source, None);
    }

    fn add_suggesting(
        &mut self,
        decision: Decision,
        part: &str,
        reason: String,
        source: Source,
        suggestion: Option<String>,
    ) {
        // Whatever could not be read meets a built-in rule, and may do anything.
        self.effects.only_reads &=
            decision == Decision::Allow || !matches!(source, Source::BuiltIn(_));
        let count = &mut self.counts[decision as usize];
        *count += 1;
        if *count > MOST_FINDINGS {
            return;
        }
        let shown = &part[..part.floor_char_boundary(PART_BYTES)];
        self.findings.push(Finding {
            decision,
            part: [shown, if shown.len() < part.len() { "…" } else { "" }].concat(),
            reason,
            source,
            suggestion: suggestion.filter(|_| *count < MOST_FINDINGS),
        });
    }
}

fn base_name(path: &Path) -> &str {
    path.file_name()
        .and_then(|name| name.to_str())
        .unwrap_or_default()
}
