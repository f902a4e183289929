//! Leave to run one command. Only a verdict makes one, and nothing is spawned without one.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::sandbox::Needs;

/// It is serialised only to reach the supervisor that its caller started.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Permit {
    pub(super) argv: Option<Vec<String>>,
    pub(super) script: Option<Script>,
    pub(super) cwd: PathBuf,
    pub(super) env: Vec<(String, String)>,
    pub(super) needs: Needs,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(super) is_declared: bool,
}

/// Text for a shell, exactly as it was given.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Script {
    pub shell: PathBuf,
    pub text: String,
    pub has_pipeline: bool,
    #[serde(default, skip_serializing_if = "Manner::is_usual")]
    pub manner: Manner,
}

/// A `Manner` is what a shell's name does not tell of how it reads text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Manner {
    #[default]
    Usual,
    /// The shell is bash 3.
    OldBash,
    /// The shell is zsh, set up to treat words and globs as bash does.
    ZshAsBash,
}

impl Manner {
    fn is_usual(&self) -> bool {
        *self == Self::Usual
    }
}

impl Permit {
    /// The program and its arguments, if no shell is needed.
    pub fn argv(&self) -> Option<&[String]> {
        self.argv.as_deref()
    }

    /// What to run if there is no `argv`, or if its program cannot be started.
    pub fn script(&self) -> Option<&Script> {
        self.script.as_ref()
    }

    /// A declared tool's program takes nothing from its caller but its arguments.
    pub fn is_declared(&self) -> bool {
        self.is_declared
    }

    pub fn needs(&self) -> &Needs {
        &self.needs
    }

    pub fn cwd(&self) -> &Path {
        &self.cwd
    }

    /// Variables beyond the job's own; a later one wins.
    pub fn env(&self) -> &[(String, String)] {
        &self.env
    }
}
