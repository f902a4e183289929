//! The cost of parsing and judging a command. No command is run.

use std::fs::{self, File};
use std::time::Duration;

use serde_json::{Value, json};

use crate::Result;
use crate::figure::Figure;
use crate::peer::Peers;
use crate::scratch::{Scratch, capture};
use crate::timing::{Medians, median};

/// This variable names a file of JSON lines, each with a `command`, to use instead of [`BUILT_IN`].
const COMMANDS_VARIABLE: &str = "OARLOCK_BENCH_COMMANDS";

const BUILT_IN: &[&str] = &[
    "ls -la",
    "git status --short",
    "cd sub && git -C . log --oneline -5",
    "cargo test --all 2>&1 | tail -30",
    "grep -rn 'fn main' src | head",
    "rm -rf build && mkdir build",
    "RUST_LOG=debug timeout 60 cargo run >run.log 2>&1",
    "find . -name '*.py' -exec wc -l {} +",
    "for f in *.txt; do echo \"${f%.txt}\"; done",
    "bash -c 'npm ci && npm test'",
    "git commit -m \"$(cat <<'M'\nFix the parser\nM\n)\"",
];

const SAMPLED_COMMANDS: usize = 101;
const REPEATS: usize = 1_000;
const RULES: usize = 1_000;
const NO_RULES: &[&str] = &[];
const MANY_RULES: &[&str] = &["--policy-dir", "../policies", "--policies", "many"];

pub fn per_command(scratch: &Scratch, _: &Peers) -> Result<Vec<Figure>> {
    let commands = commands()?;
    let policies = scratch.workspace().with_file_name("policies");
    fs::create_dir(&policies)?;
    fs::write(
        policies.join("many"),
        (0..RULES).map(rule).collect::<String>(),
    )?;
    let plain = Checker::new(scratch, NO_RULES)?;
    let ruled = Checker::new(scratch, MANY_RULES)?;

    let (mut plain_costs, mut ruled_costs) = (Vec::new(), Vec::new());
    for command in commands
        .iter()
        .step_by(commands.len().div_ceil(SAMPLED_COMMANDS))
    {
        let repeated = vec![command.as_str(); REPEATS];
        plain_costs.push(plain.mean_cost(&repeated)?);
        ruled_costs.push(ruled.mean_cost(&repeated)?);
    }
    let (baseline, ours) = (median(plain_costs), median(ruled_costs));
    // A figure shows milliseconds, so the ratio's two sides are the time of 1,000 verdicts.
    let thousand = Medians {
        ours: ours * 1_000,
        baseline: baseline * 1_000,
    };

    let passes = (10 * REPEATS).div_ceil(commands.len());
    let all = commands
        .iter()
        .map(String::as_str)
        .collect::<Vec<_>>()
        .repeat(passes);
    Ok(vec![
        Figure::microseconds("median parse and verdict", baseline).at_most(50.0),
        Figure::microseconds("mean parse and verdict", plain.mean_cost(&all)?),
        Figure::microseconds("mean with 1,000 rules", ruled.mean_cost(&all)?),
        Figure::ratio("1,000 x median: 1,000 rules / none", thousand).at_most(2.0),
    ])
}

pub fn beyond_limits(scratch: &Scratch, _: &Peers) -> Result<Vec<Figure>> {
    let long = "echo a; ".repeat(1 << 18);
    let deep = format!("{}true{}", "echo $(".repeat(100_000), ")".repeat(100_000));
    let refusal = |label, command: &str| -> Result<Figure> {
        let (verdicts, time) = check(scratch, NO_RULES, &[command], 11)?;
        if verdicts[0]["decision"] != "deny" {
            return Err(format!("{label}: the decision was {}", verdicts[0]["decision"]).into());
        }
        Ok(Figure::time(label, time).at_most(100.0))
    };
    Ok(vec![
        refusal("refuse 2 MiB", &long)?,
        refusal("refuse nesting 100,000 deep", &deep)?,
    ])
}

struct Checker<'a> {
    scratch: &'a Scratch,
    flags: &'a [&'a str],
    /// Starting the process and loading its rules takes this long.
    start_up: Duration,
}

impl<'a> Checker<'a> {
    fn new(scratch: &'a Scratch, flags: &'a [&'a str]) -> Result<Self> {
        let (_, start_up) = check(scratch, flags, &["true"], 21)?;
        Ok(Self {
            scratch,
            flags,
            start_up,
        })
    }

    fn mean_cost(&self, commands: &[&str]) -> Result<Duration> {
        let (_, time) = check(self.scratch, self.flags, commands, 3)?;
        Ok(time.saturating_sub(self.start_up) / u32::try_from(commands.len())?)
    }
}

/// Gives the verdicts of one `check --batch`, and its median time from spawn to exit.
fn check(
    scratch: &Scratch,
    flags: &[&str],
    commands: &[&str],
    rounds: usize,
) -> Result<(Vec<Value>, Duration)> {
    let batch = scratch.workspace().join("batch.jsonl");
    let line = |command| json!({"command": command}).to_string() + "\n";
    fs::write(&batch, commands.iter().map(line).collect::<String>())?;
    let mut checker = scratch.oarlock(&["check", "--batch"]);
    checker.args(flags);

    let (mut verdicts, mut times) = (Vec::<Value>::new(), Vec::new());
    for _ in 0..rounds {
        let (output, time) = capture(checker.stdin(File::open(&batch)?))?;
        verdicts = output
            .lines()
            .map(serde_json::from_str)
            .collect::<serde_json::Result<_>>()?;
        let decided = verdicts
            .iter()
            .filter(|verdict| verdict["decision"].is_string())
            .count();
        if decided != commands.len() {
            return Err(format!("{decided} verdicts for {} commands", commands.len()).into());
        }
        times.push(time);
    }
    Ok((verdicts, median(times)))
}

fn commands() -> Result<Vec<String>> {
    let Some(path) = std::env::var_os(COMMANDS_VARIABLE) else {
        return Ok(BUILT_IN.iter().map(|&command| command.to_owned()).collect());
    };
    let text = fs::read_to_string(path).map_err(|error| format!("{COMMANDS_VARIABLE}: {error}"))?;
    let mut commands = Vec::new();
    for row in serde_json::Deserializer::from_str(text.trim_start_matches('\u{feff}')).into_iter() {
        let row: Value = row?;
        let command = row["command"].as_str().ok_or("a line has no `command`")?;
        commands.push(command.to_owned());
    }
    if commands.is_empty() {
        return Err(format!("{COMMANDS_VARIABLE} names a file with no commands").into());
    }
    Ok(commands)
}

/// Half of the rules are about programs in common use, so that looking up by program is not enough.
fn rule(number: usize) -> String {
    const COMMON: [&str; 7] = ["git", "cargo", "npm", "python", "grep", "ls", "find"];
    let action = ["allow", "ask", "deny"][number % 3];
    let program = COMMON[number % COMMON.len()];
    match number % 10 {
        0 => format!("{action} {program} task{number} /v\\d+/\n"),
        1..5 => format!("{action} {program} task{number} **\n"),
        _ => format!("{action} tool{number} run + **\n"),
    }
}
