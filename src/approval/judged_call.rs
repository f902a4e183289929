//! A whole call with the verdict on each of its steps, and what a person is told about it.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::time::Duration;

use sha2::{Digest, Sha256};

use super::question::PoliciesInUse;
use super::text::{self, block};
use super::{Opened, Question};
use crate::config::PoliciesConfig;
use crate::policy::{Decision, Finding, Remembered, Verdict};
use crate::sandbox::Grant;
use crate::store::mask::{Secrets, is_credential};
use crate::store::{summarize, visible};
use crate::supervisor::process::Input;
use crate::supervisor::wire::Precedence;

const MOST_REASONS: usize = 3;
/// More rules than a person would read are not offered.
const MOST_RULES: usize = 12;
const LONGEST_RULE: usize = 300;

pub struct Judged<'a> {
    pub input: &'a Input,
    /// These are the variables that the call sets for all of its steps.
    pub env: &'a [(String, String)],
    /// An earlier call left these.
    pub kept: &'a [(String, String)],
    /// A host's hook issued this.
    pub token: Option<&'a str>,
    pub workspace: &'a Path,
    pub policies: &'a PoliciesConfig,
    pub search_path: &'a str,
    /// These leave out the call's own, with which it could hide its text from the person who is asked.
    pub known_secrets: &'a Secrets,
    pub secrets: Secrets,
    pub strict: bool,
    pub steps: Vec<JudgedStep>,
}

pub struct JudgedStep {
    /// Only a graph's step has an id.
    pub id: String,
    pub command: String,
    pub cwd: PathBuf,
    /// A declared tool's shell is empty.
    pub shell: PathBuf,
    /// The step's own variables as written, so without the values that they name.
    pub env: Vec<(String, String)>,
    pub timeout: Option<Duration>,
    pub precedence: Precedence,
    pub is_own: bool,
    pub verdict: Verdict,
}

impl Judged<'_> {
    pub fn decision(&self) -> Decision {
        let decisions = self.steps.iter().map(|step| step.verdict.decision());
        decisions.max().unwrap_or(Decision::Allow)
    }

    pub fn findings(&self) -> impl Iterator<Item = (&str, &Finding)> {
        self.steps.iter().flat_map(|step| {
            let findings = step.verdict.findings.iter();
            findings.map(|finding| (step.id.as_str(), finding))
        })
    }

    /// Says what to ask, for a call whose decision is to ask.
    pub fn question(&self) -> Question {
        let lasting = self.lasting();
        let asks_again = lasting.is_none();
        let (rules, grants) = lasting.unwrap_or_default();
        let opened = self.steps.iter().map(|it| &it.verdict.to_remember.opened);
        let mut opened = Vec::from_iter(opened.flatten().cloned());
        opened.sort();
        opened.dedup();
        let in_workspace = |grant| Opened {
            workspace: self.workspace.to_owned(),
            grant,
        };
        let directory = std::path::absolute(&self.policies.directory).ok();
        let (asks, why) = self.headline();
        Question {
            asks,
            why,
            prompted_as: Default::default(),
            digest: self.digest(),
            summary: self.summary(),
            description: self.known_secrets.mask(&self.description()),
            reasons: self.reasons(),
            rules,
            grants,
            held: Vec::new(),
            needs: Vec::new(),
            waiter: None,
            digest_once_open: (!opened.is_empty())
                .then(|| self.digest_by(|verdict| verdict.fingerprint_without(&opened))),
            opened: opened.into_iter().map(in_workspace).collect(),
            asks_again,
            policies: (directory.filter(|it| it.to_str().is_some())).map(|directory| {
                PoliciesInUse {
                    directory,
                    names: self.policies.names.clone(),
                }
            }),
        }
    }

    /// Gives what an approval is bound to.
    pub(super) fn digest(&self) -> String {
        self.digest_by(Verdict::fingerprint)
    }

    fn digest_by(&self, fingerprint: impl Fn(&Verdict) -> Vec<u8>) -> String {
        let mut hash = Sha256::new();
        let mut add = |field: &[u8]| {
            hash.update((field.len() as u64).to_le_bytes());
            hash.update(field);
        };
        add(self.workspace.as_os_str().as_encoded_bytes());
        add(self.search_path.as_bytes());
        add(&serde_json::to_vec(&(&self.input, self.strict)).unwrap_or_default());
        for step in &self.steps {
            add(&fingerprint(&step.verdict));
            add(&serde_json::to_vec(&step.precedence).unwrap_or_default());
        }
        hex::encode(hash.finalize())
    }

    /// Gives what a token is bound to. It covers what asks, so it never answers a question that
    /// nobody was shown.
    pub(super) fn digest_with(&self, token: &str) -> String {
        let steps = self.steps.iter();
        let steps = Vec::from_iter(steps.map(|it| (&it.command, &it.cwd, it.verdict.grants())));
        let asking = self
            .findings()
            .filter(|(_, it)| it.decision == Decision::Ask);
        let asking = Vec::from_iter(asking.map(|(_, it)| (&it.part, &it.reason)));
        let bound = serde_json::to_vec(&(token, self.workspace, steps, asking));
        hex::encode(Sha256::digest(bound.unwrap_or_else(|_| token.into())))
    }

    pub fn summary(&self) -> String {
        let asking = |step: &&JudgedStep| step.verdict.decision() != Decision::Allow;
        let step = self.steps.iter().find(asking);
        let command = summarize(&self.secrets.mask(step.map_or("", |step| &step.command)));
        match self.steps.len() {
            0 | 1 => command,
            count => format!("{command} (of {count} steps)"),
        }
    }

    /// The first few of the strictest findings, a line each.
    pub fn reasons(&self) -> String {
        let decision = self.decision();
        let mut strictest = self.findings().filter(|(_, it)| it.decision == decision);
        let first = strictest.by_ref().take(MOST_REASONS);
        let mut lines: Vec<String> = first
            .map(|(step, it)| text::reason(step, it, &self.secrets))
            .collect();
        match strictest.count() {
            0 => {}
            more => lines.push(format!("- and {more} more")),
        }
        lines.join("\n")
    }

    /// Gives a line that names the parts that ask, and one that says why they do.
    fn headline(&self) -> (String, String) {
        let shown = |text: &str| text::field(&self.known_secrets.mask(text));
        let (mut parts, mut whys, mut grants) = (Vec::new(), Vec::new(), Vec::new());
        let mut seen = HashSet::new();
        for JudgedStep {
            command, verdict, ..
        } in &self.steps
        {
            let names = Vec::from_iter(verdict.grants().iter().map(|it| format!("grant {it}")));
            for it in verdict
                .findings
                .iter()
                .filter(|it| it.decision == Decision::Ask)
            {
                // A grant that the call names is for its whole command.
                let part = if names.contains(&it.part) {
                    command
                } else {
                    &it.part
                };
                parts.extend(Some(part.trim()).filter(|it| seen.insert(*it)));
                let why = shown(&format!("{} ({})", it.reason, it.source));
                if whys.len() < MOST_REASONS && !whys.contains(&why) {
                    whys.push(why);
                }
            }
            grants.extend(verdict.grants().iter().cloned());
        }
        let named = parts
            .iter()
            .take(MOST_REASONS)
            .map(|it| format!("`{}`", shown(it)));
        // A host may cut the line at its width, so no long command can push a grant out of sight.
        let mut line = match &grants[..] {
            [] => "Run ".to_owned(),
            grants => format!("Grant {} to ", shown(&Grant::list(grants))),
        };
        line += &Vec::from_iter(named).join(", ");
        if parts.len() > MOST_REASONS {
            line += &format!(" and {} more", parts.len() - MOST_REASONS);
        }
        line += &match &self.steps[..] {
            [only] if parts == [only.command.trim()] => "?".to_owned(),
            [_] => ", as part of a longer command?".to_owned(),
            all => format!(", among {} steps?", all.len()),
        };
        (line, format!("Why: {}", whys.join("; ")))
    }

    /// The rules and remembered grants that would allow the call, if every part that asks has one.
    fn lasting(&self) -> Option<(Vec<String>, Vec<Remembered>)> {
        let mut seen = HashSet::new();
        let verdicts = self.steps.iter().map(|step| &step.verdict);
        for verdict in verdicts.clone() {
            let asks = |it: &&Finding| {
                it.decision == Decision::Ask && !verdict.is_settled_by_remembering(it)
            };
            for finding in verdict.findings.iter().filter(asks) {
                let rule = finding
                    .suggestion
                    .as_ref()
                    .filter(|&rule| self.secrets.mask(rule) == *rule)?;
                seen.insert(Some(rule).filter(|rule| rule.len() <= LONGEST_RULE)?);
            }
        }
        let mut rules: Vec<String> = seen.into_iter().cloned().collect();
        rules.sort();
        let grants = Vec::from_iter(verdicts.filter_map(|it| it.to_remember.remembered.clone()));
        let are_short = grants.iter().all(|it| it.rule.len() <= LONGEST_RULE);
        (are_short && rules.len() + grants.len() <= MOST_RULES).then_some((rules, grants))
    }

    fn description(&self) -> String {
        // Grants come first, where no long command can push them out of the prompt.
        let granted = self
            .steps
            .iter()
            .filter(|it| !it.verdict.grants().is_empty());
        let mut lines = Vec::from_iter(granted.map(|step| {
            let grants = Grant::list(step.verdict.grants());
            visible(&match step.id.as_str() {
                "" => format!("Grant beyond the sandbox: {grants}"),
                id => format!("Step {id}: grant beyond the sandbox: {grants}"),
            })
        }));
        for step in &self.steps {
            let start = match step.id.as_str() {
                "" => "Run".to_owned(),
                id => format!("Step {id}: run"),
            };
            let (cwd, shell) = (step.cwd.display(), step.shell.display());
            lines.push(visible(&match step.shell.as_os_str().is_empty() {
                true if step.is_own => format!("{start} in {cwd}:"),
                true => format!("{start} in {cwd}, as a declared tool:"),
                false => format!("{start} in {cwd}, with {shell}:"),
            }));
            lines.push(block(&step.command));
            lines.extend(step.env.iter().map(|pair| variable("This step", pair)));
        }
        lines.extend(self.env.iter().map(|pair| variable("The call", pair)));
        lines.extend(
            self.kept
                .iter()
                .map(|pair| variable("An earlier call", pair)),
        );
        match self.input {
            Input::Closed => {}
            Input::Inherited => {
                lines.push("Its input is oarlock's own, which is not shown.".into())
            }
            Input::Text(input) => lines.push(format!("Its input is:\n{}", block(input))),
            Input::Terminal(input) => lines.push(format!(
                "It gets a terminal, where more can be typed later. Typed first:\n{}",
                block(input)
            )),
        }
        lines.join("\n")
    }
}

fn variable(setter: &str, (name, value): &(String, String)) -> String {
    visible(&if is_credential(name) {
        format!("{setter} sets {name} (a credential, so its value is not shown)")
    } else {
        format!("{setter} sets {name}={value}")
    })
}
