//! A `--policy-dir` that is zo's whole configuration directory, not only its `policies`.

use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::file::{self, File, Shell};
use super::values::table;
use super::{Config, ConfigError, parse};

/// zo's other keys are about models and chats, and are passed over.
#[derive(Default, Deserialize)]
#[serde(default)]
struct ZoFile {
    #[serde(deserialize_with = "table")]
    shell: Shell,
}

/// Changes nothing unless `directory` is zo's. No directory of policies can hold either of its
/// entries.
pub(super) fn apply(directory: &Path, config: &mut Config) -> Result<(), ConfigError> {
    let (settings, policies) = (directory.join("config.toml"), directory.join("policies"));
    if !settings.is_file() && !policies.is_dir() {
        return Ok(());
    }
    if settings.is_file() {
        let zo: ZoFile = parse::parse(&settings, &file::read_text(&settings)?)?;
        File::from(zo.shell).apply(config);
    }
    config.policies.directory = policies;
    config.policies.must_exist = false;
    Ok(())
}

/// Gives zo's own directory if it has a policy of which ours has no copy.
pub(crate) fn with_unused_policies(config: &Config) -> Option<PathBuf> {
    let beside_ours = config.config_dir.with_file_name("zo");
    let in_home = std::env::home_dir().map(|home| home.join(".config/zo"));
    let has_unused = |directory: &PathBuf| {
        let mut entries = directory
            .join("policies")
            .read_dir()
            .into_iter()
            .flatten()
            .flatten();
        entries.any(|it| {
            let name = it.file_name();
            !name.to_string_lossy().starts_with('.')
                && !config.policies.directory.join(name).exists()
        })
    };
    [beside_ours].into_iter().chain(in_home).find(has_unused)
}
