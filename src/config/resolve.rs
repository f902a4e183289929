//! Lays the sources of settings over each other, in order.

use std::env;
use std::path::{Path, PathBuf};

use super::file::File;
use super::{Config, ConfigError, hanzo, profile, views, zo_directory};
use crate::os::{Network, RealPath};
use crate::policy::gates::Gate;
use crate::sandbox::Mode;

/// The flags are what the command line says about the configuration.
#[derive(Clone, Debug, Default)]
pub(crate) struct Flags {
    pub workspace: Option<PathBuf>,
    /// This directory stands in for the current one as the default workspace.
    pub project: Option<PathBuf>,
    pub config: Option<PathBuf>,
    pub tools: Option<Vec<String>>,
    pub verbose: bool,
    pub non_interactive: bool,
    pub profile: Option<String>,
    pub policy_dir: Option<PathBuf>,
    pub policies: Option<Vec<String>>,
    pub hidden: bool,
    pub sandbox: Option<Mode>,
    pub network: Option<Network>,
}

impl Config {
    pub(crate) fn resolve(flags: &Flags) -> Result<Self, ConfigError> {
        let workspace = flags.workspace.as_deref().or(flags.project.as_deref());
        let mut config = Self::defaults(
            canonical_workspace(workspace.unwrap_or(Path::new(".")))?,
            user_dir("XDG_STATE_HOME", ".local/state")?,
            user_dir("XDG_CONFIG_HOME", ".config")?,
        );
        let named = flags.config.as_deref();
        config.named_file = named.and_then(|path| std::path::absolute(path).ok());
        let editor_settings = named.filter(|path| hanzo::is_editor_settings(path));
        let file = match named.filter(|_| editor_settings.is_none()) {
            Some(path) => File::read(path)?,
            None => File::read_if_present(&config.file())?,
        };
        if let Some(name) = &flags.profile {
            profile::apply(name, &mut config)?;
        }
        if let Some(given) = &flags.policy_dir {
            let directory = std::path::absolute(given).unwrap_or(given.clone());
            config.policies.directory.clone_from(&directory);
            config.policies.must_exist = true;
            zo_directory::apply(&directory, &mut config)?;
            config.policies.named_directory = Some(directory);
        }
        file.apply(&mut config);
        if config.ask.api_key.is_some() {
            // Every front door learns the key's file, since an agent's commands must not read it
            // either.
            config.ask.key_file = config.file().real_path().ok();
            config.sandbox.hidden.extend(config.ask.key_file.clone());
        }
        config.ask.reads_hidden = flags.hidden;
        if let Some(path) = editor_settings {
            hanzo::apply_editor_settings(path, &mut config)?;
        }
        if (flags.profile.as_ref()).is_some_and(|name| name.eq_ignore_ascii_case(hanzo::PROFILE)) {
            hanzo::apply_variables(&mut config)?;
        }
        config.knowledge = views::read(&config.config_dir.join("views"))?.into();
        if config.shell.default.is_none() {
            let first = config.judging.allowed_shells.first();
            config.shell.default = first.map(|shell| shell.to_string_lossy().into_owned());
        }
        config.policies.names.clone_from(&flags.policies);
        if flags.hidden {
            config.judging.gates.set(Gate::HiddenPaths, false);
        }
        if let Some(tools) = &flags.tools {
            config.tools.clone_from(tools);
        }
        config.is_workspace_named = flags.workspace.is_some();
        config.sandbox.mode = flags.sandbox.unwrap_or(config.sandbox.mode);
        config.sandbox.network = flags.network.unwrap_or(config.sandbox.network);
        // `--sandbox off` alone is the way out of a broken sandbox, whatever the file limits.
        let wants_limit = config.sandbox.network != Network::On
            && (flags.network.is_some() || flags.sandbox.is_none());
        if wants_limit && config.sandbox.mode == Mode::Off {
            let error = ConfigError::NetworkUnconfined;
            let key = ["sandbox", flags.network.map_or("network", |_| "mode")];
            let placed = config.mistake_at(&key, &error);
            return Err(placed.filter(|_| flags.sandbox.is_none()).unwrap_or(error));
        }
        config.verbose = flags.verbose;
        config.non_interactive = flags.non_interactive;
        Ok(config)
    }
}

fn canonical_workspace(given: &Path) -> Result<PathBuf, ConfigError> {
    let path = given.real_path().map_err(|source| ConfigError::Workspace {
        path: given.to_owned(),
        source,
    })?;
    if !path.is_dir() {
        return Err(ConfigError::WorkspaceNotDirectory { path });
    }
    if path.to_str().is_none() {
        return Err(ConfigError::WorkspaceNotUtf8 { path });
    }
    Ok(path)
}

/// Gives our directory under an XDG base directory. By that standard, an empty or relative value
/// counts as unset, which also keeps a workspace from configuring us.
fn user_dir(variable: &'static str, below_home: &str) -> Result<PathBuf, ConfigError> {
    let from_home = || env::home_dir().map(|home| home.join(below_home));
    env::var_os(variable)
        .map(PathBuf::from)
        .filter(|base| base.is_absolute())
        .or_else(|| crate::os::base_directory(variable))
        .or_else(from_home)
        .filter(|base| base.is_absolute())
        .map(|base| base.join("oarlock"))
        .ok_or(ConfigError::NoHome { variable })
}
