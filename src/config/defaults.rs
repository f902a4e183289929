//! The value of every setting that nobody has set.

use std::path::PathBuf;
use std::time::Duration;

use super::{
    AnomalyConfig, ApprovalsConfig, AskConfig, Config, EnvironmentConfig, ErasedVariables,
    JobsConfig, PoliciesConfig, ShellConfig,
};
use crate::policy::Settings;
use crate::store::Quota;
use crate::view::Limits;

const MINUTE: u64 = 60;
const HOUR: u64 = 60 * MINUTE;
const GIB: u64 = 1 << 30;

impl Config {
    pub(crate) fn defaults(workspace: PathBuf, state_dir: PathBuf, config_dir: PathBuf) -> Self {
        Self {
            policies: PoliciesConfig {
                directory: config_dir.join("policies"),
                must_exist: false,
                named_directory: None,
                regular_files_only: false,
                names: None,
            },
            is_workspace_named: false,
            named_file: None,
            workspace,
            state_dir,
            config_dir,
            tools: ["cmd", "ps", "expand", "undo"].map(String::from).into(),
            declared: Vec::new(),
            verbose: false,
            non_interactive: false,
            shell: ShellConfig {
                default: None,
                preferred: None,
            },
            environment: EnvironmentConfig {
                allowlist: None,
                pass: Vec::new(),
                inherit: false,
                erased: ErasedVariables::default(),
                login: false,
                login_timeout: Duration::from_secs(5),
            },
            jobs: JobsConfig {
                wait: Duration::from_secs(30),
                is_wait_set: false,
                timeout_backgrounds: false,
                backgrounds_unasked: true,
                shell_timeout: Duration::from_secs(MINUTE),
                max_lifetime: Duration::from_secs(12 * HOUR),
                forgotten_after: Duration::from_secs(30 * MINUTE),
                kill_grace: Duration::from_secs(2),
                width: None,
            },
            approvals: ApprovalsConfig {
                patience: Duration::from_secs(5 * MINUTE),
                expiry: Duration::from_secs(HOUR),
                enter_approves: false,
                notify: Vec::new(),
            },
            ask: AskConfig::default(),
            masks_secrets: true,
            anomalies: AnomalyConfig::default(),
            archive: Quota {
                job_bytes: GIB,
                total_bytes: 4 * GIB,
                max_age: Duration::from_secs(7 * 24 * HOUR),
            },
            history: Default::default(),
            view: Limits::default(),
            knowledge: Default::default(),
            judging: Settings::default(),
            sandbox: crate::sandbox::Settings::default(),
        }
    }
}
