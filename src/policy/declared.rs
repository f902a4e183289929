//! A program that the user declared as a tool. The declaration is its approval, so no rule is read.

use std::path::PathBuf;

use super::{Effects, Permit, Verdict};
use crate::sandbox::{Fence, Grant, Needs};

/// `Declared` is a declared tool's program and arguments, with the caller's values checked and
/// filled in.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Declared {
    pub argv: Vec<String>,
    /// The program runs in the sandbox, unless that is off.
    pub is_confined: bool,
    pub fence: Option<Box<Fence>>,
    /// The program also gets the variables that other commands do not.
    pub inherits_environment: bool,
}

impl Declared {
    pub fn new(argv: Vec<String>) -> Self {
        Self {
            argv,
            is_confined: true,
            fence: None,
            inherits_environment: false,
        }
    }

    /// The program runs in the workspace, and no caller adds a variable or a grant.
    pub fn verdict(&self, workspace: PathBuf, env: Vec<(String, String)>) -> Verdict {
        Verdict {
            findings: Vec::new(),
            is_parsed: true,
            to_remember: Default::default(),
            effects: Effects::default(),
            permit: Permit {
                argv: Some(self.argv.clone()),
                script: None,
                cwd: workspace,
                env,
                needs: Needs {
                    grants: Vec::from_iter((!self.is_confined).then_some(Grant::Unconfined)),
                    fence: self.fence.clone(),
                    ..Needs::default()
                },
                is_declared: true,
            },
        }
    }
}
