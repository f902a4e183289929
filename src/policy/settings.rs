//! What the configuration says about judging.

use std::path::PathBuf;

use super::gates::Gates;
use super::{Decision, Sandbox};
use crate::os::{FAMILY, Family};

#[derive(Clone, Debug)]
pub struct Settings {
    /// This action, if the user chose one, is for a command that no rule decides.
    pub default_action: Option<Decision>,
    /// An empty list allows any shell.
    pub allowed_shells: Vec<PathBuf>,
    /// These base names run unasked where no rule, built-in or not, decides.
    pub allowed_programs: Vec<String>,
    pub shell_enabled: bool,
    /// Each entry is a program and then words that its arguments must hold.
    pub blocked_commands: Vec<String>,
    pub refuses_path_traversal: bool,
    /// A set variable that a command names is passed on to it, unless it is a credential.
    pub passes_named_variables: bool,
    /// An allow rule also covers its command behind a launcher or a global option.
    pub allows_through_launchers: bool,
    pub gates: Gates,
    /// The family decides how programs and variables are named.
    pub family: Family,
}

impl Settings {
    /// Returns what becomes of a command that no rule decides.
    pub fn default_in(&self, sandbox: Option<Sandbox<'_>>) -> Decision {
        self.default_action.unwrap_or(match sandbox {
            Some(sandbox) if sandbox.is_working => Decision::Allow,
            _ => Decision::Ask,
        })
    }
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            default_action: None,
            allowed_shells: Vec::new(),
            allowed_programs: Vec::new(),
            shell_enabled: true,
            blocked_commands: Vec::new(),
            refuses_path_traversal: false,
            passes_named_variables: true,
            allows_through_launchers: true,
            gates: Gates::default(),
            family: FAMILY,
        }
    }
}
