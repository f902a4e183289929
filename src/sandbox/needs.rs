//! What one command may have beyond the usual confinement.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

/// One thing that a command may have beyond the usual confinement. Its path is a real one.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Grant {
    Read(PathBuf),
    Write(PathBuf),
    Socket(PathBuf),
    Host(super::Host),
    /// These two name a repository, and the second includes the first.
    Fetch(String),
    Push(String),
    /// This names the key that signs commits and tags.
    Sign(String),
    /// This names the repository in which `gh` may open and comment. A host alone lets it only read.
    Gh(String),
    Network,
    Unconfined,
}

impl Grant {
    /// Gives the grant that a question about this one offers besides.
    pub fn with_push(&self) -> Option<Self> {
        match self {
            Self::Fetch(repository) => Some(Self::Push(repository.clone())),
            _ => None,
        }
    }

    /// Tells whether the gateway gives it, and not the kernel.
    pub fn is_of_gateway(&self) -> bool {
        matches!(
            self,
            Self::Host(_) | Self::Fetch(_) | Self::Push(_) | Self::Sign(_) | Self::Gh(_)
        )
    }

    /// Tells whether the gateway would give `other` to a job that has this.
    pub fn includes(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Host(wide), Self::Host(narrow)) => wide.covers(narrow),
            (Self::Gh(repository), Self::Gh(host)) if !host.contains('/') => {
                repository.split('/').next() == Some(host)
            }
            (Self::Push(pushed), Self::Fetch(fetched)) => pushed == fetched,
            _ => self == other,
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Needs {
    /// The user approved these grants.
    pub grants: Vec<Grant>,
    /// The command runs git, which may clean or stash files that it does not track.
    pub runs_git: bool,
    /// The command plainly removes or moves these paths whole. A mount in one would make that fail
    /// halfway.
    pub removes: Vec<PathBuf>,
    /// The command changes into these directories, or runs git in them.
    pub directories: Vec<PathBuf>,
    /// The command's text shows these, so its verdict has dealt with them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub forced: Vec<ForcedPush>,
    /// The fence says where a declared tool's paths may lead.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fence: Option<Box<super::Fence>>,
}

/// A push that deletes a ref, or else may rewrite it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ForcedPush {
    pub deletes: bool,
    /// This is the ref as it was written, in which `*` stands for any text.
    pub name: String,
}

impl ForcedPush {
    #[cfg(unix)]
    pub fn covers(&self, name: &str, deletes: bool) -> bool {
        let fits = |name: &str| match self.name.split_once('*') {
            Some((start, end)) => name.strip_prefix(start).is_some_and(|it| it.ends_with(end)),
            None => name == self.name,
        };
        let mut spellings = ["", "refs/", "refs/heads/", "refs/tags/"]
            .iter()
            .filter_map(|it| name.strip_prefix(it));
        self.deletes == deletes && spellings.any(fits)
    }
}
