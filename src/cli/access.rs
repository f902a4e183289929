//! `oarlock access [--remove GRANT]`: what this workspace was given, and taking it back.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use super::{Failure, print};
use crate::engine::{Engine, Error, Grant};
use crate::sandbox::Trail;
use crate::store::visible;

const EXAMPLES: &str = "\
Examples:
  oarlock access                           List the grants and worktrees
  oarlock access --remove write:~/notes    Take a grant back";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// Take this grant from the workspace, and from every command that it is remembered for
    #[arg(long, value_name = "GRANT")]
    remove: Option<Grant>,
}

pub(super) fn run(engine: &Engine, args: &Args) -> Result<ExitCode, Failure> {
    let lines = match &args.remove {
        Some(grant) => remove(engine, grant)?,
        None => list(engine)?,
    };
    if lines.is_empty() {
        print::note("this workspace was given nothing");
    }
    for line in lines {
        print::lines(&visible(&line))?;
    }
    Ok(ExitCode::SUCCESS)
}

fn list(engine: &Engine) -> Result<Vec<String>, Failure> {
    let given = engine.approvals().remembrance().map_err(Error::from)?;
    let opened = given.open_to(&engine.config().workspace).into_iter();
    let mut lines = Vec::from_iter(opened.map(|it| format!("{it}  every job")));
    for remembered in &given.remembered {
        let command = remembered.command();
        let line = |grant| format!("{grant}  `{command}`, when it runs alone, in any workspace");
        lines.extend(remembered.grants.iter().map(line));
    }
    if let Some(sandbox) = engine.sandbox() {
        let worktrees = sandbox.layout.worktrees().iter();
        lines.extend(worktrees.map(|it| format!("{}  a linked worktree", it.display())));
    }
    Ok(lines)
}

fn remove(engine: &Engine, given: &Grant) -> Result<Vec<String>, Failure> {
    let followed = match given {
        Grant::Read(path) => Grant::Read(real(path)),
        Grant::Write(path) => Grant::Write(real(path)),
        Grant::Socket(path) => Grant::Socket(real(path)),
        other => other.clone(),
    };
    // A grant is taken as it is listed first, since a link may have taken its path's place.
    for grant in [given, &followed] {
        let gone = engine.approvals().remove_grant(grant);
        let gone = gone.map_err(Error::from)?;
        if !gone.is_empty() {
            return Ok(gone.iter().map(|it| format!("Removed: {it}")).collect());
        }
    }
    Err(Failure::NotGranted(visible(&followed.to_string())))
}

/// No shell expands the `~` in `write:~/notes`.
fn real(written: &Path) -> PathBuf {
    let in_home = ["~", "$HOME"]
        .iter()
        .find_map(|start| Some(std::env::home_dir()?.join(written.strip_prefix(start).ok()?)));
    let here = std::env::current_dir().unwrap_or_default();
    Trail::from(&here, in_home.as_deref().unwrap_or(written)).real
}
