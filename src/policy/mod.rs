//! Verdicts: whether a command may run. Nothing here runs or changes anything.

mod argument;
mod bash_version;
mod decision;
mod declared;
pub mod gates;
mod grants;
mod history;
mod judge;
mod opener;
pub mod paths;
mod permit;
pub mod rules;
mod settings;
mod verdict;

use std::path::{Path, PathBuf};

pub use argument::Argument;
pub use bash_version::is_old_bash;
pub use decision::{Decision, Finding, Source};
pub use declared::Declared;
pub use grants::{Change, Lasting, LazyLayout, Remembered, Sandbox};
pub use history::{Discard, History, Uncommitted};
pub use judge::built_in_rules;
pub use permit::{Manner, Permit, Script};
pub use rules::Rules;
pub use settings::Settings;
pub use verdict::{Approval, Effects, Verdict};

/// An `Action` is what a step runs.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Action {
    /// The step runs text for a shell.
    Script(String),
    /// The step runs a program and its arguments, which no shell reads.
    Program(Vec<String>),
    /// The step runs a declared tool's program and arguments.
    Declared(Declared),
}

/// A `Proposal` is a command with everything about it resolved. Its paths are canonical, but for
/// the shell's.
pub struct Proposal<'a> {
    pub action: &'a Action,
    pub shell: &'a Path,
    pub manner: Manner,
    pub cwd: PathBuf,
    pub workspace: &'a Path,
    /// The call itself sets these variables. `${NAME}` is not yet expanded in them.
    pub env: Vec<(String, String)>,
    /// An earlier call left these variables, whose values are final.
    pub kept: &'a [(String, String)],
    /// This is the text of standard input, where the call gives it.
    pub input: Option<&'a str>,
    /// The command's standard input is a terminal or a pipe, whose text we do not see.
    pub has_live_input: bool,
    pub variables: &'a dyn Variables,
    /// This is `None` if the sandbox is off.
    pub sandbox: Option<Sandbox<'a>>,
    /// The call asks for these grants, with paths as written.
    pub grants: &'a [crate::sandbox::Grant],
    pub remembered: &'a [Remembered],
    pub history: &'a dyn History,
}

/// This gives the variables that oarlock itself was started with.
pub trait Variables {
    fn get(&self, name: &str) -> Option<(&str, Sharing)>;

    /// Gives `PATH` with its own bytes, where [`Self::get`] replaces those that are not UTF-8.
    fn exact_search_path(&self) -> std::borrow::Cow<'_, std::ffi::OsStr> {
        std::ffi::OsStr::new(self.get("PATH").map_or("", |(path, _)| path)).into()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sharing {
    /// Every command gets the variable.
    Passed,
    Withheld,
    Credential,
}

/// No variable is set.
impl Variables for () {
    fn get(&self, _: &str) -> Option<(&str, Sharing)> {
        None
    }
}

#[derive(Clone, Debug, Default)]
pub struct Policy {
    pub settings: Settings,
    pub rules: Rules,
}

impl Policy {
    pub fn judge(&self, proposal: Proposal<'_>) -> Verdict {
        judge::judge(self, proposal)
    }
}
