//! Why a request gave no plan.

use std::io;
use std::path::PathBuf;

use super::order;

/// Why nothing was run.
#[derive(Debug, thiserror::Error)]
pub enum PlanError {
    #[error("not allowed")]
    Verdict,
    #[error(
        "the sandbox is required, but {0}. `oarlock doctor` says more; `--sandbox auto` uses the layers that there are"
    )]
    SandboxRequired(&'static str),
    #[error(transparent)]
    Order(#[from] order::OrderError),
    #[error("cannot run in {given:?}: {source}. Create it first, or change `cwd`")]
    Directory { given: String, source: io::Error },
    #[error("cannot run in {given:?}: it is outside the workspace {}. `cwd` is the workspace or below it", .workspace.display())]
    Outside { given: String, workspace: PathBuf },
    #[error("cannot run in {given:?}: it is outside the workspace {}, and jobs cannot write there. To read there, start the command with `cd`", .workspace.display())]
    Unwritable { given: String, workspace: PathBuf },
    #[error("the kept directory {} is gone, so nothing was run. Calls start in the workspace again", .0.display())]
    KeptDirectory(PathBuf),
    #[error("`keep` needs one command under bash. Leave `commands` and `shell` out")]
    CannotKeep,
    #[error("`keep` does not work under bash 3. Leave `shell` out, or install a newer bash")]
    OldBashCannotKeep,
    #[error("the shell {0:?} was not found. Leave `shell` out to use the default")]
    NoShell(String),
    #[error("the configured default shell {0:?} was not found. Install it, or change that setting")]
    NoDefaultShell(String),
    /// This is the same, with its line in the configuration file.
    #[error("{0}")]
    NoShellInFile(String),
    #[error("`env` cannot set {0:?}: a name holds no `=`, and neither it nor its value a NUL byte")]
    Variable(String),
    #[error("`pty` takes one command, not a list of steps")]
    TerminalForGraph,
    #[error("step {id}: {cause}")]
    InStep { id: String, cause: Box<PlanError> },
}
