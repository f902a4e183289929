//! A `--policy-dir` that is zo's whole configuration directory, not only its `policies`.

use std::path::Path;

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
