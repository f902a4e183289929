//! `[ask]`: the model that `oarlock ask` talks to, and the limits of a conversation.

// The table is valid in every build, so that one file serves them all.
#![cfg_attr(not(feature = "ask"), allow(dead_code))]

use std::path::PathBuf;
use std::time::Duration;

use serde::Deserialize;

use super::file::set;
use super::values::{AtLeast, Seconds};

#[derive(Clone, Debug)]
pub(crate) struct AskConfig {
    pub base_url: Option<String>,
    pub model: Option<String>,
    pub api_key: Option<Key>,
    /// This variable holds the key.
    pub api_key_env: Option<String>,
    /// This is the configuration file, if `api_key` is written in it.
    pub key_file: Option<PathBuf>,
    /// One message of the user's may take this many replies.
    pub max_turns: usize,
    pub reply_bytes: usize,
    /// The server may send nothing for this long.
    pub silence: Duration,
    /// The file tools may read hidden paths.
    pub reads_hidden: bool,
}

/// A key has no `Display`, and its `Debug` leaves the text out.
#[derive(Clone, Deserialize)]
pub(crate) struct Key(pub String);

impl std::fmt::Debug for Key {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_struct("Key").finish_non_exhaustive()
    }
}

impl Default for AskConfig {
    fn default() -> Self {
        Self {
            base_url: None,
            model: None,
            api_key: None,
            api_key_env: None,
            key_file: None,
            max_turns: 30,
            reply_bytes: 1 << 20,
            silence: Duration::from_secs(300),
            reads_hidden: false,
        }
    }
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct AskTable {
    base_url: Option<String>,
    model: Option<String>,
    api_key: Option<Key>,
    api_key_env: Option<String>,
    max_turns: Option<AtLeast<1>>,
    reply_bytes: Option<AtLeast<1024>>,
    silence_seconds: Option<Seconds>,
}

impl AskTable {
    pub fn apply(self, to: &mut AskConfig) {
        set(&mut to.base_url, self.base_url);
        set(&mut to.model, self.model);
        set(
            &mut to.api_key,
            self.api_key.filter(|key| !key.0.trim().is_empty()),
        );
        set(&mut to.api_key_env, self.api_key_env);
        set(&mut to.max_turns, self.max_turns);
        set(&mut to.reply_bytes, self.reply_bytes);
        set(&mut to.silence, self.silence_seconds);
    }
}

/// No command gets these variables, whatever else is configured.
#[derive(Clone, Debug, Default)]
pub(crate) struct ErasedVariables {
    pub names: Vec<String>,
    /// A variable whose value holds one of these secrets is erased too.
    pub secrets: Vec<Key>,
}

impl ErasedVariables {
    pub fn covers(&self, name: &str, value: &str) -> bool {
        self.names.iter().any(|erased| erased == name)
            || self.secrets.iter().any(|key| value.contains(&key.0))
    }
}
