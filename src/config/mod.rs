//! Settings, resolved once: the defaults, then the profile, then the user's file, then the flags.
//!
//! A new key needs a field here, a value in `defaults`, and a field and a line of `apply` in `file`.

mod anomalies;
mod ask;
mod declared;
mod defaults;
mod error;
mod file;
mod hanzo;
mod history;
mod lists;
mod parse;
mod place;
pub(crate) mod policy_files;
mod profile;
mod resolve;
mod tool_tables;
mod values;
mod views;
pub(crate) mod zo_directory;

use std::path::{Path, PathBuf};
use std::time::Duration;

pub(crate) use anomalies::AnomalyConfig;
#[cfg(feature = "ask")]
pub(crate) use ask::Key;
pub(crate) use ask::{AskConfig, ErasedVariables};
pub(crate) use declared::Declaration;
pub use error::ConfigError;
pub(crate) use history::HistoryConfig;
pub(crate) use lists::from_home;
pub(crate) use parse::JSON_SYNTAX;
pub(crate) use resolve::Flags;
pub(crate) use values::{Seconds, variable};

use crate::policy::Settings;
use crate::store::Quota;
use crate::view::{Knowledge, Limits};

/// These are the settings of one [`Engine`](crate::Engine).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Config {
    /// The path is canonical, and valid UTF-8.
    pub(crate) workspace: PathBuf,
    /// The caller chose the workspace, and did not merely start there.
    pub(crate) is_workspace_named: bool,
    /// `--config` names this file.
    pub(crate) named_file: Option<PathBuf>,
    pub(crate) state_dir: PathBuf,
    pub(crate) config_dir: PathBuf,
    pub(crate) tools: Vec<String>,
    pub(crate) declared: Vec<Declaration>,
    pub(crate) verbose: bool,
    /// Nobody is asked: what would ask is denied.
    pub(crate) non_interactive: bool,
    pub(crate) shell: ShellConfig,
    pub(crate) environment: EnvironmentConfig,
    pub(crate) jobs: JobsConfig,
    pub(crate) approvals: ApprovalsConfig,
    pub(crate) ask: AskConfig,
    pub(crate) masks_secrets: bool,
    pub(crate) anomalies: AnomalyConfig,
    pub(crate) archive: Quota,
    pub(crate) history: HistoryConfig,
    pub(crate) view: Limits,
    pub(crate) knowledge: std::sync::Arc<Knowledge>,
    pub(crate) judging: Settings,
    pub(crate) sandbox: crate::sandbox::Settings,
    pub(crate) policies: PoliciesConfig,
}

#[derive(Clone, Debug)]
pub(crate) struct PoliciesConfig {
    pub directory: PathBuf,
    /// The user named the directory, so its absence is a mistake.
    pub must_exist: bool,
    /// `--policy-dir` names this path, which is `directory` or zo's directory that holds it.
    pub named_directory: Option<PathBuf>,
    /// Links and directories among the policies are passed over.
    pub regular_files_only: bool,
    /// These policies are active, in order. With no list, `default` is active if it exists.
    pub names: Option<Vec<String>>,
}

#[derive(Clone, Debug)]
pub(crate) struct ShellConfig {
    /// A call that names no shell gets this one, or else bash, or else sh.
    pub default: Option<String>,
    /// This shell comes before bash, where it is installed.
    pub preferred: Option<String>,
}

#[derive(Clone, Debug)]
pub(crate) struct EnvironmentConfig {
    /// This list replaces the built-in allowlist. Nothing is then added to it but `pass`.
    pub allowlist: Option<Vec<String>>,
    /// Commands get these variables beyond the built-in allowlist.
    pub pass: Vec<String>,
    /// Commands get every variable as it is, credentials too, and no defaults.
    pub inherit: bool,
    pub erased: ErasedVariables,
    /// The login shell's environment is captured.
    pub login: bool,
    pub login_timeout: Duration,
}

#[derive(Clone, Debug)]
pub(crate) struct JobsConfig {
    /// A call waits this long before it hands back a job id.
    pub wait: Duration,
    /// Someone chose that, so it does not grow to what a host allows.
    pub is_wait_set: bool,
    /// `cmd` is Hanzo's, whose `timeout` is the time to wait.
    pub timeout_backgrounds: bool,
    /// Hanzo's tools hand back a job id after `wait` even if the call gives no `timeout`.
    pub backgrounds_unasked: bool,
    /// This is the time limit of ZeroClaw's `shell`.
    pub shell_timeout: Duration,
    /// A job with no time limit of its own gets this one.
    pub max_lifetime: Duration,
    /// A job with no time limit of its own outlives its last caller by this long.
    pub forgotten_after: Duration,
    /// This much time passes between TERM and KILL.
    pub kill_grace: Duration,
    /// This many of a graph's steps run at once. The default is one a core, and at least four.
    pub width: Option<usize>,
}

#[derive(Clone, Debug)]
pub(crate) struct ApprovalsConfig {
    /// A prompt waits this long for its answer.
    pub patience: Duration,
    /// A pending id, and then its approval, can be used for this long.
    pub expiry: Duration,
    /// At the terminal prompt, an empty answer is a yes.
    pub enter_approves: bool,
    /// This program, with these arguments, is told of each question. The list may be empty.
    pub notify: Vec<String>,
}

/// `approvals.notify` with the variables that it gets.
#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
pub(crate) struct Notifier {
    pub words: Vec<String>,
    pub variables: Vec<(String, String)>,
}

impl Config {
    /// Reads the user's `config.toml`, if there is one, for commands that run in `workspace`.
    ///
    /// # Errors
    /// Loading fails if `workspace` is not a directory, or the file has a mistake.
    pub fn load(workspace: impl AsRef<Path>) -> Result<Self, ConfigError> {
        Self::resolve(&Flags {
            workspace: Some(workspace.as_ref().to_owned()),
            ..Flags::default()
        })
    }

    /// Keeps jobs and their output in `dir` instead of the user's state directory.
    #[must_use]
    pub fn state_dir(mut self, dir: impl AsRef<Path>) -> Self {
        // Supervisors do not share our working directory.
        let dir = dir.as_ref();
        self.state_dir = std::path::absolute(dir).unwrap_or_else(|_| dir.to_owned());
        self
    }

    /// Gives the path of the user's file, which need not exist.
    pub(crate) fn file(&self) -> PathBuf {
        let usual = || self.config_dir.join("config.toml");
        let named = self.named_file.clone();
        let own = named.filter(|path| !hanzo::is_editor_settings(path));
        own.unwrap_or_else(usual)
    }
}
