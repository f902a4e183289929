//! What the configuration says about the sandbox.

use std::path::PathBuf;

use serde::Deserialize;

use super::Host;
use crate::os::Network;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Mode {
    /// Uses the layers that the machine has.
    #[default]
    Auto,
    /// Runs nothing unless the machine has all of them.
    Required,
    Off,
}

/// The sandbox's settings. All paths in them are absolute.
#[derive(Clone, Debug)]
pub struct Settings {
    pub mode: Mode,
    pub network: Network,
    pub hosts: Vec<Host>,
    pub denied_hosts: Vec<Host>,
    pub uses_namespaces: bool,
    pub writable: Vec<PathBuf>,
    pub read_only: Vec<PathBuf>,
    pub hidden: Vec<PathBuf>,
    /// These paths are exceptions to what is hidden.
    pub readable: Vec<PathBuf>,
    pub sockets: Vec<PathBuf>,
    pub memory_bytes: Option<u64>,
    pub processes: Option<u64>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            mode: Mode::Auto,
            network: Network::On,
            hosts: Vec::new(),
            denied_hosts: Vec::new(),
            uses_namespaces: true,
            writable: Vec::new(),
            read_only: Vec::new(),
            hidden: Vec::new(),
            readable: Vec::new(),
            sockets: Vec::new(),
            memory_bytes: None,
            processes: None,
        }
    }
}

impl Settings {
    pub fn has_namespaces(&self) -> bool {
        self.uses_namespaces && crate::os::has_namespaces()
    }

    /// Whether a path inside a writable one can be closed, and the loopback left open alone.
    pub fn makes_exceptions(&self) -> bool {
        cfg!(target_os = "macos") || self.has_namespaces()
    }
}
