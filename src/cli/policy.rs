//! `oarlock policy test` and `oarlock policy show`.

use std::io::{self, IsTerminal};
use std::process::ExitCode;

use super::{Failure, print};
use crate::config::policy_files;
use crate::engine::{Cause, Engine, Error};
use crate::policy::{self, Rules, Settings};

const EXAMPLES: &str = "\
Examples:
  oarlock policy test
  oarlock policy show --policies coding,github";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    #[command(subcommand)]
    task: Task,
}

#[derive(clap::Subcommand)]
enum Task {
    /// Read every policy file, active or not, and run its #TEST lines
    #[command(after_help = EXAMPLES)]
    Test,
    /// List the settings, the built-in rules and your active rules
    #[command(after_help = EXAMPLES)]
    Show,
}

pub(super) fn run(engine: &Engine, args: &Args) -> Result<ExitCode, Failure> {
    let lines = match args.task {
        Task::Test => test(engine)?,
        Task::Show => {
            let policy = engine.policy().map_err(Error::from)?;
            let mut sections = [
                settings(engine, &policy.settings),
                built_in(),
                remembered(engine)?,
                own(engine, &policy.rules),
            ];
            // A person looks for what they wrote or granted.
            if io::stdout().is_terminal() {
                sections.reverse();
            }
            sections.join(&String::new())
        }
    };
    let text: String = lines
        .iter()
        .map(|line| print::escape(line) + "\n")
        .collect();
    print::output(text)?;
    Ok(ExitCode::SUCCESS)
}

fn test(engine: &Engine) -> Result<Vec<String>, Failure> {
    let files =
        policy_files::read_all(engine.config()).map_err(|error| Error::from(Cause::from(error)))?;
    if files.is_empty() {
        let directory = engine.config().policies.directory.display();
        print::note(&format!("[no policies in {directory}]"));
    }
    files
        .iter()
        .for_each(|it| super::rule_warnings::of_file(engine.config(), it));
    let count = |number, noun| format!("{number} {noun}{}", if number == 1 { "" } else { "s" });
    let lines = files.iter().map(|policy| {
        format!(
            "{}: {}, {} passed{}",
            policy.path.display(),
            count(policy.file.rules.len(), "rule"),
            count(policy.file.tests.len(), "test"),
            if policy.is_active {
                ""
            } else {
                " (not active)"
            },
        )
    });
    Ok(lines.collect())
}

fn settings(engine: &Engine, settings: &Settings) -> Vec<String> {
    let action = settings.default_in(engine.sandbox());
    let shells = match settings.allowed_shells.as_slice() {
        [] => "any".into(),
        shells => format!("{shells:?}"),
    };
    let mut lines = vec![
        "Settings:".into(),
        format!("  shell.default_action = \"{action}\""),
        format!("  shell.allowed_shells = {shells}"),
        format!("  shell.allowed_programs = {:?}", settings.allowed_programs),
        format!(
            "  security.blocked_commands = {:?}",
            settings.blocked_commands
        ),
    ];
    let switches = [
        ("security.shell_enabled", settings.shell_enabled),
        (
            "security.refuse_path_traversal",
            settings.refuses_path_traversal,
        ),
        ("environment.pass_named", settings.passes_named_variables),
        (
            "shell.allows_through_launchers",
            settings.allows_through_launchers,
        ),
    ];
    let switches = switches.into_iter().chain(settings.gates.settings());
    lines.extend(switches.map(|(key, is_on)| format!("  {key} = {is_on}")));
    lines
}

fn built_in() -> Vec<String> {
    let rules = policy::built_in_rules();
    let width = rules
        .iter()
        .map(|(_, name, _)| name.len())
        .max()
        .unwrap_or(0);
    let mut lines = vec!["Built-in rules (yours override the asks, never the denials):".into()];
    for (decision, name, meaning) in rules {
        lines.push(format!("  {decision:5} {name:width$}  {meaning}"));
    }
    lines
}

fn own(engine: &Engine, rules: &Rules) -> Vec<String> {
    if rules.is_empty() {
        let directory = engine.config().policies.directory.display();
        return vec![format!("Your rules: none are active in {directory}")];
    }
    let mut lines = vec!["Your rules (the last match wins):".into()];
    lines.extend(
        rules
            .iter()
            .map(|rule| format!("  {}  # {}", rule.text, rule.place)),
    );
    lines
}

fn remembered(engine: &Engine) -> Result<Vec<String>, Failure> {
    let given = engine.approvals().remembrance().map_err(Error::from)?;
    let all = given.remembered;
    if all.is_empty() {
        return Ok(vec!["Remembered grants: none".into()]);
    }
    let mut lines = vec!["Remembered grants (each only when its command runs alone):".into()];
    lines.extend(all.iter().map(|remembered| format!("  {remembered}")));
    let file = engine.approvals().grants_file();
    lines.push(format!(
        "  They are kept in {}. `oarlock access --remove GRANT` takes one back",
        file.display()
    ));
    Ok(lines)
}
