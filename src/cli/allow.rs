//! `oarlock allow RULE`: saves an allow rule.

use std::process::ExitCode;

use super::{Failure, print};
use crate::engine::{Cause, Engine, Error};
use crate::policy::rules::intent::Intent;
use crate::policy::rules::{self, Rule};

const EXAMPLES: &str = "\
Examples:
  oarlock allow 'git push origin **'     Quote wildcards, or your shell expands them
  oarlock allow git status               Exactly these arguments
  oarlock allow cargo                    With any arguments";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// A program and its argument patterns, as one string or several words. Put options before it
    #[arg(required = true, trailing_var_arg = true, value_name = "RULE")]
    words: Vec<String>,
}

pub(super) fn run(engine: &Engine, args: &Args) -> Result<ExitCode, Failure> {
    let given = as_one_line(&args.words);
    let mut line = match given.split_whitespace().next() {
        Some("allow") => given.clone(),
        Some("ask" | "deny") => {
            return Err(Failure::NotAnAllow(
                engine.config().policies.directory.clone(),
            ));
        }
        _ => format!("allow {given}"),
    };
    // A whole rule, `allow ls`, means what it means in a file.
    let bare = Rule::parse(&line, String::new()).ok();
    let bare = bare.filter(|rule| !rule.has_patterns() && line != given && !line.contains('\n'));
    if let Some(rule) = &bare {
        line = format!("{} **", rule.text);
    }
    save(engine, &line)?;
    if let Some(rule) = bare {
        print::note(&format!(
            "[this allows any arguments; for none, the rule is `{}`]",
            rule.text
        ));
    }
    if let Some(Intent { causes, line }) = rules::intent::of_rule(&line) {
        print::note(&format!(
            "[{}. You may have meant: {line}]",
            causes.join(", and ")
        ));
    }
    Ok(ExitCode::SUCCESS)
}

pub(super) fn as_one_line(words: &[String]) -> String {
    match words {
        [whole] => whole.trim().to_owned(),
        words => Vec::from_iter(words.iter().map(|word| token(word))).join(" "),
    }
}

pub(super) fn save(engine: &Engine, line: &str) -> Result<(), Failure> {
    let saved = engine.approvals().policies.save_rule(engine.config(), line);
    let place = saved.map_err(|error| Error::from(Cause::from(error)))?;
    print::output(print::escape(&format!("{place}: {line}")) + "\n")
}

/// The shell has taken a word's quotes away, so it gets the language's, unless it is a regex.
fn token(word: &str) -> String {
    let inside = word
        .strip_prefix('/')
        .and_then(|rest| rest.strip_suffix('/'));
    if inside.is_some_and(|inside| !inside.replace("\\/", "").contains('/')) {
        return word.to_owned();
    }
    rules::quote(word).into_owned()
}
