//! A declared tool as plain data: one fixed program, with arguments made from validated fields.

use std::path::PathBuf;
use std::time::Duration;

/// A declaration is one tool as its user wrote it. `tools::declared` checks it.
#[derive(Clone, Debug)]
pub(crate) struct Declaration {
    pub name: String,
    /// A missing description is made from the program's name.
    pub description: Option<String>,
    /// The schema is JSON text, or `@FILE`. Without one, every placeholder is a required string.
    pub input_schema: Option<String>,
    /// The program comes first, and the templates of its arguments follow.
    pub exec: Vec<String>,
    /// The arguments of these fields are paths.
    pub path_fields: Vec<String>,
    /// Paths may lead into these roots, or with none into the workspace. Relative paths start from
    /// the workspace.
    pub roots: Vec<PathBuf>,
    pub deny_paths: Vec<PathBuf>,
    pub timeout: Option<Duration>,
    /// The limit holds for each of standard output and standard error.
    pub output_limit_bytes: u64,
    pub max_concurrency: u64,
    pub rate_limit_count: u64,
    pub rate_limit_window: Duration,
    pub task_store_dir: Option<PathBuf>,
    pub task_ttl: Option<Duration>,
    pub task_poll_interval: Option<Duration>,
    /// The program gets our whole environment, and not only the allowlist.
    pub inherits_environment: bool,
    /// The program runs in the sandbox, unless that is off.
    pub is_confined: bool,
    /// The program's output is stored and returned without masking.
    pub shows_secrets: bool,
    /// It stands in the configuration file, and not on the command line.
    pub is_from_file: bool,
}

impl Default for Declaration {
    fn default() -> Self {
        Self {
            name: String::new(),
            description: None,
            input_schema: None,
            exec: Vec::new(),
            path_fields: Vec::new(),
            roots: Vec::new(),
            deny_paths: Vec::new(),
            timeout: None,
            output_limit_bytes: 1 << 20,
            max_concurrency: 1,
            rate_limit_count: 60,
            rate_limit_window: Duration::from_secs(60),
            task_store_dir: None,
            task_ttl: None,
            task_poll_interval: None,
            inherits_environment: false,
            is_confined: true,
            shows_secrets: false,
            is_from_file: false,
        }
    }
}
