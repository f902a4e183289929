//! Why the policies cannot be used or changed.

use std::io;
use std::path::PathBuf;

use crate::policy::rules::{Mistake, Problem};

#[derive(Debug, thiserror::Error)]
pub enum PolicyError {
    #[error("cannot read the policy directory {}: {source}", .path.display())]
    Directory { path: PathBuf, source: io::Error },
    #[error("{} holds over {limit} policies. Merge or remove some", .path.display())]
    TooMany { path: PathBuf, limit: usize },
    #[error("{}: illegal policy name. A name is letters, digits, `_` and `-`, and starts with a letter or digit. Rename the file, or move it away", .0.display())]
    Name(PathBuf),
    #[error("{} and {} are the same policy, since names ignore case. Rename or remove one", .0.display(), .1.display())]
    SameName(PathBuf, PathBuf),
    #[error("{}: a policy must be a regular file, or a link to one. Move it away", .0.display())]
    NotFile(PathBuf),
    #[error("cannot read the policy {}: {source}", .path.display())]
    Read { path: PathBuf, source: io::Error },
    #[error("{} is over {limit} bytes, too large for a policy. Split it", .path.display())]
    TooLarge { path: PathBuf, limit: usize },
    #[error("{}:{mistake}", .path.display())]
    Mistake { path: PathBuf, mistake: Mistake },
    #[error("there is no policy {name:?} in {}. It holds: {known}", .directory.display())]
    Unknown {
        name: String,
        directory: PathBuf,
        known: String,
    },
    #[error("--policies names {0:?} twice; names ignore case. Name it once")]
    NamedTwice(String),
    #[error("that is not a valid rule: {0}")]
    BadRule(#[from] Problem),
    #[error("a rule is one line. Inside quotes, write \\n for a newline")]
    SeveralLines,
    #[error("the rule was not saved, because it would break its file: {0}")]
    WouldBreak(Box<PolicyError>),
    #[error("cannot save the rule in {}: {source}", .path.display())]
    Write { path: PathBuf, source: io::Error },
}
