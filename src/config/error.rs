//! Why the configuration could not be resolved.

use std::io;
use std::path::PathBuf;

/// A workspace or configuration file cannot be used.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ConfigError {
    /// The workspace cannot be reached.
    #[error("cannot use {path:?} as the workspace: {source}. Name an existing directory")]
    Workspace {
        /// The workspace was given as this path.
        path: PathBuf,
        /// The system gave this cause.
        source: io::Error,
    },
    /// The workspace is a file.
    #[error("the workspace {path:?} is not a directory. Name the directory that holds it")]
    WorkspaceNotDirectory {
        /// The workspace has this path.
        path: PathBuf,
    },
    /// The workspace's path cannot be stored or sent as text.
    #[error("the workspace's path {path:?} is not UTF-8. Rename it, or name another directory")]
    WorkspaceNotUtf8 {
        /// The workspace has this path.
        path: PathBuf,
    },
    /// There is no directory for the user's configuration or state.
    #[error("cannot find a home directory. Set HOME or {variable} to an absolute path")]
    NoHome {
        /// This XDG variable would name the directory.
        variable: &'static str,
    },
    /// No profile has this name.
    #[error("there is no profile {name:?}. The profiles are: {known}")]
    UnknownProfile {
        /// This name was given.
        name: String,
        /// These profiles exist.
        known: String,
    },
    /// The network is limited, and no sandbox would enforce that.
    #[error(
        "the network limit needs the sandbox, which the profile, config.toml or --sandbox turned off. Use --sandbox auto, or --network on"
    )]
    NetworkUnconfined,
    /// An environment variable has a value that cannot be used.
    #[error("{name} is {value:?}: {problem}")]
    Variable {
        /// The variable has this name.
        name: &'static str,
        /// The variable has this value.
        value: String,
        /// This text says what would be right.
        problem: String,
    },
    /// The file cannot be read as text.
    #[error("cannot read the configuration file {path:?}: {source}")]
    Read {
        /// The file has this path.
        path: PathBuf,
        /// The system gave this cause.
        source: io::Error,
    },
    /// The file is too large to be a configuration.
    #[error("{path:?} is over {limit} bytes, too large for a configuration file")]
    TooLarge {
        /// The file has this path.
        path: PathBuf,
        /// A file may have at most this many bytes.
        limit: u64,
    },
    /// The file has a mistake.
    #[error("{}:{line}: {problem}", path.display())]
    Mistake {
        /// The file has this path.
        path: PathBuf,
        /// The mistake is on this line, counted from 1.
        line: usize,
        /// This text names the key, what is wrong with it, and what would be right.
        problem: String,
    },
}
