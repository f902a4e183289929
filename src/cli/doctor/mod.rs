//! `oarlock doctor`: which of the sandbox's guards hold on this machine.

mod advice;
mod guards;
mod probe;
mod testbed;
mod workspace;

use std::process::ExitCode;

use super::{Failure, print};
use crate::engine::Engine;
use crate::hosts::init::{LaunchCommand, Routing};
use crate::store::visible;
use guards::{Diagnosis, Standing};

const EXAMPLES: &str = "\
Examples:
  oarlock doctor
  oarlock doctor --json | jq '.guards[] | select(.state != \"holds\")'

Exit status:
  0 if the sandbox is working, 1 if it is not.";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// Print the findings as JSON
    #[arg(long)]
    json: bool,
    #[arg(long, hide = true)]
    probe: Option<String>,
    #[arg(long, hide = true, default_value = "")]
    target: String,
}

#[derive(serde::Serialize)]
struct Findings<'a> {
    #[serde(flatten)]
    diagnosis: &'a Diagnosis,
    hosts: &'a [Routing],
}

/// A probe makes no engine, since the sandbox may hide the configuration from it.
pub(super) fn run(
    engine: impl FnOnce() -> Result<Engine, Failure>,
    args: &Args,
) -> Result<ExitCode, Failure> {
    if let Some(name) = &args.probe {
        let announce = |line: &str| drop(print::output(format!("{line}\n")));
        return Ok(match probe::attempt(name, &args.target, announce) {
            Ok(()) => ExitCode::SUCCESS,
            Err(error) => {
                print::note(&error.to_string());
                ExitCode::from(probe::STOPPED)
            }
        });
    }
    let engine = engine()?;
    let hosts = Routing::of_all(&engine.config().workspace, &LaunchCommand::new(Vec::new())?);
    let diagnosis = match engine.diagnose() {
        Ok(diagnosis) => diagnosis,
        Err(error) => {
            print::note(&format!(
                "oarlock: cannot set up scratch files: {error}. Set TMPDIR to a writable directory"
            ));
            return Ok(ExitCode::FAILURE);
        }
    };
    print::lines(&match args.json {
        true => serde_json::to_string(&Findings {
            diagnosis: &diagnosis,
            hosts: &hosts,
        })
        .unwrap_or_default(),
        false => format!("{}\n\n{}", describe(&diagnosis), describe_hosts(&hosts)),
    })?;
    Ok(ExitCode::from(u8::from(!diagnosis.working)))
}

fn describe_hosts(hosts: &[Routing]) -> String {
    if hosts.is_empty() {
        return "No agent host is set up here. `oarlock init HOST --exclusive` sets one up.".into();
    }
    Vec::from_iter(hosts.iter().map(|it| visible(&it.sentence()))).join("\n")
}

fn describe(diagnosis: &Diagnosis) -> String {
    let mut lines = Vec::new();
    let mut fixes: Vec<(&str, Vec<&str>)> = Vec::new();
    for guard in &diagnosis.guards {
        let state = match guard.state {
            Standing::Holds => "holds",
            Standing::Lost => "LOST",
            Standing::Unproven => "unproven",
        };
        lines.push(format!("{state:9} {:16} {}", guard.name, guard.claim));
        let details = guard.detail.iter().flat_map(|detail| detail.lines());
        lines.extend(details.map(|line| format!("{:26} {line}", "")));
        if let Some(fix) = &guard.fix {
            match fixes.iter_mut().find(|(known, _)| known == fix) {
                Some((_, names)) => names.push(guard.name),
                None => fixes.push((fix, vec![guard.name])),
            }
        }
    }
    for (fix, names) in fixes {
        lines.push(format!("\nTo fix {}:\n  {fix}", names.join(", ")));
    }
    lines.push(format!(
        "\nThe sandbox is {} on {}. The verdict on a command that no rule decides is `{}`.",
        if diagnosis.working {
            "working"
        } else {
            "NOT working"
        },
        diagnosis.kernel,
        diagnosis.default_verdict,
    ));
    lines.extend(diagnosis.workspace.sentence());
    lines.push(match &diagnosis.history.detail {
        None => "Undo works in this workspace.".into(),
        Some(why) => format!("Undo does NOT work here, so commands cannot be undone: {why}."),
    });
    lines.extend(diagnosis.notes.iter().map(|&note| note.to_owned()));
    lines.join("\n")
}
