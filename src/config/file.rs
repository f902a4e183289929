//! A configuration file as it is written. Every key is optional, so files can be laid over each
//! other: each one changes only what it names.

use std::collections::BTreeMap;
use std::io::{self, Read};
use std::path::Path;

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::lists::{Commands, HiddenPaths, Paths, Programs, RetiredKey, Shells};
use super::tool_tables::ToolTable;
use super::values::{AtLeast, Choice, Seconds, table};
use super::{Config, ConfigError, parse};
use crate::os::Network;
use crate::policy::Decision;
use crate::policy::gates::{Gate, Reject};
use crate::sandbox::Mode;

const MAX_BYTES: u64 = 1 << 20;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct File {
    /// `parse` checks the version before any other key.
    #[serde(rename = "version")]
    _version: IgnoredAny,
    built_in_tools: Option<Vec<String>>,
    #[serde(deserialize_with = "table")]
    declared: BTreeMap<String, ToolTable>,
    #[serde(deserialize_with = "table")]
    shell: Shell,
    #[serde(deserialize_with = "table")]
    security: Security,
    #[serde(deserialize_with = "table")]
    environment: Environment,
    #[serde(deserialize_with = "table")]
    jobs: Jobs,
    #[serde(deserialize_with = "table")]
    approvals: Approvals,
    #[serde(deserialize_with = "table")]
    archive: Archive,
    #[serde(deserialize_with = "table")]
    history: super::history::HistoryTable,
    #[serde(deserialize_with = "table")]
    ask: super::ask::AskTable,
    #[serde(deserialize_with = "table")]
    view: View,
    #[serde(deserialize_with = "table")]
    sandbox: Sandbox,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Shell {
    default: Option<String>,
    preferred: Option<String>,
    default_action: Option<Choice<Decision>>,
    allowed_shells: Option<Shells>,
    allowed_programs: Option<Programs>,
    allows_through_launchers: Option<bool>,
    regular_policy_files_only: Option<bool>,
    gates: BTreeMap<Gate, bool>,
    reject: BTreeMap<Reject, bool>,
    #[serde(rename = "always_on")]
    _always_on: Option<RetiredKey>,
    #[serde(rename = "policy_sets")]
    _policy_sets: Option<RetiredKey>,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
struct Security {
    mask_secrets: Option<bool>,
    syscall_anomaly: Option<super::AnomalyConfig>,
    shell_enabled: Option<bool>,
    shell_env_passthrough: Option<Vec<String>>,
    blocked_commands: Option<Commands>,
    refuse_path_traversal: Option<bool>,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
struct Environment {
    allowlist: Option<Vec<String>>,
    pass: Option<Vec<String>>,
    pass_named: Option<bool>,
    inherit: Option<bool>,
    login: Option<bool>,
    login_timeout_seconds: Option<Seconds>,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
struct Jobs {
    wait_seconds: Option<Seconds<true>>,
    timeout_backgrounds: Option<bool>,
    shell_timeout_seconds: Option<Seconds>,
    max_lifetime_seconds: Option<Seconds>,
    forgotten_after_seconds: Option<Seconds>,
    kill_grace_seconds: Option<Seconds<true>>,
    width: Option<AtLeast<1>>,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
struct Approvals {
    prompt_seconds: Option<Seconds>,
    expiry_seconds: Option<Seconds>,
    enter_approves: Option<bool>,
    notify: Option<super::lists::CommandLine>,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
struct Archive {
    job_bytes: Option<AtLeast<1024>>,
    total_bytes: Option<AtLeast<1024>>,
    max_age_seconds: Option<Seconds>,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
struct View {
    log_bytes: Option<AtLeast<256>>,
    data_chars: Option<AtLeast<256>>,
    data_bytes: Option<AtLeast<256>>,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
struct Sandbox {
    mode: Option<Choice<Mode>>,
    network: Option<Choice<Network>>,
    hosts: Option<Vec<crate::sandbox::Host>>,
    denied_hosts: Option<Vec<crate::sandbox::Host>>,
    namespaces: Option<bool>,
    writable: Option<Paths>,
    read_only: Option<Paths>,
    hidden: Option<HiddenPaths>,
    readable: Option<Paths>,
    sockets: Option<Paths>,
    memory_bytes: Option<AtLeast<{ 1 << 20 }>>,
    processes: Option<AtLeast<1>>,
}

pub(super) fn read_text(path: &Path) -> Result<String, ConfigError> {
    let mut text = String::new();
    std::fs::File::open(path)
        .and_then(|file| file.take(MAX_BYTES + 1).read_to_string(&mut text))
        .map_err(|source| ConfigError::Read {
            path: path.to_owned(),
            source,
        })?;
    if text.len() as u64 > MAX_BYTES {
        return Err(ConfigError::TooLarge {
            path: path.to_owned(),
            limit: MAX_BYTES,
        });
    }
    Ok(text)
}

impl From<Shell> for File {
    fn from(shell: Shell) -> Self {
        Self {
            shell,
            ..Self::default()
        }
    }
}

impl File {
    pub fn read(path: &Path) -> Result<Self, ConfigError> {
        parse::parse(path, &read_text(path)?)
    }

    pub fn read_if_present(path: &Path) -> Result<Self, ConfigError> {
        use io::ErrorKind::{NotADirectory, NotFound};
        match Self::read(path) {
            Err(ConfigError::Read { source, .. })
                if matches!(source.kind(), NotFound | NotADirectory) =>
            {
                Ok(Self::default())
            }
            result => result,
        }
    }

    /// Lays this file over `config`.
    pub fn apply(self, config: &mut Config) {
        let file = config.file();
        let directory = file.parent().unwrap_or(&config.config_dir);
        for (name, tool) in self.declared {
            config.declared.push(tool.into_declaration(name, directory));
        }
        set(&mut config.tools, self.built_in_tools);
        set(&mut config.shell.default, self.shell.default);
        set(&mut config.shell.preferred, self.shell.preferred);

        let (to, security) = (&mut config.judging, self.security);
        set(
            &mut to.default_action,
            self.shell.default_action.map(|it| it.0),
        );
        set(
            &mut to.allowed_shells,
            self.shell.allowed_shells.map(|list| list.0),
        );
        set(
            &mut to.allows_through_launchers,
            self.shell.allows_through_launchers,
        );
        set(
            &mut to.allowed_programs,
            self.shell.allowed_programs.map(|list| list.0),
        );
        set(
            &mut config.policies.regular_files_only,
            self.shell.regular_policy_files_only,
        );
        set(&mut config.masks_secrets, security.mask_secrets);
        set(&mut config.anomalies, security.syscall_anomaly);
        set(&mut to.shell_enabled, security.shell_enabled);
        set(
            &mut to.refuses_path_traversal,
            security.refuse_path_traversal,
        );
        set(
            &mut to.blocked_commands,
            security.blocked_commands.map(|list| list.0),
        );
        set(&mut to.passes_named_variables, self.environment.pass_named);
        for (gate, is_on) in self.shell.gates {
            to.gates.set(gate, is_on);
        }
        for (shape, is_on) in self.shell.reject {
            to.gates.set(shape, is_on);
        }

        let (to, from) = (&mut config.environment, self.environment);
        set(&mut to.allowlist, from.allowlist);
        set(&mut to.pass, from.pass);
        to.pass
            .extend(security.shell_env_passthrough.unwrap_or_default());
        set(&mut to.inherit, from.inherit);
        set(&mut to.login, from.login);
        set(&mut to.login_timeout, from.login_timeout_seconds);

        let (to, from) = (&mut config.jobs, self.jobs);
        to.is_wait_set |= from.wait_seconds.is_some();
        set(&mut to.wait, from.wait_seconds);
        set(&mut to.timeout_backgrounds, from.timeout_backgrounds);
        set(&mut to.shell_timeout, from.shell_timeout_seconds);
        set(&mut to.max_lifetime, from.max_lifetime_seconds);
        set(&mut to.forgotten_after, from.forgotten_after_seconds);
        set(&mut to.kill_grace, from.kill_grace_seconds);
        to.width = from.width.map(Into::into).or(to.width);

        let (to, from) = (&mut config.approvals, self.approvals);
        set(&mut to.patience, from.prompt_seconds);
        set(&mut to.expiry, from.expiry_seconds);
        set(&mut to.enter_approves, from.enter_approves);
        set(&mut to.notify, from.notify.map(|it| it.0));

        self.ask.apply(&mut config.ask);
        self.history.apply(&mut config.history);

        let (to, from) = (&mut config.archive, self.archive);
        set(&mut to.job_bytes, from.job_bytes);
        set(&mut to.total_bytes, from.total_bytes);
        set(&mut to.max_age, from.max_age_seconds);

        let (to, from) = (&mut config.view, self.view);
        set(&mut to.log_bytes, from.log_bytes);
        set(&mut to.data_chars, from.data_chars);
        set(&mut to.data_bytes, from.data_bytes);

        let (to, from) = (&mut config.sandbox, self.sandbox);
        set(&mut to.mode, from.mode.map(|it| it.0));
        set(&mut to.network, from.network.map(|it| it.0));
        set(&mut to.hosts, from.hosts);
        set(&mut to.denied_hosts, from.denied_hosts);
        set(&mut to.uses_namespaces, from.namespaces);
        set(&mut to.writable, from.writable);
        set(&mut to.read_only, from.read_only);
        let in_workspace =
            |it: HiddenPaths| Vec::from_iter(it.0.iter().map(|it| config.workspace.join(it)));
        set(&mut to.hidden, from.hidden.map(in_workspace));
        set(&mut to.readable, from.readable);
        set(&mut to.sockets, from.sockets);
        set(&mut to.memory_bytes, from.memory_bytes.map(u64::from));
        set(&mut to.processes, from.processes.map(u64::from));
    }
}

pub(super) fn set<T>(setting: &mut T, value: Option<impl Into<T>>) {
    if let Some(value) = value {
        *setting = value.into();
    }
}
