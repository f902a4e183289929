//! Profiles: bundled configuration files, laid under the user's.

use std::path::Path;

use super::file::File;
use super::{Config, ConfigError, parse};
use crate::os::{FAMILY, Family};

const PROFILES: &[(&str, &str)] = &[
    ("default", include_str!("profiles/default.toml")),
    ("leanctx", include_str!("profiles/leanctx.toml")),
    ("hanzo", include_str!("profiles/hanzo.toml")),
    ("zeroclaw", include_str!("profiles/zeroclaw.toml")),
    ("zo", include_str!("profiles/zo.toml")),
];

/// On Windows, each of these files is laid over the profile of the same name.
const ON_WINDOWS: &[(&str, &str)] = &[("zeroclaw", include_str!("profiles/zeroclaw.windows.toml"))];

pub(super) fn apply(given: &str, config: &mut Config) -> Result<(), ConfigError> {
    read(given)?.apply(config);
    for (name, text) in ON_WINDOWS {
        if FAMILY == Family::Windows && name.eq_ignore_ascii_case(given) {
            parse::parse::<File>(Path::new(name), text)?.apply(config);
        }
    }
    Ok(())
}

fn read(given: &str) -> Result<File, ConfigError> {
    let mut profiles = PROFILES.iter();
    match profiles.find(|(name, _)| name.eq_ignore_ascii_case(given)) {
        Some((name, text)) => parse::parse(Path::new(name), text),
        None => Err(ConfigError::UnknownProfile {
            name: given.to_owned(),
            known: Vec::from_iter(PROFILES.iter().map(|(name, _)| *name)).join(", "),
        }),
    }
}
