//! Runs a policy's `#TEST` lines against that policy alone.

use std::path::Path;

use super::file::{Mistake, PolicyFile, Problem, Test, shorten};
use super::intent::{self, Intent};
use super::{Rule, base_name};
use crate::policy::gates::{self, Gates};
use crate::policy::{Action, Argument, Decision, Finding, Policy, Proposal, Settings, Source};
use crate::syntax::{self, Form};

/// Each doubt runs tests again, and a person would not read more.
const MOST_DOUBTS: usize = 50;

impl PolicyFile {
    /// A test may hold with zo's gates or without them, so a file works under every profile.
    pub fn run_tests(&self, workspace: &Path) -> Result<(), Mistake> {
        if self.tests.is_empty() {
            return Ok(());
        }
        let mut policy = Policy {
            settings: Settings::default(),
            rules: self.rules.iter().cloned().collect(),
        };
        for test in &self.tests {
            let action = Action::Script(test.command.clone());
            let proposal = || proposal(&action, workspace);
            let mut judge = |settings| {
                policy.settings = settings;
                let findings = policy.judge(proposal()).findings;
                let holds = test.holds(&findings)
                    || (findings
                        .iter()
                        .any(|it| matches!(it.source, Source::BuiltIn(_)))
                        && by_rules_alone(&policy, &test.command, &proposal())
                            .is_some_and(|findings| test.holds(&findings)));
                (holds, findings)
            };
            let (holds, findings) = judge(settings(Gates::default(), true));
            if !holds && !judge(settings(Gates::all(), false)).0 {
                return Err(test.failure(&findings));
            }
        }
        Ok(())
    }

    /// Gives each rule that seems not to say what was meant, unless a test shows that it does.
    pub fn doubts(&self, workspace: &Path) -> impl Iterator<Item = (&Rule, Intent)> {
        let doubted = self.rules.iter().enumerate().filter_map(|(index, rule)| {
            let intent = intent::of_rule(&rule.text)?;
            let meant = Rule::parse(&intent.line, rule.place.clone()).ok()?;
            Some((index, rule, meant, intent))
        });
        doubted
            .take(MOST_DOUBTS)
            .filter_map(move |(index, rule, meant, intent)| {
                let mut mended = self.clone();
                mended
                    .tests
                    .retain(|it| it.command.contains(&meant.program));
                mended.rules[index] = meant;
                mended
                    .run_tests(workspace)
                    .is_ok()
                    .then_some((rule, intent))
            })
    }
}

/// The default action is ask, so that only a rule can make `#TEST allow` hold.
fn settings(gates: Gates, allows_through_launchers: bool) -> Settings {
    Settings {
        default_action: Some(Decision::Ask),
        allows_through_launchers,
        gates,
        ..Settings::default()
    }
}

pub(in crate::policy) fn proposal<'a>(action: &'a Action, workspace: &'a Path) -> Proposal<'a> {
    Proposal {
        action,
        shell: Path::new("/bin/bash"),
        manner: Default::default(),
        cwd: workspace.to_owned(),
        workspace,
        env: Vec::new(),
        kept: &[],
        input: None,
        has_live_input: false,
        variables: &(),
        sandbox: None,
        grants: &[],
        remembered: &[],
        history: &(),
    }
}

/// Returns what the file and the gates say of simple commands as they are written. A test is about
/// its file, so it does not fail because a built-in rule has a say too.
fn by_rules_alone(policy: &Policy, text: &str, proposal: &Proposal<'_>) -> Option<Vec<Finding>> {
    let tree = syntax::parse(text).ok()?;
    let mut findings = policy.settings.gates.findings(proposal, Some(&tree));
    for command in tree.pipelines.iter().flat_map(|it| &it.commands) {
        let Form::Simple { words, .. } = &command.form else {
            return None;
        };
        let mut words = words.iter().map(|word| gates::spelling(word, text));
        let program = words.next()?;
        let arguments: Vec<_> = words.map(Argument::known).collect();
        let rule = policy.rules.find(&base_name(&program), &arguments).certain;
        findings.push(Finding {
            decision: rule.map_or(Decision::Ask, |rule| rule.decision),
            source: rule.map_or(Source::Default, |rule| Source::Rule(rule.place.clone())),
            part: program,
            reason: String::new(),
            suggestion: None,
        });
    }
    Some(findings)
}

impl Test {
    fn holds(&self, findings: &[Finding]) -> bool {
        if findings.iter().any(gates::is_rejection) {
            return false;
        }
        match self.expected {
            None => !findings.iter().any(is_by_rule),
            expected => findings.iter().map(|finding| finding.decision).max() == expected,
        }
    }

    fn failure(&self, findings: &[Finding]) -> Mistake {
        let telling = match self.expected {
            None => findings.iter().find(|finding| is_by_rule(finding)),
            Some(_) => findings.iter().rev().max_by_key(|finding| finding.decision),
        };
        let is_odd_space = |it: char| it.is_whitespace() && !it.is_ascii();
        let found = match telling {
            _ if self.command.contains(is_odd_space) => {
                "it holds a no-break or other Unicode space, where a shell splits no words".into()
            }
            Some(it) if it.source == Source::Default => {
                format!("got default: no rule matches `{}`", shorten(&it.part))
            }
            Some(it) => format!(
                "got {} from {} ({})",
                it.decision,
                it.source,
                shorten(&it.reason)
            ),
            None => "it runs no program".into(),
        };
        Mistake {
            line: self.line,
            problem: Problem::TestFailed {
                expected: self.expected.map_or("default".into(), |it| it.to_string()),
                command: shorten(&self.command),
                found,
            },
        }
    }
}

fn is_by_rule(finding: &Finding) -> bool {
    matches!(finding.source, Source::Rule(_))
}
