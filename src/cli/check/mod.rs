//! `oarlock check`: explains the verdict on a command, and runs nothing.

mod batch;

use std::process::ExitCode;

use clap::ValueHint;
use serde_json::{Value, json};

use super::{Failure, print};
use crate::engine::{Action, Engine, Error, Grant, Request};
use crate::policy::{Decision, Finding};

const EXAMPLES: &str = "\
Examples:
  oarlock check 'cd app && git push --force'
  oarlock check --json 'rm -rf build'
  echo '{\"command\": \"ls\"}' | oarlock check --batch

Exit status:
  0 allow, 3 ask, 4 deny. With --batch, 0.";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// The command, as one quoted string
    #[arg(required_unless_present = "batch", value_hint = ValueHint::CommandString)]
    command: Option<String>,
    /// Print the verdict as one JSON object
    #[arg(long)]
    json: bool,
    /// Answer each JSON line {"command"} of standard input with {"decision", "parsed", "reason"}
    #[arg(long, conflicts_with = "command")]
    batch: bool,
    /// Judge it as if run in this directory: one in the workspace, or any that jobs can write
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    cwd: Option<String>,
    /// The shell that would read it [default: bash, else sh]
    #[arg(long, value_hint = ValueHint::CommandName)]
    shell: Option<String>,
    /// Ask for more than the sandbox allows: read:PATH, write:PATH, socket:PATH, host:NAME, fetch:REPOSITORY, push:REPOSITORY, network or unconfined
    #[arg(long)]
    grant: Vec<Grant>,
}

struct Answer {
    decision: Decision,
    is_parsed: bool,
    reason: String,
    findings: Vec<Finding>,
}

pub(super) fn run(engine: &Engine, args: Args) -> Result<ExitCode, Failure> {
    engine.policy().map_err(Error::from)?;
    super::rule_warnings::of_active(engine.config());
    let request = Request {
        cwd: args.cwd,
        shell: args.shell,
        grants: args.grant,
        ..Request::default()
    };
    let Some(command) = args.command else {
        batch::run(|command| Answer::to(engine, &request, command))?;
        return Ok(ExitCode::SUCCESS);
    };
    let answer = Answer::to(engine, &request, command);
    print::output(if args.json {
        answer.json()
    } else {
        answer.text()
    })?;
    Ok(ExitCode::from(match answer.decision {
        Decision::Allow => 0,
        Decision::Ask => 3,
        Decision::Deny => 4,
    }))
}

impl Answer {
    fn to(engine: &Engine, request: &Request, command: String) -> Self {
        let verdict = match engine.check(request, Action::Script(command)) {
            Ok(verdict) => verdict,
            Err(error) => return Self::denial(error.to_string()),
        };
        let mut decision = verdict.decision();
        let mut reason = verdict
            .strictest()
            .map_or("it runs no program".into(), |finding| {
                format!(
                    "`{}`: {} ({})",
                    finding.part, finding.reason, finding.source
                )
            });
        if decision == Decision::Ask && engine.config().non_interactive {
            decision = Decision::Deny;
            reason.push_str("; --non-interactive denies what would ask");
        }
        Self {
            decision,
            is_parsed: verdict.is_parsed,
            reason,
            findings: verdict.findings,
        }
    }

    /// Makes the denial for what could not be judged, and so would not run.
    fn denial(reason: String) -> Self {
        Self {
            decision: Decision::Deny,
            is_parsed: false,
            reason,
            findings: Vec::new(),
        }
    }

    fn summary(&self) -> Value {
        json!({"decision": self.decision, "parsed": self.is_parsed, "reason": self.reason})
    }

    fn json(&self) -> String {
        let parts = self.findings.iter().map(|finding| {
            json!({
                "part": finding.part,
                "decision": finding.decision,
                "reason": finding.reason,
                "source": finding.source.to_string(),
                "suggestion": finding.suggestion,
            })
        });
        let mut object = self.summary();
        object["parts"] = parts.collect();
        format!("{object}\n")
    }

    fn text(&self) -> String {
        let mut lines = vec![match self.decision {
            Decision::Allow => "allow".into(),
            decision => format!("{decision}: {}", self.reason),
        }];
        for finding in &self.findings {
            lines.push(format!("  {:5}  {}", finding.decision, finding.part));
            lines.push(format!("         {} ({})", finding.reason, finding.source));
            if let Some(rule) = &finding.suggestion
                && finding.decision != Decision::Allow
            {
                lines.push(format!("         a rule that would allow it: {rule}"));
            }
        }
        lines
            .iter()
            .map(|line| print::escape(line) + "\n")
            .collect()
    }
}
