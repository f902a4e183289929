//! Why set-up stopped.

use std::io;
use std::path::{Path, PathBuf};

#[derive(Debug, thiserror::Error)]
pub enum InitError {
    #[error("cannot read {}: {source}. Nothing was changed", .path.display())]
    Read { path: PathBuf, source: io::Error },
    #[error("{}: {problem}. Nothing was changed", .path.display())]
    Content { path: PathBuf, problem: FileProblem },
    #[error("cannot write {}: {source}", .path.display())]
    Write { path: PathBuf, source: io::Error },
    #[error("cannot find your home directory. Set HOME")]
    NoHome,
    #[error("cannot find oarlock's own path: {0}")]
    OwnPath(io::Error),
    #[error("{0:?} is not UTF-8, so a settings file cannot name it. Rename it")]
    NotUtf8(PathBuf),
    #[error("the host would take `{mark}` in {word:?} for a variable. Use a name without it")]
    Expanded { word: String, mark: &'static str },
}

impl InitError {
    /// Tells whether the user's files or arguments are at fault.
    pub fn is_usage(&self) -> bool {
        !matches!(self, Self::Write { .. } | Self::OwnPath(_))
    }
}

/// This says what is wrong with a file's text.
#[derive(Debug, thiserror::Error)]
pub enum FileProblem {
    #[error("line {line}: {cause}. Correct it and run this again")]
    Broken { line: usize, cause: String },
    #[error("`{0}` must be a table. Correct it and run this again")]
    NotATable(String),
    #[error("a server named `oarlock` is there that starts something else. Rename or remove it")]
    ForeignServer,
    #[error("oarlock did not write this file. Move it away")]
    ForeignFile,
    #[error("a newer oarlock wrote this file (format {0}). Upgrade oarlock")]
    Newer(u64),
}

impl FileProblem {
    pub(super) fn in_file(self, path: &Path) -> InitError {
        InitError::Content {
            path: path.to_owned(),
            problem: self,
        }
    }

    /// Describes a mistake that follows the text `before`.
    pub(super) fn after(before: &str, cause: impl Into<String>) -> Self {
        Self::Broken {
            line: before.matches('\n').count() + 1,
            cause: cause.into(),
        }
    }
}
